//! Keeps what is slow to make, for all the threads of a job.

use std::convert::Infallible;
use std::hash::Hash;
use std::sync::{Arc, Mutex, OnceLock};

use rustc_hash::FxHashMap;

use super::process::lock;

/// All is forgotten when the values take more than `BYTES`, or more than twice the largest if that is more.
pub struct Memo<K, V, const BYTES: usize>(Mutex<Memorised<K, V>>);

struct Memorised<K, V> {
    values: FxHashMap<K, Arc<V>>,
    bytes: usize,
    largest: usize,
}

impl<K, V, const BYTES: usize> Default for Memo<K, V, BYTES> {
    fn default() -> Self {
        Self(Mutex::new(Memorised { values: FxHashMap::default(), bytes: 0, largest: 0 }))
    }
}

impl<K: Hash + Eq, V, const BYTES: usize> Memo<K, V, BYTES> {
    /// Two threads may both make what neither finds. Waiting instead could deadlock the pool.
    pub fn get<E>(&self, key: K, bytes: fn(&V) -> usize, make: impl FnOnce() -> Result<V, E>) -> Result<Arc<V>, E> {
        if let Some(value) = lock(&self.0).values.get(&key) {
            return Ok(value.clone());
        }
        let (value, mut kept) = (Arc::new(make()?), lock(&self.0));
        if let Some(first) = kept.values.get(&key) {
            return Ok(first.clone());
        }
        let own = bytes(&value) + 2 * size_of::<K>() + size_of::<V>();
        if kept.bytes + own > BYTES.max(2 * kept.largest.max(own)) {
            kept.values.clear();
            (kept.bytes, kept.largest) = (0, 0);
        }
        (kept.bytes, kept.largest) = (kept.bytes + own, kept.largest.max(own));
        kept.values.insert(key, value.clone());
        Ok(value)
    }
}

/// Two threads may both make it. A lock could deadlock with the GIL or the pool, and a fork could leave it held.
#[inline]
pub fn once<T, E>(slot: &OnceLock<T>, make: impl FnOnce() -> Result<T, E>) -> Result<&T, E> {
    slot.get().map_or_else(|| make().map(|made| slot.get_or_init(|| made)), Ok)
}

/// [`once`], for what cannot fail.
#[inline]
pub fn once_made<T>(slot: &OnceLock<T>, make: impl FnOnce() -> T) -> &T {
    let Ok(made) = once::<_, Infallible>(slot, || Ok(make()));
    made
}

//! Keeps what is slow to make, for all the threads of a job.

use std::hash::Hash;
use std::sync::{Arc, Mutex};

use rustc_hash::FxHashMap;

use super::process::lock;
use crate::base::error::Result;

/// All is forgotten when the values take more than `BYTES`, or more than twice the largest if that is more.
pub struct Memo<Key, Value, const BYTES: usize>(Mutex<Memorised<Key, Value>>);

struct Memorised<Key, Value> {
    values: FxHashMap<Key, Arc<Value>>,
    bytes: usize,
    largest: usize,
}

impl<Key, Value, const BYTES: usize> Default for Memo<Key, Value, BYTES> {
    fn default() -> Self {
        Self(Mutex::new(Memorised { values: FxHashMap::default(), bytes: 0, largest: 0 }))
    }
}

impl<Key: Hash + Eq, Value, const BYTES: usize> Memo<Key, Value, BYTES> {
    /// Two threads may both make what neither finds. Waiting instead could deadlock the pool.
    pub fn get(
        &self,
        key: Key,
        bytes: fn(&Value) -> usize,
        make: impl FnOnce() -> Result<Value>,
    ) -> Result<Arc<Value>> {
        if let Some(value) = lock(&self.0).values.get(&key) {
            return Ok(value.clone());
        }
        let (value, mut kept) = (Arc::new(make()?), lock(&self.0));
        let own = bytes(&value) + 2 * size_of::<Key>() + size_of::<Value>();
        if kept.bytes + own > BYTES.max(2 * kept.largest.max(own)) {
            *kept = Memorised { values: FxHashMap::default(), bytes: 0, largest: 0 };
        }
        (kept.bytes, kept.largest) = (kept.bytes + own, kept.largest.max(own));
        Ok(kept.values.entry(key).or_insert(value).clone())
    }
}

//! Globals that a forked child does not inherit.

use std::marker::PhantomData;
use std::sync::atomic::{AtomicPtr, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// A value that each process makes for itself on first use.
///
/// A child never touches or drops its parent's value, whose locks may be held and whose
/// threads and devices are gone.
pub struct PerProcess<T> {
    current: AtomicPtr<(u32, T)>,
    shared: PhantomData<T>,
}

impl<T: Default + Sync + 'static> PerProcess<T> {
    #[expect(clippy::new_without_default, reason = "only statics hold one")]
    pub const fn new() -> Self {
        Self { current: AtomicPtr::new(std::ptr::null_mut()), shared: PhantomData }
    }

    pub fn get(&self) -> &'static T {
        let process = std::process::id();
        loop {
            let seen = self.current.load(Ordering::Acquire);
            // SAFETY: the pointer is null or comes from a box that is never freed or changed.
            if let Some((owner, value)) = unsafe { seen.as_ref() }
                && *owner == process
            {
                return value;
            }
            // The loser of a race leaks one empty value.
            let fresh = Box::into_raw(Box::new((process, T::default())));
            let _ = self.current.compare_exchange(seen, fresh, Ordering::AcqRel, Ordering::Acquire);
        }
    }
}

/// Locks a mutex whose contents stay valid if a holder panics.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

//! Globals that a forked child does not inherit.

use std::marker::PhantomData;
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicU64, Ordering};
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

/// A number that changes whenever this process forks, from the first call on.
pub fn fork_epoch() -> u64 {
    static EPOCH: AtomicU64 = AtomicU64::new(0);
    static IS_WATCHING: AtomicBool = AtomicBool::new(false);
    if !IS_WATCHING.swap(true, Ordering::SeqCst) {
        #[cfg(unix)]
        {
            extern "C" fn advance() {
                EPOCH.fetch_add(1, Ordering::SeqCst);
            }
            // SAFETY: the handler only counts, and Python never unloads its code.
            unsafe { libc::pthread_atfork(Some(advance), Some(advance), None) };
        }
    }
    EPOCH.load(Ordering::SeqCst)
}

/// Locks a mutex whose contents stay valid if a holder panics.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

//! Lets the interpreter exit while daemon threads are in our code.

use pyo3::prelude::*;

use crate::base::runtime::stop;

/// Has other threads' jobs stopped once Python has shut down, and before the drivers unload.
///
/// An `atexit` handler would be too early: a later one may still wait for a thread that renders.
pub fn stop_jobs_at_exit(_: Python) {
    extern "C" fn hook() {
        stop::before_exit();
    }
    // SAFETY: the caller holds the GIL, and the hook does not use Python.
    unsafe { pyo3::ffi::Py_AtExit(Some(hook)) };
}

/// Makes this thread sleep if Python ends it during shutdown. Call it before running Python's or NumPy's code.
///
/// Before 3.14, Python ends a daemon thread that asks for the GIL with `pthread_exit`. glibc then unwinds the stack,
/// which aborts the process at pyo3's `catch_unwind`. Python 3.14 makes such threads sleep, as this does.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
pub fn guard_thread() {
    use std::cell::Cell;
    use std::ffi::c_void;

    unsafe extern "C" {
        /// `buffer` is a `struct _pthread_cleanup_buffer`, of four words.
        fn _pthread_cleanup_push(buffer: *mut [usize; 4], handler: extern "C" fn(*mut c_void), argument: *mut c_void);
    }

    extern "C" fn sleep_during_shutdown(_: *mut c_void) {
        // SAFETY: this may be called at any time, without the GIL.
        while unsafe { pyo3::ffi::Py_IsInitialized() } == 0 {
            std::thread::sleep(std::time::Duration::from_secs(3600));
        }
    }

    thread_local! {
        static IS_GUARDED: Cell<bool> = const { Cell::new(false) };
    }

    if !IS_GUARDED.replace(true) {
        // glibc runs a handler whose buffer is not on the stack before it unwinds any frame.
        // SAFETY: the buffer is never freed, and the handler's code is never unloaded.
        unsafe { _pthread_cleanup_push(Box::into_raw(Box::default()), sleep_during_shutdown, std::ptr::null_mut()) };
    }
}

/// Other systems end a thread without unwinding it.
#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
pub fn guard_thread() {}

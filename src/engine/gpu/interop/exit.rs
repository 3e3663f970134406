//! Lets a forked child exit.
//!
//! The exit handlers of NVIDIA's driver hang or crash in a child, which has neither its threads nor its mappings.
//! They do so only once a device has been opened. Other hardware is treated alike, and lavapipe has no such fault.

/// From now on a child ends, once Python has shut down, without the exit handlers of what is loaded so far.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
pub fn skip_drivers_in_children() {
    use std::ffi::{c_int, c_void};

    unsafe extern "C" {
        safe fn on_exit(handler: extern "C" fn(c_int, *mut c_void), argument: *mut c_void) -> c_int;
    }

    extern "C" fn leave(status: c_int, parent: *mut c_void) {
        if parent.addr() != std::process::id() as usize {
            // SAFETY: a null stream means all of them, and `_exit` has no preconditions.
            unsafe {
                libc::fflush(std::ptr::null_mut());
                libc::_exit(status)
            }
        }
    }

    on_exit(leave, std::ptr::without_provenance_mut(std::process::id() as usize));
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
pub fn skip_drivers_in_children() {}

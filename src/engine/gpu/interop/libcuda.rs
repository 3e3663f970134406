//! The few functions of CUDA's driver API that we call, loaded on first use.
//!
//! They are declared here because bindings that make an enum of the error codes crash on a code that is newer than
//! they are. Signatures and layouts follow `cuda.h`.

use std::ffi::{CStr, c_char, c_int, c_uint};
use std::sync::{Arc, OnceLock};

use libloading::Library;

use crate::base::error::{Error, Result};
use crate::base::runtime::PerProcess;

const NOT_READY: Code = 600;
const EVENT_DISABLE_TIMING: c_uint = 2;
const HANDLE_OPAQUE_FD: c_uint = 1;
const CAPTURE_MODE_RELAXED: c_uint = 2;

static DRIVER: PerProcess<OnceLock<Option<Driver>>> = PerProcess::new();

pub type Uuid = [u8; 16];
type Code = c_uint;
/// The address of an object in the driver. Any thread may use it.
type Handle = usize;

/// `CUDA_EXTERNAL_MEMORY_HANDLE_DESC`.
#[repr(C)]
#[derive(Default)]
struct Import {
    kind: c_uint,
    handle: Descriptor,
    size: u64,
    flags: [c_uint; 17],
}

/// A union of 16 bytes, of which we use the first member.
#[repr(C, align(8))]
#[derive(Default)]
struct Descriptor(c_int, [c_int; 3]);

/// `CUDA_EXTERNAL_MEMORY_BUFFER_DESC`.
#[repr(C)]
#[derive(Default)]
struct BufferDescriptor {
    offset: u64,
    size: u64,
    flags: [c_uint; 17],
}

macro_rules! functions {
    ($($name:ident = $symbol:ident($($argument:ty),*);)+) => {
        pub struct Driver {
            $($name: unsafe extern "C" fn($($argument),*) -> Code,)+
            /// `cuCtxRecordEvent`, from CUDA 12.5 on.
            record_context: Option<unsafe extern "C" fn(Handle, Handle) -> Code>,
        }

        impl Driver {
            fn from_library(library: &'static Library) -> Option<Self> {
                // SAFETY: each symbol has the signature that is declared for it, and the library stays loaded.
                unsafe {
                    Some(Self {
                        $($name: *library.get(stringify!($symbol).as_bytes()).ok()?,)+
                        record_context: library.get(b"cuCtxRecordEvent").ok().map(|symbol| *symbol),
                    })
                }
            }
        }
    };
}

functions! {
    init = cuInit(c_uint);
    error_name = cuGetErrorName(Code, &mut *const c_char);
    device_count = cuDeviceGetCount(&mut c_int);
    device = cuDeviceGet(&mut c_int, c_int);
    device_uuid = cuDeviceGetUuid(&mut Uuid, c_int);
    current_device = cuCtxGetDevice(&mut c_int);
    retain_context = cuDevicePrimaryCtxRetain(&mut Handle, c_int);
    release_context = cuDevicePrimaryCtxRelease_v2(c_int);
    push_context = cuCtxPushCurrent_v2(Handle);
    pop_context = cuCtxPopCurrent_v2(&mut Handle);
    synchronize = cuCtxSynchronize();
    swap_capture_mode = cuThreadExchangeStreamCaptureMode(&mut c_uint);
    create_event = cuEventCreate(&mut Handle, c_uint);
    query_event = cuEventQuery(Handle);
    destroy_event = cuEventDestroy_v2(Handle);
    import_memory = cuImportExternalMemory(&mut Handle, &Import);
    map_memory = cuExternalMemoryGetMappedBuffer(&mut u64, Handle, &BufferDescriptor);
    unmap_memory = cuMemFree_v2(u64);
    destroy_memory = cuDestroyExternalMemory(Handle);
    copy_to_host = cuMemcpyDtoH_v2(*mut u8, u64, usize);
}

pub fn unusable(why: impl std::fmt::Display) -> Error {
    Error::Engine(format!("device=\"cuda\" cannot be used: {why}. Omit device to get a NumPy array"))
}

impl Driver {
    /// Loads the library, but does not start CUDA.
    pub fn load() -> Result<&'static Self> {
        let open = || {
            // SAFETY: loading NVIDIA's driver has no preconditions.
            let library = cfg!(target_os = "linux").then(|| unsafe { Library::new("libcuda.so.1") })?.ok()?;
            Self::from_library(Box::leak(Box::new(library)))
        };
        let driver = DRIVER.get().get_or_init(open).as_ref();
        driver.ok_or_else(|| unusable("it needs Linux and NVIDIA's driver, and libcuda was not found"))
    }

    /// Starts CUDA, and lists its devices in its order. After that a forked child cannot use CUDA.
    pub fn devices(&self) -> Result<Vec<Uuid>> {
        let mut count = 0;
        // SAFETY: these have no preconditions.
        unsafe { self.check((self.init)(0)).and_then(|()| self.check((self.device_count)(&mut count))) }?;
        (0..count as usize).map(|ordinal| self.uuid(self.device_at(ordinal)?)).collect()
    }

    /// The calling thread's device, as `torch.cuda.set_device` or the like has set it.
    pub fn current(&self) -> Option<Uuid> {
        let mut device = 0;
        // SAFETY: before CUDA has started, or on a thread with no context, this only fails.
        (unsafe { (self.current_device)(&mut device) } == 0).then(|| self.uuid(device).ok())?
    }

    fn device_at(&self, ordinal: usize) -> Result<c_int> {
        let mut device = 0;
        // SAFETY: the driver checks the ordinal.
        self.check(unsafe { (self.device)(&mut device, ordinal as c_int) }).map(|()| device)
    }

    fn uuid(&self, device: c_int) -> Result<Uuid> {
        let mut uuid = Uuid::default();
        // SAFETY: the driver checks the device.
        self.check(unsafe { (self.device_uuid)(&mut uuid, device) }).map(|()| uuid)
    }

    fn check(&self, code: Code) -> Result<()> {
        if code == 0 {
            return Ok(());
        }
        let mut name = std::ptr::null();
        // SAFETY: for a code that it knows, the driver gives a static string.
        let name = unsafe { ((self.error_name)(code, &mut name) == 0).then(|| CStr::from_ptr(name)) };
        let name = name.map_or("an unknown error".into(), CStr::to_string_lossy);
        Err(unusable(format!("the CUDA driver reports {name} ({code})")))
    }
}

/// A hold on a device's primary context, which PyTorch, CuPy and JAX all use.
pub struct Context {
    driver: &'static Driver,
    device: c_int,
    handle: Handle,
}

impl Context {
    pub fn retain(ordinal: usize) -> Result<Arc<Self>> {
        let (driver, mut handle) = (Driver::load()?, 0);
        let device = driver.device_at(ordinal)?;
        // SAFETY: the driver checks the device.
        driver.check(unsafe { (driver.retain_context)(&mut handle, device) })?;
        Ok(Arc::new(Self { driver, device, handle }))
    }

    /// Makes a call in this context, and leaves the thread as it was.
    fn call(&self, function: impl FnOnce(&Driver) -> Code) -> Result<()> {
        // In the default mode, a query would break a graph that another thread is capturing.
        let (driver, mut mode) = (self.driver, CAPTURE_MODE_RELAXED);
        // SAFETY: we hold the context.
        driver.check(unsafe { (driver.push_context)(self.handle) })?;
        // SAFETY: this has no preconditions.
        unsafe { (driver.swap_capture_mode)(&mut mode) };
        let code = function(driver);
        // SAFETY: these undo the two calls above.
        unsafe { ((driver.swap_capture_mode)(&mut mode), (driver.pop_context)(&mut 0)) };
        driver.check(code)
    }

    /// Waits for all the work on all streams.
    pub fn synchronize(&self) -> Result<()> {
        // SAFETY: this has no preconditions.
        self.call(|driver| unsafe { (driver.synchronize)() })
    }

    /// An event after the work that is now queued on all streams. `None` if the driver is too old for that.
    pub fn record(self: &Arc<Self>) -> Result<Option<Event>> {
        let (Some(record), mut handle) = (self.driver.record_context, 0) else { return Ok(None) };
        // SAFETY: this has no preconditions.
        self.call(|driver| unsafe { (driver.create_event)(&mut handle, EVENT_DISABLE_TIMING) })?;
        let event = Event { context: self.clone(), handle };
        // SAFETY: we hold the context, and the event is one of its own.
        self.call(|_| unsafe { record(self.handle, handle) }).map(|()| Some(event))
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        // SAFETY: this ends our own hold, and whatever we made in the context has been dropped.
        unsafe { (self.driver.release_context)(self.device) };
    }
}

pub struct Event {
    context: Arc<Context>,
    handle: Handle,
}

impl Event {
    pub fn has_passed(&self) -> Result<bool> {
        let mut code = 0;
        let outcome = self.context.call(|driver| {
            // SAFETY: the event is ours.
            code = unsafe { (driver.query_event)(self.handle) };
            if code == NOT_READY { 0 } else { code }
        });
        outcome.map(|()| code == 0)
    }
}

impl Drop for Event {
    fn drop(&mut self) {
        // SAFETY: the event is ours, and CUDA allows this before it has passed.
        drop(self.context.call(|driver| unsafe { (driver.destroy_event)(self.handle) }));
    }
}

/// CUDA's view of memory that Vulkan has exported.
pub struct CudaMapping {
    pub context: Arc<Context>,
    pub address: u64,
    size: u64,
    handle: Handle,
}

impl CudaMapping {
    /// # Safety
    /// The descriptor must be for `size` bytes on the context's device. It is closed whatever happens, so the caller
    /// must be its only owner.
    pub unsafe fn import(context: Arc<Context>, descriptor: c_int, size: u64) -> Result<Self> {
        let import =
            Import { kind: HANDLE_OPAQUE_FD, handle: Descriptor(descriptor, [0; 3]), size, ..Default::default() };
        let mut handle = 0;
        // SAFETY: the caller vouches for the descriptor.
        if let Err(error) = context.call(|driver| unsafe { (driver.import_memory)(&mut handle, &import) }) {
            // SAFETY: CUDA takes the descriptor only if it succeeds, so it is still ours.
            unsafe { libc::close(descriptor) };
            return Err(error);
        }
        let (mut mapping, whole) =
            (Self { context, address: 0, size, handle }, BufferDescriptor { size, ..Default::default() });
        // SAFETY: the memory is ours, and has this size.
        mapping.context.call(|driver| unsafe { (driver.map_memory)(&mut mapping.address, handle, &whole) })?;
        Ok(mapping)
    }

    /// Copies the first bytes to the host.
    pub fn read(&self, out: &mut [u8]) -> Result<()> {
        assert!(out.len() as u64 <= self.size);
        // SAFETY: both sides have this many bytes, and the copy has ended when the call returns.
        self.context.call(|driver| unsafe { (driver.copy_to_host)(out.as_mut_ptr(), self.address, out.len()) })
    }
}

impl Drop for CudaMapping {
    fn drop(&mut self) {
        // SAFETY: the address is ours, or 0, which frees nothing.
        drop(self.context.call(|driver| unsafe { (driver.unmap_memory)(self.address) }));
        // SAFETY: the memory is ours, and no longer mapped.
        drop(self.context.call(|driver| unsafe { (driver.destroy_memory)(self.handle) }));
    }
}

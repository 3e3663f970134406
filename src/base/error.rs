//! What can go wrong, by the exception that it becomes.

/// A failure, with a message for the user.
#[derive(Debug, Clone, thiserror::Error)]
pub enum Error {
    /// An argument has a wrong value, or passes a stated limit.
    #[error("{0}")]
    Value(String),
    /// The result does not fit in memory.
    #[error("{0}")]
    Memory(String),
    /// No engine can do the job.
    #[error("{0}")]
    Engine(String),
    #[error("{0}")]
    Fault(Fault),
    /// The job was asked to stop.
    #[error("interrupted")]
    Interrupted,
}

/// How a GPU failed.
#[derive(Debug, Clone, thiserror::Error)]
pub enum Fault {
    /// A fresh device or smaller pieces may cure it.
    #[error("{0}")]
    Device(String),
    #[error("the driver stopped the shaders before they finished")]
    MissingReceipt,
    /// The host must stand by for such pixels. The device is sound.
    #[error("too many edges meet in a pixel")]
    Crowded,
    /// It would fail again on any device of this adapter.
    #[error("the shader {entry_point} does not compile: {message}")]
    Compilation { entry_point: &'static str, message: String },
}

impl Error {
    pub fn device(cause: impl ToString) -> Self {
        Self::Fault(Fault::Device(cause.to_string()))
    }
}

pub type Result<T> = std::result::Result<T, Error>;

/// Returns an [`Error::Value`] with a formatted message.
macro_rules! refuse {
    ($($message:tt)*) => {
        return Err($crate::base::error::Error::Value(format!($($message)*)).into())
    };
}
pub(crate) use refuse;

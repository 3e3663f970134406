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
    /// The GPU failed in a way that a fresh device or smaller pieces may cure.
    #[error("{0}")]
    Fault(String),
    /// The job was asked to stop.
    #[error("interrupted")]
    Interrupted,
}

pub type Result<T> = std::result::Result<T, Error>;

/// Returns an [`Error::Value`] with a formatted message.
macro_rules! refuse {
    ($($message:tt)*) => {
        return Err($crate::base::error::Error::Value(format!($($message)*)).into())
    };
}
pub(crate) use refuse;

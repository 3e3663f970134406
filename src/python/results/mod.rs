//! Where results go, and which engine makes them.

pub mod allocation;
mod destination;
pub mod device_array;
pub mod engines;

pub use destination::Destination;

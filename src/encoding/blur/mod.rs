//! The Gaussian blur of a region, and what that of a whole picture must know of its draws.

mod aliasing;
pub mod blurred;
mod quadrature;
pub mod specks;

pub use aliasing::Survey;

//! What the models that viva runs itself have in common: their threads, their files' format and their arithmetic.

pub mod int8;
pub mod kernels;
mod tensors;
mod threads;

pub use tensors::Tensors;
pub use threads::Threads;

/// Why the GPU gave no result. No variant carries a secret or a decrypted value.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The machine has nothing to run kernels on.
    #[error("there is no WebGPU adapter")]
    NoAdapter,
    /// The device was lost, ran out of memory or refused the work.
    #[error("the GPU failed: {0}")]
    Device(String),
    /// The core would refuse the same input.
    #[error(transparent)]
    Refused(#[from] veilcast_core::Error),
}

/// This crate's result type.
pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    pub(crate) fn device(cause: impl std::fmt::Display) -> Self {
        Self::Device(cause.to_string())
    }
}

pub(crate) fn in_range(condition: bool, what: &'static str) -> Result<()> {
    if condition { Ok(()) } else { Err(veilcast_core::Error::Range(what).into()) }
}

/// Why the core refused something. No variant carries a secret or a decrypted value.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs)]
pub enum Error {
    #[error("the data is not in a Veilcast format")]
    Magic,
    #[error("the data has format version {0}, which this release cannot read")]
    Version(u8),
    #[error("the data is of another kind than expected")]
    Kind,
    #[error("the data is truncated")]
    Truncated,
    #[error("the data is longer than its header says")]
    Oversized,
    #[error("the data is damaged")]
    Damaged,
    #[error("the preset is unknown, or not the key's")]
    Preset,
    #[error("{0} is out of range")]
    Range(&'static str),
    #[error("{0} is not the one expected next")]
    Unexpected(&'static str),
}

/// The core's result type.
pub type Result<T> = core::result::Result<T, Error>;

pub(crate) fn ensure(condition: bool, error: Error) -> Result<()> {
    if condition { Ok(()) } else { Err(error) }
}

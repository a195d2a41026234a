/// Takes a message as it is made, a part at a time.
pub trait Sink {
    /// Takes the next part.
    fn write(&mut self, bytes: &[u8]);

    /// Hears how many more bytes are coming.
    fn expect(&mut self, _bytes: usize) {}
}

#[cfg(feature = "alloc")]
impl Sink for alloc::vec::Vec<u8> {
    fn write(&mut self, bytes: &[u8]) {
        self.extend_from_slice(bytes);
    }

    fn expect(&mut self, bytes: usize) {
        self.reserve(bytes);
    }
}

/// What `write` gives its sink.
#[cfg(feature = "alloc")]
pub(crate) fn collect(
    write: impl FnOnce(&mut dyn Sink) -> crate::Result<()>,
) -> crate::Result<alloc::vec::Vec<u8>> {
    let mut message = alloc::vec::Vec::new();
    write(&mut message).map(|()| message)
}

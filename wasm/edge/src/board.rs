//! What a board supplies. `board.ld` says where.

use veilcast_core::random::Seed;

/// The grey pixels of one frame.
pub type Frame = [u8; 160 * 120];

unsafe extern "C" {
    /// The seed of the owner's key, if this camera is trusted with it.
    pub safe fn board_secret_key() -> Option<&'static Seed>;
    /// The owner's public key under `video`, which may stay in flash.
    pub safe fn board_public_key() -> &'static [u8; 122_919];
    /// Draws from a hardware generator. A seed that repeats after a reset gives frames away.
    pub safe fn board_random(seed: &mut Seed);
    pub safe fn board_capture(frame: &mut Frame);
    pub fn board_send(bytes: *const u8, length: usize);
}

/// The link to the server.
pub struct Radio;

impl veilcast_core::wire::Sink for Radio {
    fn write(&mut self, bytes: &[u8]) {
        // SAFETY: the driver reads `length` bytes, and returns when it is done with them.
        unsafe { board_send(bytes.as_ptr(), bytes.len()) }
    }
}

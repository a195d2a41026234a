use std::array::from_fn;

use veilcast_core::Error;
use veilcast_core::preset::{DEEP, VIDEO};
use veilcast_core::rlwe::SecretKey;

use crate::reference;

/// People keep files like this one, so every later release must open it.
const STORED: &[u8; 46] = b"VEIL\x01\x08\
    \x00\x01\x02\x03\x04\x05\x06\x07\x08\x09\x0a\x0b\x0c\x0d\x0e\x0f\
    \x10\x11\x12\x13\x14\x15\x16\x17\x18\x19\x1a\x1b\x1c\x1d\x1e\x1f\
    \xb6\x96\x99\xf1\x2f\xef\xc4\x82";

#[test]
fn a_stored_key_and_its_identity_match_the_schoolbook_under_every_preset() {
    let seed = from_fn(|at| at as u8);
    assert_eq!(reference::stored_key(&seed), STORED);
    for preset in [&VIDEO, &DEEP] {
        let key = SecretKey::restore(preset, STORED).unwrap();
        assert_eq!((key.expose_seed(), key.preset().id), (&seed, preset.id));
        assert_eq!(SecretKey::new(preset, &seed).store(), STORED);
        assert_eq!(
            key.identity().map(u64::from)[..],
            reference::stream(&seed, [13, 1, 0], 0, 1, 32)
        );
    }
}

#[test]
fn any_flipped_bit_of_a_stored_secret_shows_as_damage() {
    for bit in 8 * 6..8 * STORED.len() {
        let mut damaged = *STORED;
        damaged[bit / 8] ^= 1 << (bit % 8);
        assert_eq!(SecretKey::restore(&VIDEO, &damaged).err(), Some(Error::Damaged));
    }
}

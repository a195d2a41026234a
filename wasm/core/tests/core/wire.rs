use veilcast_core::Error;
use veilcast_core::deflation::server::Bridge;
use veilcast_core::deflation::{Encryptor, Lane};
use veilcast_core::preset::VIDEO;
use veilcast_core::rlwe::{KeyGenerator, SecretKey};
use veilcast_core::wire::*;

use crate::reference;

type Parser = fn(&[u8]) -> Result<(), Error>;

fn messages() -> [(Vec<u8>, Parser); 3] {
    let key = SecretKey::new(&VIDEO, &[1; 32]);
    [
        (KeyGenerator::new(&key).piece(20).unwrap(), |bytes| {
            KeyPiece::parse(&VIDEO, bytes).map(drop)
        }),
        (
            Encryptor::<u32>::new(&key, Lane::Boot, &[[2; 32]; 2])
                .encrypt(&[0; 99], &[0; 256], 11)
                .unwrap(),
            |bytes| Ciphertext::parse(&VIDEO, bytes).map(drop),
        ),
        (Bridge::new(&VIDEO).reply(&mut vec![0; 1 << 16], 0, 99, [11, 16]).unwrap(), |bytes| {
            Reply::parse(&VIDEO, bytes).map(drop)
        }),
    ]
}

#[test]
fn packing_matches_a_bit_at_a_time() {
    let mut rng = fastrand::Rng::with_seed(1);
    for bits in 1..=60 {
        for count in [1, 2, 3, 4, 5, 63, 64, 257] {
            let top = (1u64 << bits) - 1;
            let values: Vec<u64> =
                (0..count).map(|_| if rng.bool() { top } else { rng.u64(..=top) }).collect();
            let mut bytes = vec![0xee];
            Packed::append(&mut bytes, bits, &values);
            assert_eq!(bytes.len(), 1 + Packed::size(bits, count));
            assert_eq!(reference::unpack(&bytes[1..], bits, count), values);

            let mut back = vec![0u64; count.next_multiple_of(8)];
            let start = rng.usize(..count) / 8 * 8;
            Reader::new(&bytes[1..]).packed(bits, count).unwrap().read(start, &mut back);
            assert_eq!(back[..count - start], values[start..], "{bits} bits from {start}");
        }
    }
}

#[test]
fn a_damaged_message_is_refused_with_its_cause() {
    for (message, parse) in messages() {
        let with = |at: usize, byte| parse(&[&message[..at], &[byte], &message[at + 1..]].concat());
        assert_eq!(parse(&message), Ok(()));
        assert_eq!(&message[..5], b"VEIL\x01");
        assert_eq!(with(0, b'v'), Err(Error::Magic));
        assert_eq!(with(4, 2), Err(Error::Version(2)));
        assert_eq!(with(5, Kind::Control as u8), Err(Error::Kind));
        assert_eq!(with(6, 2), Err(Error::Preset));
        assert_eq!(parse(&[&message[..], &[0]].concat()), Err(Error::Oversized));
        assert!(
            (0..message.len()).all(|length| parse(&message[..length]) == Err(Error::Truncated))
        );
    }
}

#[test]
fn no_header_makes_a_parser_panic() {
    let mut rng = fastrand::Rng::with_seed(2);
    for (mut message, parse) in messages() {
        let mut refused = 0;
        for _ in 0..20_000 {
            let at = rng.usize(..21);
            let byte = std::mem::replace(&mut message[at], rng.u8(..));
            refused += u32::from(parse(&message).is_err());
            message[at] = byte;
        }
        assert!((6_000..20_000).contains(&refused));
    }
}

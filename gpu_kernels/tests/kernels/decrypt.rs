use fastrand::Rng;
use veilcast_core::deflation::{self as core, Decoding, Lane};
use veilcast_core::preset::Preset;
use veilcast_core::ring::Word;
use veilcast_core::rlwe::SecretKey;
use veilcast_core::wire::{Kind, Packed, Reply, envelope};
use veilcast_kernels::{Decryptor, Form, Gpu};

use crate::support::{assert_same, edge_counts, seed};

/// Any bytes make a reply, as they could from a dishonest server.
fn reply(preset: &Preset, count: usize, bits: [u32; 2], byte: impl FnMut() -> u8) -> Vec<u8> {
    let fields = [&[preset.id][..], &[0; 8], &(count as u32).to_le_bytes(), &bits.map(|b| b as u8)];
    let body = Packed::size(bits[0], count) + Packed::size(bits[1], preset.degree());
    let header = [&envelope(Kind::Reply)[..], &fields.concat()].concat();
    header.into_iter().chain(std::iter::repeat_with(byte).take(body)).collect()
}

pub async fn replies<W: Word>(gpu: &Gpu, rng: &mut Rng, preset: &'static Preset) {
    let (key, degree, finest) = (seed(rng), preset.degree(), preset.finest_rounding);
    let mut messages = vec![
        reply(preset, degree, [finest; 2], || 0xff),
        reply(preset, degree, [1; 2], || 0),
        reply(preset, degree, [11, 17], || rng.u8(..)),
    ];
    for count in edge_counts(degree) {
        let bits = [rng.u32(1..=finest), rng.u32(1..=finest)];
        messages.push(reply(preset, count, bits, || rng.u8(..)));
    }
    for (lane, first_form) in [(Lane::Boot, 0), (Lane::Live, 1)] {
        let form = |at: usize, origin| match at % 4 {
            0 => Form::Bytes(Decoding { origin, span: 600, low: -200 }),
            2 => Form::Bytes(Decoding { origin, span: u16::MAX, low: i16::MIN }),
            _ => Form::Turns(origin),
        };
        let numbered = messages.iter().zip(first_form..);
        let replies: Vec<_> = numbered.map(|(m, at)| (&m[..], form(at, rng.u32(..)))).collect();
        let mut reference = core::Decryptor::<W>::new(&SecretKey::new(preset, &key), lane);
        let decrypt = |&(message, form)| {
            let reply = Reply::parse(preset, message).unwrap();
            let (mut bytes, mut turns) = (vec![0; reply.c0.count], vec![0; reply.c0.count]);
            match form {
                Form::Bytes(decoding) => reference.decrypt(&reply, decoding, &mut bytes).unwrap(),
                Form::Turns(origin) => {
                    reference.decrypt_turns(&reply, origin, &mut turns).unwrap();
                    bytes = bytemuck::cast_slice(&turns).to_vec();
                }
            }
            bytes
        };
        let expected: Vec<_> = replies.iter().map(decrypt).collect();
        let mut decryptor = Decryptor::new(gpu, preset, &key, lane).await.unwrap();
        let found = decryptor.decrypt(&replies).unwrap().read().await.unwrap();
        assert_same(&format!("{} on {lane:?}", preset.name), &found, &expected);

        let refusal = decryptor.decrypt(&[(&messages[0][..100], Form::Turns(0))]).err().unwrap();
        assert_eq!(refusal.to_string(), "the data is truncated");
    }
}

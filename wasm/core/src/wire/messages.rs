use super::envelope::opening;
use super::{Kind, Packed, Reader, Sink};
use crate::error::{Error, Result, ensure};
use crate::preset::Preset;
use crate::random::{Purpose, Seed, Stream};
use crate::rlwe::KeyPlace;

/// One limb of one digit of one evaluation key.
#[derive(Debug)]
pub struct KeyPiece<'a> {
    /// Its number in the key set.
    pub index: usize,
    /// The public seed of `a`.
    pub seed: &'a Seed,
    /// `b` in NTT form.
    pub b: Packed<'a>,
}

impl<'a> KeyPiece<'a> {
    /// The bytes before the packed values.
    pub const HEADER: usize = 41;

    /// Writes the message up to its packed values.
    #[cfg(feature = "alloc")]
    pub(crate) fn begin(
        sink: &mut dyn Sink,
        preset: &Preset,
        index: usize,
        seed: &Seed,
    ) -> Result<()> {
        let body = Self::size(preset, index)? - Self::HEADER;
        begin(sink, Kind::KeyPiece, preset, &[&(index as u16).to_le_bytes(), seed], body);
        Ok(())
    }

    /// The length of the message with this index.
    pub fn size(preset: &Preset, index: usize) -> Result<usize> {
        Ok(Self::HEADER
            + Packed::size(KeyPlace::of(preset, index)?.prime.ilog2() + 1, preset.degree()))
    }

    /// Parses a whole message.
    pub fn parse(preset: &Preset, bytes: &'a [u8]) -> Result<Self> {
        let mut reader = Reader::new(bytes);
        reader.expect(Kind::KeyPiece, preset)?;
        let index = u16::from_le_bytes(*reader.array()?).into();
        let (prime, seed) = (KeyPlace::of(preset, index)?.prime, reader.array()?);
        let b = reader.packed(prime.ilog2() + 1, preset.degree())?;
        reader.finish().map(|()| Self { index, seed, b })
    }
}

/// Up to N encrypted samples.
#[derive(Debug)]
pub struct Ciphertext<'a> {
    /// With the seed, this names `c1`.
    pub counter: u64,
    /// The public seed of `c1`.
    pub seed: &'a Seed,
    /// The top bits of `c0` where it holds a sample, in its lane's order.
    pub c0: Packed<'a>,
}

impl<'a> Ciphertext<'a> {
    /// The bytes before the packed values.
    pub const HEADER: usize = 52;

    /// Writes the message up to its packed values.
    pub(crate) fn begin(
        sink: &mut dyn Sink,
        preset: &Preset,
        counter: u64,
        count: usize,
        bits: u32,
        seed: &Seed,
    ) -> Result<()> {
        let body = Packed::size(width(preset, bits)?, samples(preset, count)?);
        let fields =
            [&counter.to_le_bytes()[..], &(count as u32).to_le_bytes(), &[bits as u8], seed];
        begin(sink, Kind::Ciphertext, preset, &fields, body);
        Ok(())
    }

    /// Parses a whole message.
    pub fn parse(preset: &Preset, bytes: &'a [u8]) -> Result<Self> {
        let mut reader = Reader::new(bytes);
        let ciphertext = Self::read(preset, &mut reader)?;
        reader.finish().map(|()| ciphertext)
    }

    /// Parses one ciphertext of several.
    pub fn read(preset: &Preset, reader: &mut Reader<'a>) -> Result<Self> {
        let (counter, count) = read_start(Kind::Ciphertext, preset, reader)?;
        let (&[bits], seed) = (reader.array()?, reader.array()?);
        Ok(Self { counter, seed, c0: reader.packed(width(preset, bits.into())?, count)? })
    }
}

/// Up to N results, encrypted.
#[derive(Debug)]
pub struct Reply<'a> {
    /// The number of replies before it on its connection.
    pub counter: u64,
    /// The top bits of all of `c1`, in coefficient order.
    pub c1: Packed<'a>,
    /// The top bits of `c0` where it holds a sample, in its lane's order.
    pub c0: Packed<'a>,
}

impl<'a> Reply<'a> {
    /// Writes the message up to its packed values.
    #[cfg(feature = "alloc")]
    pub(crate) fn begin(
        sink: &mut dyn Sink,
        preset: &Preset,
        counter: u64,
        count: usize,
        bits: [u32; 2],
    ) -> Result<()> {
        Self::begin_as(sink, Kind::Reply, preset, counter, count, bits)
    }

    /// Parses a whole message.
    pub fn parse(preset: &Preset, bytes: &'a [u8]) -> Result<Self> {
        let mut reader = Reader::new(bytes);
        let reply = Self::read_as(Kind::Reply, preset, &mut reader)?;
        reader.finish().map(|()| reply)
    }

    /// Refuses a reply of any other length than `count`.
    pub fn expect(&self, count: usize) -> Result<()> {
        ensure(self.c0.count == count, Error::Unexpected("the reply's length"))
    }

    fn begin_as(
        sink: &mut dyn Sink,
        kind: Kind,
        preset: &Preset,
        counter: u64,
        count: usize,
        bits: [u32; 2],
    ) -> Result<()> {
        let [c0_bits, c1_bits] = widths(kind, preset, bits)?;
        let body =
            Packed::size(c1_bits, preset.degree()) + Packed::size(c0_bits, samples(preset, count)?);
        let fields = [
            &counter.to_le_bytes()[..],
            &(count as u32).to_le_bytes(),
            &[c0_bits as u8, c1_bits as u8],
        ];
        begin(sink, kind, preset, &fields, body);
        Ok(())
    }

    fn read_as(kind: Kind, preset: &Preset, reader: &mut Reader<'a>) -> Result<Self> {
        let (counter, count) = read_start(kind, preset, reader)?;
        let [c0_bits, c1_bits] = widths(kind, preset, reader.array()?.map(u32::from))?;
        let c1 = reader.packed(c1_bits, preset.degree())?;
        Ok(Self { counter, c1, c0: reader.packed(c0_bits, count)? })
    }
}

/// Up to N samples, encrypted with a public key. It is laid out as a reply is, but under a wide
/// wire prime its values are whole residues.
#[derive(Debug)]
pub struct PublicCiphertext<'a>(pub Reply<'a>);

impl<'a> PublicCiphertext<'a> {
    /// The widths of `c0` and `c1` that travel when these are asked for.
    pub fn widths(preset: &Preset, asked: [u32; 2]) -> [u32; 2] {
        if preset.is_wide() { [preset.wire_bits(); 2] } else { asked }
    }

    /// Writes the message up to its packed values.
    pub(crate) fn begin(
        sink: &mut dyn Sink,
        preset: &Preset,
        counter: u64,
        count: usize,
        bits: [u32; 2],
    ) -> Result<()> {
        Reply::begin_as(sink, Kind::PublicCiphertext, preset, counter, count, bits)
    }

    /// Parses a whole message.
    pub fn parse(preset: &Preset, bytes: &'a [u8]) -> Result<Self> {
        let mut reader = Reader::new(bytes);
        let ciphertext = Self::read(preset, &mut reader)?;
        reader.finish().map(|()| ciphertext)
    }

    /// Parses one ciphertext of several.
    pub fn read(preset: &Preset, reader: &mut Reader<'a>) -> Result<Self> {
        Reply::read_as(Kind::PublicCiphertext, preset, reader).map(Self)
    }
}

/// An encryption of zero under the sparse secret, with which anyone can encrypt.
#[derive(Debug, Clone, Copy)]
pub struct PublicKey<'a> {
    /// The preset that it names.
    pub preset: &'static Preset,
    /// The public seed of `a`.
    pub seed: &'a Seed,
    /// `b` in NTT form.
    pub b: Packed<'a>,
}

impl<'a> PublicKey<'a> {
    /// Writes the message up to its packed values.
    #[cfg(feature = "alloc")]
    pub(crate) fn begin(sink: &mut dyn Sink, preset: &Preset, seed: &Seed) {
        begin(
            sink,
            Kind::PublicKey,
            preset,
            &[seed],
            Packed::size(preset.wire_bits(), preset.degree()),
        )
    }

    /// The stream that gives `a`.
    pub(crate) fn mask(preset: &Preset, seed: &'a Seed) -> Stream<'a> {
        Stream::new(seed, Purpose::PublicKeyMask, preset, 0)
    }

    /// Parses a whole message, and checks every residue.
    pub fn parse(bytes: &'a [u8]) -> Result<Self> {
        let mut reader = Reader::new(bytes);
        let (preset, seed) = (reader.preset(Kind::PublicKey)?, reader.array()?);
        let b = reader.packed(preset.wire_bits(), preset.degree())?;
        reader.finish()?;
        ensure(b.all_below(preset.wire_prime), Error::Range("a key's residue"))?;
        Ok(Self { preset, seed, b })
    }
}

/// Writes a header, after which `body` bytes will follow.
#[inline(never)]
pub(crate) fn begin(
    sink: &mut dyn Sink,
    kind: Kind,
    preset: &Preset,
    fields: &[&[u8]],
    body: usize,
) {
    let start = [&opening(kind)[..], &[preset.id]];
    let header = start.iter().chain(fields);
    sink.expect(header.clone().map(|field| field.len()).sum::<usize>() + body);
    header.for_each(|field| sink.write(field));
}

/// The counter and the sample count, with which ciphertexts and replies both start.
#[inline(never)]
fn read_start(kind: Kind, preset: &Preset, reader: &mut Reader) -> Result<(u64, usize)> {
    reader.expect(kind, preset)?;
    let counter = u64::from_le_bytes(*reader.array()?);
    Ok((counter, samples(preset, u32::from_le_bytes(*reader.array()?) as usize)?))
}

fn width(preset: &Preset, bits: u32) -> Result<u32> {
    ensure((1..=preset.finest_rounding).contains(&bits), Error::Range("the bit width"))
        .map(|()| bits)
}

fn widths(kind: Kind, preset: &Preset, bits: [u32; 2]) -> Result<[u32; 2]> {
    if kind == Kind::PublicCiphertext && preset.is_wide() {
        return ensure(bits == [preset.wire_bits(); 2], Error::Range("the bit width"))
            .map(|()| bits);
    }
    Ok([width(preset, bits[0])?, width(preset, bits[1])?])
}

fn samples(preset: &Preset, count: usize) -> Result<usize> {
    ensure((1..=preset.degree()).contains(&count), Error::Range("the sample count")).map(|()| count)
}

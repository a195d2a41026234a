use veilcast_core::Error;
use veilcast_core::deflation::{Aid, Decoding, Decryptor, Encryptor, Lane, Series};
use veilcast_core::preset::Preset;
use veilcast_core::wire::Reply;
use wasm_bindgen::prelude::*;

use crate::Result;
use crate::keys::{Key, StackWiper, fresh};
use crate::words::{Words, for_preset, on_either};

type Pair<W> = (Encryptor<W>, Decryptor<W>);

/// One lane of one connection, under a seed of its own.
#[wasm_bindgen]
pub struct Cipher {
    preset: &'static Preset,
    words: Words<Pair<u32>, Pair<u64>>,
    _wiper: StackWiper,
}

#[wasm_bindgen]
impl Cipher {
    #[wasm_bindgen(constructor)]
    pub fn new(key: &Key, live: bool) -> Self {
        let (key, lane) = (&key.key, lane(live));
        let words = for_preset!(
            key.preset(),
            Box::new((Encryptor::new(key, lane, &fresh()), Decryptor::new(key, lane)))
        );
        Self { preset: key.preset(), words, _wiper: StackWiper }
    }

    /// The public seed that a server may be told ahead.
    #[wasm_bindgen(getter)]
    pub fn seed(&self) -> Vec<u8> {
        on_either!(&self.words, pair => pair.0.seed().into())
    }

    pub fn encrypt(&mut self, samples: &[u8], table: &[u32], bits: u32) -> Result<Vec<u8>> {
        let table = whole_table(table)?;
        Ok(on_either!(&mut self.words, pair => pair.0.encrypt(samples, table, bits))?)
    }

    #[wasm_bindgen(js_name = encryptTurns)]
    pub fn encrypt_turns(&mut self, turns: &[u32], bits: u32) -> Result<Vec<u8>> {
        Ok(on_either!(&mut self.words, pair => pair.0.encrypt_turns(turns, bits))?)
    }

    /// Where the current series stands, for a backend that encrypts in this one's place: its public
    /// seed, its secret error seed and its next counter. That backend must [`Self::skip`] them.
    pub fn position(&mut self) -> Vec<u8> {
        position(self.series())
    }

    /// Spends the current series' next `count` counters.
    pub fn skip(&mut self, count: u32) -> Result<()> {
        Ok(self.series().skip(count.into())?)
    }

    /// Spends a counter, and gives its ciphertext's header to a backend that makes only the rest.
    pub fn header(&mut self, count: usize, bits: u32) -> Result<Vec<u8>> {
        let (preset, mut header) = (self.preset, Vec::new());
        self.series().begin(preset, count, bits, &mut header)?;
        Ok(header)
    }

    fn series(&mut self) -> &mut Series {
        on_either!(&mut self.words, pair => pair.0.series())
    }

    /// Goes on under a seed drawn now, which no server can have foreseen.
    pub fn detour(&mut self) {
        on_either!(&mut self.words, pair => pair.0.detour(&fresh()));
    }

    /// Goes back to [`Self::seed`].
    pub fn resume(&mut self) {
        on_either!(&mut self.words, pair => pair.0.resume());
    }

    /// Decrypts the reply with this counter, which must fill `samples`.
    pub fn decrypt(
        &mut self,
        reply: &[u8],
        counter: u64,
        samples: &mut [u8],
        origin: u32,
        span: u16,
        low: i16,
    ) -> Result<()> {
        let (reply, decoding) = (self.parse(reply, counter)?, Decoding { origin, span, low });
        Ok(on_either!(&mut self.words, pair => pair.1.decrypt(&reply, decoding, samples))?)
    }

    #[wasm_bindgen(js_name = decryptTurns)]
    pub fn decrypt_turns(
        &mut self,
        reply: &[u8],
        counter: u64,
        count: usize,
        origin: u32,
    ) -> Result<Vec<u32>> {
        let (reply, mut turns) = (self.parse(reply, counter)?, vec![0; count]);
        on_either!(&mut self.words, pair => pair.1.decrypt_turns(&reply, origin, &mut turns))?;
        Ok(turns)
    }

    /// Checks a reply as decrypting would, and gives the widths of its `c0` and `c1`.
    #[wasm_bindgen(js_name = replyWidths)]
    pub fn reply_widths(&self, reply: &[u8], counter: u64, count: usize) -> Result<Vec<u32>> {
        let reply = self.parse(reply, counter)?;
        reply.expect(count)?;
        Ok(vec![reply.c0.bits, reply.c1.bits])
    }

    fn parse<'a>(&self, bytes: &'a [u8], counter: u64) -> Result<Reply<'a>> {
        let reply = Reply::parse(self.preset, bytes)?;
        if reply.counter == counter {
            Ok(reply)
        } else {
            Err(Error::Unexpected("the reply").into())
        }
    }
}

pub(crate) fn lane(live: bool) -> Lane {
    if live { Lane::Live } else { Lane::Boot }
}

pub(crate) fn whole_table(table: &[u32]) -> Result<&[u32; 256]> {
    Ok(table.as_array().ok_or(Error::Range("the table's length"))?)
}

pub(crate) fn position(series: &Series) -> Vec<u8> {
    [&series.seed()[..], series.expose_error_seed(), &series.counter().to_le_bytes()].concat()
}

/// Applies one of the functions that a server may ask of a client.
#[wasm_bindgen(js_name = applyAid)]
pub fn apply_aid(
    function: &str,
    level: u32,
    operands: &[u32],
    count: usize,
    gain: u32,
    shift: u32,
) -> Result<Vec<u32>> {
    let aid = match function {
        "max" => Aid::Max { floor: level },
        "argmax" => Aid::Argmax,
        "threshold" => Aid::Threshold { level },
        _ => return Err(Error::Range("the function").into()),
    };
    Ok(aid.apply(operands, count, gain, shift)?)
}

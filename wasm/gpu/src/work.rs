//! Batches, as JavaScript gathers them.

use veilcast_core::Error;
use veilcast_core::deflation::Decoding;
use veilcast_core::preset::Preset;
use veilcast_core::wire::Reply;
use veilcast_kernels::{Form, Plain};
use wasm_bindgen::prelude::*;

use crate::Result;

enum Values {
    Samples(Vec<u8>, Box<[u32; 256]>),
    Turns(Vec<u32>),
}

/// The values of a batch's ciphertexts. Encrypting frees it.
#[wasm_bindgen]
#[derive(Default)]
pub struct Plains(Vec<Values>);

#[wasm_bindgen]
impl Plains {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    #[wasm_bindgen(js_name = addSamples)]
    pub fn add_samples(&mut self, samples: Vec<u8>, table: Vec<u32>) -> Result<()> {
        let table = table.try_into().or(Err(Error::Range("the table's length")))?;
        self.0.push(Values::Samples(samples, table));
        Ok(())
    }

    #[wasm_bindgen(js_name = addTurns)]
    pub fn add_turns(&mut self, turns: Vec<u32>) {
        self.0.push(Values::Turns(turns));
    }

    pub(crate) fn borrowed(&self) -> Vec<Plain<'_>> {
        let plains = self.0.iter().map(|values| match values {
            Values::Samples(samples, table) => Plain::Samples(samples, table),
            Values::Turns(turns) => Plain::Turns(turns),
        });
        plains.collect()
    }
}

struct Expected {
    message: Vec<u8>,
    counter: u64,
    count: usize,
    form: Form,
}

/// A batch's replies, each with the counter and the count that it must have. Decrypting frees it.
#[wasm_bindgen]
#[derive(Default)]
pub struct Replies(Vec<Expected>);

#[wasm_bindgen]
impl Replies {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    #[wasm_bindgen(js_name = addBytes)]
    pub fn add_bytes(
        &mut self,
        message: Vec<u8>,
        counter: u64,
        count: usize,
        origin: u32,
        span: u16,
        low: i16,
    ) {
        let form = Form::Bytes(Decoding { origin, span, low });
        self.0.push(Expected { message, counter, count, form });
    }

    #[wasm_bindgen(js_name = addTurns)]
    pub fn add_turns(&mut self, message: Vec<u8>, counter: u64, count: usize, origin: u32) {
        self.0.push(Expected { message, counter, count, form: Form::Turns(origin) });
    }

    pub(crate) fn checked(&self, preset: &Preset) -> Result<Vec<(&[u8], Form)>> {
        let replies = self.0.iter().map(|Expected { message, counter, count, form }| {
            let reply = Reply::parse(preset, message)?;
            if (reply.counter, reply.c0.count) != (*counter, *count) {
                return Err(Error::Unexpected("the reply").into());
            }
            Ok((&message[..], *form))
        });
        replies.collect()
    }
}

use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;

use bytemuck::cast_slice;
use wgpu::{BufferUsages, BufferView};

use crate::batch::{Batch, MAX_COEFFICIENTS, Message};
use crate::buffer::{Buffer, STORAGE};
use crate::device::{Gpu, Verdict};
use crate::error::{Error, Result, in_range};
use crate::records::Job;
use crate::ring::Ring;
use crate::setup::bind_group;
use crate::shader::TILE;

/// The buffers that one caller's batches reuse. The queue keeps batches in order, so only the
/// buffer that is read back has to be a batch's own. Callers do not share a workspace, so that
/// decrypted values never lie where ciphertexts are read from.
pub struct Workspace {
    job: Buffer,
    items: Buffer,
    input: Buffer,
    work: Buffer,
    output: Buffer,
    idle_readbacks: Rc<RefCell<Vec<Buffer>>>,
}

/// What a batch runs through.
pub struct Program<'a> {
    pub ring: &'a Ring,
    pub kernels: &'a [&'static str],
    pub operands: Option<&'a Buffer>,
    pub seeds: Option<&'a Job>,
}

impl Workspace {
    pub fn new(gpu: &Gpu) -> Self {
        let storage = || Buffer::new(gpu, STORAGE, 4);
        Self {
            job: Buffer::new(gpu, BufferUsages::UNIFORM, size_of::<Job>()),
            items: storage(),
            input: storage(),
            work: storage(),
            output: storage(),
            idle_readbacks: Rc::default(),
        }
    }

    /// Starts a batch whose messages come back.
    pub fn submit(&mut self, program: &Program, batch: Batch) -> Result<Pending> {
        let gpu = program.ring.gpu();
        let coefficients = batch.items.len() * program.ring.variant().degree();
        in_range((1..=MAX_COEFFICIENTS).contains(&coefficients), "the batch's size")?;
        let size = batch.output_size;
        let (readback, verdict) = gpu.checked(|| {
            let idle = self.idle_readbacks.borrow_mut().pop();
            let mut readback = idle.unwrap_or_else(|| Buffer::new(gpu, BufferUsages::MAP_READ, 4));
            readback.reserve(size);
            self.run(program, &batch, &readback);
            readback
        });
        let home = self.idle_readbacks.clone();
        Ok(Pending { gpu: gpu.clone(), verdict, readback, size, messages: batch.messages, home })
    }

    /// Starts a batch, and copies its output to `destination`.
    pub fn run(&mut self, program: &Program, batch: &Batch, destination: &Buffer) {
        let Program { ring, kernels, operands, seeds } = *program;
        let (gpu, variant) = (ring.gpu(), ring.variant());
        self.items.reserve(size_of_val(&batch.items[..]));
        // Unpacking reads a word past a value's last.
        self.input.reserve(batch.input_size + 4);
        self.work.reserve(batch.items.len() * variant.polynomial_bytes());
        self.output.reserve(batch.output_size);
        if let Some(seeds) = seeds {
            self.job.write(0, seeds.as_flattened());
        }
        self.items.write(0, cast_slice(&batch.items));
        for &(offset, bytes) in &batch.inputs {
            self.input.write(offset, bytes);
        }

        let Self { job, items, input, work, output, .. } = &*self;
        let [primes, twiddles] = ring.tables();
        // A binding cannot be left empty.
        let operands = operands.unwrap_or(twiddles);
        let buffers = [job, items, input, primes, twiddles, operands, work, output];
        let bindings = bind_group(gpu.device(), gpu.layout(), buffers.map(|buffer| &**buffer));

        let mut encoder = gpu.device().create_command_encoder(&Default::default());
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_bind_group(0, &bindings, &[]);
        for kernel in kernels {
            pass.set_pipeline(&gpu.pipeline(variant, kernel));
            pass.dispatch_workgroups((variant.degree() / TILE) as u32, batch.items.len() as u32, 1);
        }
        drop(pass);
        encoder.copy_buffer_to_buffer(output, 0, destination, 0, batch.output_size as u64);
        gpu.queue().submit([encoder.finish()]);
    }
}

/// A batch that the GPU is working on.
#[must_use]
pub struct Pending {
    gpu: Gpu,
    verdict: Verdict,
    readback: Buffer,
    size: usize,
    messages: Vec<Message>,
    home: Rc<RefCell<Vec<Buffer>>>,
}

impl Pending {
    /// Waits for the batch, and has `join` make each message from its header, the output
    /// and the body's place there. In Wasm the output need then never enter the module's memory.
    /// Outside Wasm, this blocks the thread.
    pub async fn read_with<T>(
        self,
        mut join: impl FnMut(&[u8], &BufferView, Range<usize>) -> T,
    ) -> Result<Vec<T>> {
        let Self { gpu, verdict, readback, size, messages, home } = self;
        let (sender, mapped) = futures_channel::oneshot::channel();
        readback.map_async(wgpu::MapMode::Read, ..size as u64, |result| drop(sender.send(result)));
        if cfg!(not(target_family = "wasm")) {
            gpu.device().poll(wgpu::PollType::wait_indefinitely()).map_err(Error::device)?;
        }
        let mapped = mapped.await.map_err(Error::device)?;
        let read = verdict.await.and_then(|()| {
            mapped.as_ref().map_err(Error::device)?;
            let output = readback.get_mapped_range(..size as u64).map_err(Error::device)?;
            let joined = messages.into_iter().map(|each| join(&each.header, &output, each.body));
            Ok(joined.collect())
        });
        if mapped.is_ok() {
            readback.unmap();
            home.borrow_mut().push(readback);
        }
        read
    }

    /// Waits for the batch, and gives its messages.
    pub async fn read(self) -> Result<Vec<Vec<u8>>> {
        self.read_with(|header, output, body| [header, &output[body]].concat()).await
    }
}

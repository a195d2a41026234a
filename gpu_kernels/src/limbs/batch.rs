//! Runs a script for several jobs at once.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use bytemuck::cast_slice;
use wgpu::{Buffer, BufferUsages};

use super::device::{Device, Loaded, buffer, storage};
use super::script::{Dispatch, Kernel, Slot};
use crate::error::{Error, Result, in_range};

/// The GPU starts on each of these while the next is recorded, and none lasts long enough for a
/// driver to take it for a hang.
const DISPATCHES_AT_ONCE: usize = 128;

/// Limbs to put in a run of slots.
pub enum Input<'a> {
    /// From the host.
    Words(&'a [u64]),
    /// From an earlier job.
    Kept(&'a Buffer),
}

/// Limbs from a run of slots.
pub enum Output {
    /// On the host.
    Words(Vec<u64>),
    /// Still on the device.
    Kept(Buffer),
}

/// One job of a batch.
pub struct Job<'a> {
    /// Each with its slots.
    pub inputs: Vec<(Range<Slot>, Input<'a>)>,
    /// The slots of each output.
    pub outputs: &'a [Range<Slot>],
    /// Whether the outputs stay on the device.
    pub keep: bool,
}

/// A batch that the GPU is working on.
#[must_use]
pub struct Running {
    outputs: Vec<Vec<Buffer>>,
    /// Set once the work is done. A failure to map shows when the output is read.
    done: Arc<OnceLock<()>>,
}

impl Device {
    /// Starts a batch of no more jobs than the script's capacity.
    pub fn submit(&self, script: &Loaded, keys: &[Buffer], jobs: &[Job]) -> Result<Running> {
        in_range((1..=script.capacity).contains(&jobs.len()), "the batch's size")?;
        let mut work = self.work.lock().expect("unpoisoned");
        if work.size() < script.job_bytes * jobs.len() as u64 {
            *work = storage(&self.device, script.job_bytes * jobs.len() as u64);
        }
        let limb_bytes = (self.degree * size_of::<u64>()) as u64;
        let bytes_of = |job: usize, slots: &Range<Slot>| {
            let start = job as u64 * script.job_bytes + u64::from(slots.start) * limb_bytes;
            (start, slots.len() as u64 * limb_bytes)
        };

        let mut encoder = self.encoder();
        for (at, job) in jobs.iter().enumerate() {
            for (slots, input) in &job.inputs {
                let (start, size) = bytes_of(at, slots);
                match input {
                    Input::Words(words) => self.queue.write_buffer(&work, start, cast_slice(words)),
                    Input::Kept(kept) => encoder.copy_buffer_to_buffer(kept, 0, &work, start, size),
                }
            }
        }
        let mut bindings = HashMap::new();
        for dispatches in script.dispatches.chunks(DISPATCHES_AT_ONCE) {
            let mut pass = encoder.begin_compute_pass(&Default::default());
            // A dispatch that reads no key leaves the last one bound.
            let mut bound = None;
            for &Dispatch { kernel, ref records, key, page } in dispatches {
                let key = key.or(bound.map(|(key, _)| key)).unwrap_or(0);
                if bound.replace((key, page)) != Some((key, page)) {
                    let bind = || self.bind(script, page, &keys[key], &work);
                    pass.set_bind_group(0, &*bindings.entry((key, page)).or_insert_with(bind), &[]);
                }
                pass.set_pipeline(&self.pipelines[kernel as usize]);
                pass.set_immediates(0, cast_slice(&[records.start, (script.job_bytes / 8) as u32]));
                let parts = self.degree / Kernel::ALL[kernel as usize].1;
                pass.dispatch_workgroups(parts as u32, records.len() as u32, jobs.len() as u32);
            }
            drop(pass);
            self.queue.submit([std::mem::replace(&mut encoder, self.encoder()).finish()]);
        }

        let mut output = |at: usize, slots: &Range<Slot>| {
            let (start, size) = bytes_of(at, slots);
            let usage = if jobs[at].keep { BufferUsages::COPY_SRC } else { BufferUsages::MAP_READ };
            let output = buffer(&self.device, usage, size);
            encoder.copy_buffer_to_buffer(&work, start, &output, 0, size);
            if !jobs[at].keep {
                encoder.map_buffer_on_submit(&output, wgpu::MapMode::Read, .., drop);
            }
            output
        };
        let outputs = (jobs.iter().enumerate())
            .map(|(at, job)| job.outputs.iter().map(|slots| output(at, slots)).collect())
            .collect();
        self.queue.submit([encoder.finish()]);
        let done = Arc::new(OnceLock::new());
        let signal = done.clone();
        self.queue.on_submitted_work_done(move || signal.set(()).expect("it is called once"));
        Ok(Running { outputs, done })
    }

    /// Whether a batch has ended. It does not wait.
    pub fn is_done(&self, running: &Running) -> Result<bool> {
        self.device.poll(wgpu::PollType::Poll).map_err(Error::device)?;
        Ok(running.done.get().is_some())
    }

    fn encoder(&self) -> wgpu::CommandEncoder {
        self.device.create_command_encoder(&Default::default())
    }

    fn bind(&self, script: &Loaded, page: usize, key: &Buffer, work: &Buffer) -> wgpu::BindGroup {
        let [primes, twiddles] = &self.tables;
        let buffers = [&script.records, primes, twiddles, &script.pages[page], key, work];
        crate::setup::bind_group(&self.device, &self.layout, buffers)
    }
}

impl Running {
    /// Each job's outputs, once [`Device::is_done`] says so.
    pub fn outputs(self) -> Result<Vec<Vec<Output>>> {
        let output = |buffer: Buffer| {
            if !buffer.usage().contains(BufferUsages::MAP_READ) {
                return Ok(Output::Kept(buffer));
            }
            let bytes = buffer.get_mapped_range(..).map_err(Error::device)?;
            Ok(Output::Words(cast_slice(&bytes).into()))
        };
        self.outputs.into_iter().map(|job| job.into_iter().map(output).collect()).collect()
    }
}

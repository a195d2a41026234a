//! The GPU, with the kernels and tables of one ring.

use bytemuck::{NoUninit, cast_slice};
use wgpu::{Buffer, BufferUsages, Features};

use super::script::{Dispatch, Kernel, Script};
use super::{MAX_SOURCES, Prime};
use crate::error::{Error, Result};

const FEATURES: Features = Features::SHADER_INT64.union(Features::IMMEDIATES);
/// So that a word's byte offset fits a signed 32-bit index.
const MOST_BOUND_BYTES: u64 = (1 << 31) - 8;
const BINDINGS: usize = 6;

const SOURCE: &str = concat!(
    include_str!("../../shaders/limbs/bindings.wgsl"),
    include_str!("../../shaders/limbs/modulus.wgsl"),
    include_str!("../../shaders/limbs/transform.wgsl"),
    include_str!("../../shaders/limbs/sum.wgsl"),
    include_str!("../../shaders/limbs/convert.wgsl"),
);

/// An adapter that can run the kernels.
pub struct Adapter(wgpu::Adapter);

impl Adapter {
    /// The fastest one.
    pub async fn find() -> Result<Self> {
        let adapter = crate::setup::fastest_adapter().await?;
        adapter.features().contains(FEATURES).then_some(Self(adapter)).ok_or(Error::NoAdapter)
    }

    /// As its driver gives it.
    pub fn name(&self) -> String {
        self.0.get_info().name
    }

    /// `software`, `integrated` or `card`.
    pub fn kind(&self) -> &'static str {
        match self.0.get_info().device_type {
            wgpu::DeviceType::Cpu => "software",
            wgpu::DeviceType::IntegratedGpu => "integrated",
            _ => "card",
        }
    }
}

/// An error that the device reports is a panic, since no later result could be trusted.
pub struct Device {
    pub(super) device: wgpu::Device,
    pub(super) queue: wgpu::Queue,
    pub(super) degree: usize,
    pub(super) layout: wgpu::BindGroupLayout,
    pub(super) pipelines: [wgpu::ComputePipeline; Kernel::ALL.len()],
    /// The primes, and their twiddles.
    pub(super) tables: [Buffer; 2],
    /// Every batch's working memory. The queue keeps them in turn.
    pub(super) work: std::sync::Mutex<Buffer>,
}

/// A script on the device.
pub struct Loaded {
    pub(super) records: Buffer,
    pub(super) pages: Vec<Buffer>,
    pub(super) dispatches: Vec<Dispatch>,
    pub(super) job_bytes: u64,
    /// The most jobs in a batch.
    pub capacity: usize,
}

impl Device {
    /// `twiddles` has, for each prime, every ψ^rev(i) beside ⌊ψ^rev(i)·2^64/prime⌋.
    pub async fn open(adapter: &Adapter, primes: &[Prime], twiddles: &[[u64; 2]]) -> Result<Self> {
        let degree = twiddles.len() / primes.len();
        let descriptor = wgpu::DeviceDescriptor {
            required_features: FEATURES,
            required_limits: adapter.0.limits(),
            ..Default::default()
        };
        let (device, queue) = adapter.0.request_device(&descriptor).await.map_err(Error::device)?;
        let layout = crate::setup::bind_group_layout::<BINDINGS>(&device, |binding| {
            wgpu::BufferBindingType::Storage { read_only: binding < BINDINGS - 1 }
        });
        let log = degree.ilog2();
        let source =
            format!("const LOG_DEGREE = {log}u;\nconst MAX_SOURCES = {MAX_SOURCES}u;\n{SOURCE}");
        let module = crate::setup::module(&device, source);
        let pipelines =
            Kernel::ALL.map(|(name, _)| crate::setup::pipeline(&device, &layout, 8, &module, name));
        let tables = [upload(&device, &queue, primes), upload(&device, &queue, twiddles)];
        let work = storage(&device, 8).into();
        Ok(Self { device, queue, degree, layout, pipelines, tables, work })
    }

    /// A key's limbs, end to end.
    pub fn key(&self, words: &[u64]) -> Result<Buffer> {
        self.share_of_binding(size_of_val(words), "a key")?;
        Ok(upload(&self.device, &self.queue, words))
    }

    /// For a script whose slots are all below `slots`.
    pub fn load(&self, script: Script, slots: usize) -> Result<Loaded> {
        let job_bytes = slots.max(1) * self.degree * size_of::<u64>();
        Ok(Loaded {
            capacity: self.share_of_binding(job_bytes, "a program's working memory")?,
            job_bytes: job_bytes as u64,
            records: upload(&self.device, &self.queue, &script.records),
            pages: script
                .pages
                .iter()
                .map(|page| upload(&self.device, &self.queue, page))
                .collect(),
            dispatches: script.dispatches,
        })
    }

    /// How many times these bytes fit in one binding.
    fn share_of_binding(&self, bytes: usize, what: &str) -> Result<usize> {
        let limits = self.device.limits();
        let most = limits.max_storage_buffer_binding_size.min(limits.max_buffer_size);
        match most.min(MOST_BOUND_BYTES) as usize / bytes.max(1) {
            0 => Err(Error::device(format!("{what} would pass its limit of {most} bytes"))),
            times => Ok(times),
        }
    }
}

pub(super) fn storage(device: &wgpu::Device, size: u64) -> Buffer {
    buffer(device, BufferUsages::STORAGE | BufferUsages::COPY_SRC, size)
}

pub(super) fn buffer(device: &wgpu::Device, usage: BufferUsages, size: u64) -> Buffer {
    let usage = usage | BufferUsages::COPY_DST;
    device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size,
        usage,
        mapped_at_creation: false,
    })
}

fn upload(device: &wgpu::Device, queue: &wgpu::Queue, items: &[impl NoUninit]) -> Buffer {
    // A binding cannot be empty.
    let buffer = storage(device, size_of_val(items).max(32) as u64);
    queue.write_buffer(&buffer, 0, cast_slice(items));
    queue.submit([]);
    buffer
}

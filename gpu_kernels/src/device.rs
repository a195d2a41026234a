use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use wgpu::{BufferBindingType, ComputePipeline, ErrorFilter, ShaderModule};

use crate::error::{Error, Result};
use crate::setup::{bind_group_layout, fastest_adapter, module, pipeline};
use crate::shader::Variant;

/// A device with no more than baseline WebGPU. Clones share it, and the last to go destroys it.
#[derive(Clone)]
pub struct Gpu(Rc<Shared>);

struct Shared {
    adapter: wgpu::AdapterInfo,
    device: wgpu::Device,
    queue: wgpu::Queue,
    layout: wgpu::BindGroupLayout,
    modules: Cache<Variant, ShaderModule>,
    pipelines: Cache<(Variant, &'static str), ComputePipeline>,
}

type Cache<Key, Value> = RefCell<Vec<(Key, Value)>>;

impl Gpu {
    /// Opens the fastest adapter. In Wasm, `navigator.gpu` is read before this returns.
    pub fn open() -> impl Future<Output = Result<Self>> {
        let adapter = fastest_adapter();
        async move {
            let adapter = adapter.await?;
            let (device, queue) =
                adapter.request_device(&Default::default()).await.map_err(Error::device)?;
            // Only wiping runs outside `checked`, and it fails only if the memory is gone.
            device.on_uncaptured_error(Arc::new(|_| {}));
            Ok(Self(Rc::new(Shared {
                adapter: adapter.get_info(),
                // The bindings of `shaders/shared/bindings.wgsl`.
                layout: bind_group_layout::<8>(&device, |binding| match binding {
                    0 => BufferBindingType::Uniform,
                    _ => BufferBindingType::Storage { read_only: binding < 6 },
                }),
                device,
                queue,
                modules: Cache::default(),
                pipelines: Cache::default(),
            })))
        }
    }

    /// The adapter's name.
    pub fn name(&self) -> &str {
        &self.0.adapter.name
    }

    /// Ends the device now, as if it were lost.
    pub fn destroy(&self) {
        self.0.device.destroy();
    }

    pub(crate) fn device(&self) -> &wgpu::Device {
        &self.0.device
    }

    pub(crate) fn queue(&self) -> &wgpu::Queue {
        &self.0.queue
    }

    pub(crate) fn layout(&self) -> &wgpu::BindGroupLayout {
        &self.0.layout
    }

    /// Runs `calls`, and gives the device's verdict on them. WebGPU skips work that it refuses, and
    /// a skipped step could leave a mask at zero, so no result may be used before that verdict.
    pub(crate) fn checked<T>(&self, calls: impl FnOnce() -> T) -> (T, Verdict) {
        let scopes = [ErrorFilter::Validation, ErrorFilter::OutOfMemory, ErrorFilter::Internal]
            .map(|filter| self.device().push_error_scope(filter));
        let result = calls();
        let errors: Vec<_> = scopes.into_iter().rev().map(|scope| scope.pop()).collect();
        let verdict = async {
            for error in errors {
                if let Some(error) = error.await {
                    return Err(Error::device(error));
                }
            }
            Ok(())
        };
        (result, Box::pin(verdict))
    }

    /// The kernel with this entry point, compiled on first use.
    pub(crate) fn pipeline(&self, variant: Variant, kernel: &'static str) -> ComputePipeline {
        let Shared { device, layout, modules, pipelines, .. } = &*self.0;
        cached(pipelines, (variant, kernel), || {
            let module = cached(modules, variant, || module(device, variant.source()));
            pipeline(device, layout, 0, &module, kernel)
        })
    }
}

pub(crate) type Verdict = std::pin::Pin<Box<dyn Future<Output = Result<()>>>>;

impl Drop for Shared {
    fn drop(&mut self) {
        // A browser would keep the device until its garbage collector ran.
        self.device.destroy();
    }
}

fn cached<Key: PartialEq, Value: Clone>(
    cache: &Cache<Key, Value>,
    key: Key,
    make: impl FnOnce() -> Value,
) -> Value {
    let mut entries = cache.borrow_mut();
    let at = entries.iter().position(|(known, _)| *known == key).unwrap_or_else(|| {
        entries.push((key, make()));
        entries.len() - 1
    });
    entries[at].1.clone()
}

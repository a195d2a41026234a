//! The calls that open an adapter and make kernels of WGSL.

use wgpu::{BindGroupLayout, BufferBindingType, ComputePipeline, Device, ShaderModule};

use crate::error::{Error, Result};

/// In Wasm, `navigator.gpu` is read before this returns.
pub fn fastest_adapter() -> impl Future<Output = Result<wgpu::Adapter>> {
    let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
    descriptor.flags = wgpu::InstanceFlags::empty();
    let instance = wgpu::Instance::new(descriptor);
    async move {
        let options = wgpu::RequestAdapterOptions {
            power_preference: wgpu::PowerPreference::HighPerformance,
            ..Default::default()
        };
        instance.request_adapter(&options).await.or(Err(Error::NoAdapter))
    }
}

pub fn module(device: &Device, source: String) -> ShaderModule {
    let source = wgpu::ShaderSource::Wgsl(source.into());
    device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source })
}

pub fn pipeline(
    device: &Device,
    layout: &BindGroupLayout,
    immediate_size: u32,
    module: &ShaderModule,
    kernel: &str,
) -> ComputePipeline {
    let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
        label: None,
        bind_group_layouts: &[Some(layout)],
        immediate_size,
    });
    device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: Some(kernel),
        layout: Some(&layout),
        module,
        entry_point: Some(kernel),
        // Every kernel fills its workgroup memory before reading it.
        compilation_options: wgpu::PipelineCompilationOptions {
            zero_initialize_workgroup_memory: false,
            ..Default::default()
        },
        cache: None,
    })
}

pub fn bind_group_layout<const N: usize>(
    device: &Device,
    kind: impl Fn(usize) -> BufferBindingType,
) -> BindGroupLayout {
    let entries: [_; N] = std::array::from_fn(|binding| wgpu::BindGroupLayoutEntry {
        binding: binding as u32,
        visibility: wgpu::ShaderStages::COMPUTE,
        ty: wgpu::BindingType::Buffer {
            ty: kind(binding),
            has_dynamic_offset: false,
            min_binding_size: None,
        },
        count: None,
    });
    device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
        label: None,
        entries: &entries,
    })
}

pub fn bind_group<const N: usize>(
    device: &Device,
    layout: &BindGroupLayout,
    buffers: [&wgpu::Buffer; N],
) -> wgpu::BindGroup {
    let entries: [_; N] = std::array::from_fn(|binding| wgpu::BindGroupEntry {
        binding: binding as u32,
        resource: buffers[binding].as_entire_binding(),
    });
    device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
}

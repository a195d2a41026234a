use wgpu::BufferUsages;

use crate::device::Gpu;

pub const STORAGE: BufferUsages = BufferUsages::STORAGE.union(BufferUsages::COPY_SRC);

/// GPU memory that is wiped when dropped. Nearly all of it holds pixels, pads or keys at some time.
pub struct Buffer {
    gpu: Gpu,
    inner: wgpu::Buffer,
}

impl Buffer {
    pub fn new(gpu: &Gpu, usage: BufferUsages, size: usize) -> Self {
        let inner = gpu.device().create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: size as u64,
            usage: usage | BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        Self { gpu: gpu.clone(), inner }
    }

    /// Makes room for `size` bytes, losing the contents if it must grow.
    pub fn reserve(&mut self, size: usize) {
        if self.inner.size() < size as u64 {
            *self = Self::new(&self.gpu, self.inner.usage(), size.next_power_of_two());
        }
    }

    /// Queues a write at a whole word's offset. Zeros pad its last word.
    pub fn write(&self, offset: usize, bytes: &[u8]) {
        let (whole, rest) = bytes.split_at(bytes.len() / 4 * 4);
        self.gpu.queue().write_buffer(&self.inner, offset as u64, whole);
        if !rest.is_empty() {
            let mut last = [0; 4];
            last[..rest.len()].copy_from_slice(rest);
            self.gpu.queue().write_buffer(&self.inner, (offset + whole.len()) as u64, &last);
        }
    }
}

impl std::ops::Deref for Buffer {
    type Target = wgpu::Buffer;

    fn deref(&self) -> &wgpu::Buffer {
        &self.inner
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        let mut encoder = self.gpu.device().create_command_encoder(&Default::default());
        encoder.clear_buffer(&self.inner, 0, None);
        self.gpu.queue().submit([encoder.finish()]);
        self.inner.destroy();
    }
}

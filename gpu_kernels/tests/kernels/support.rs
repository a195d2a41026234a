use std::fmt::Debug;
use std::io::Write;

use fastrand::Rng;
use veilcast_core::random::Seed;
use veilcast_kernels::{Error, Gpu};

/// Runs a test on the machine's adapter. With none it says that it skipped, or fails if
/// `VEILCAST_REQUIRE_GPU` is set.
pub fn on_gpu(test: impl AsyncFnOnce(&Gpu, &mut Rng)) {
    match pollster::block_on(Gpu::open()) {
        Err(Error::NoAdapter) if std::env::var_os("VEILCAST_REQUIRE_GPU").is_none() => {
            let name = std::thread::current().name().unwrap_or_default().to_owned();
            // The test harness would hide what `eprintln!` wrote.
            let notice = format!("SKIPPED {name}: there is no Vulkan adapter\n");
            std::io::stderr().write_all(notice.as_bytes()).unwrap();
        }
        gpu => pollster::block_on(test(&gpu.unwrap(), &mut Rng::with_seed(4))),
    }
}

pub fn seed(rng: &mut Rng) -> Seed {
    std::array::from_fn(|_| rng.u8(..))
}

/// Compares every word of every result, and reports the first difference.
#[track_caller]
pub fn assert_same<T: PartialEq + Debug>(what: &str, gpu: &[Vec<T>], core: &[Vec<T>]) {
    assert_eq!(gpu.len(), core.len(), "{what}: the number of results");
    for (result, (gpu, core)) in gpu.iter().zip(core).enumerate() {
        if let Some(at) = (0..gpu.len().max(core.len())).find(|&at| gpu.get(at) != core.get(at)) {
            let (gpu, core) = (gpu.get(at), core.get(at));
            panic!("{what}: result {result} differs at {at}: GPU {gpu:x?}, core {core:x?}");
        }
    }
}

/// Counts that end on either side of a word, a run, a tile and a plane.
pub fn edge_counts(degree: usize) -> [usize; 8] {
    [degree, 1, 31, 33, 2049, degree / 2, degree / 2 + 1, degree - 1]
}

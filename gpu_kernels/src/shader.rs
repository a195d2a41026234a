//! The kernels' source. WGSL has no generics, so a file of word operations goes before the rest.

/// What a shader module is compiled for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Variant {
    pub log_degree: u32,
    pub wide: bool,
}

/// The coefficients that one workgroup handles.
pub const TILE: usize = 2048;

const KERNELS: &str = concat!(
    include_str!("../shaders/shared/bindings.wgsl"),
    include_str!("../shaders/shared/modulus.wgsl"),
    include_str!("../shaders/shared/tile.wgsl"),
    include_str!("../shaders/shared/ntt.wgsl"),
    include_str!("../shaders/shared/random.wgsl"),
    include_str!("../shaders/shared/packing.wgsl"),
    include_str!("../shaders/transform.wgsl"),
    include_str!("../shaders/encrypt.wgsl"),
    include_str!("../shaders/decrypt.wgsl"),
    include_str!("../shaders/keys.wgsl"),
);

impl Variant {
    pub fn degree(self) -> usize {
        1 << self.log_degree
    }

    pub fn word_bits(self) -> u32 {
        if self.wide { 64 } else { 32 }
    }

    pub fn polynomial_bytes(self) -> usize {
        self.degree() * self.word_bits() as usize / 8
    }

    pub fn source(self) -> String {
        let word = if self.wide {
            include_str!("../shaders/word/wide.wgsl")
        } else {
            include_str!("../shaders/word/narrow.wgsl")
        };
        format!("const LOG_DEGREE = {}u;\nconst TILE = {TILE}u;\n{word}{KERNELS}", self.log_degree)
    }
}

/// For each evaluation of p(X^element), the evaluation of p(X) that it equals. Every aligned block
/// of a power of two comes from one such block.
pub fn automorphism(degree: usize, element: u32) -> impl Iterator<Item = usize> {
    let shift = u32::BITS - degree.ilog2();
    let reverse = move |index: u32| index.reverse_bits() >> shift;
    (0..degree as u32)
        .map(move |index| reverse((2 * reverse(index) + 1).wrapping_mul(element) / 2) as usize)
}

/// A polynomial's coefficients in natural order, each below 2q.
pub struct Coefficients<'a, W>(pub &'a mut [W]);

/// A polynomial's values at the odd powers of the root, in bit-reversed order, each below 4q.
pub struct Evaluations<'a, W>(pub &'a mut [W]);

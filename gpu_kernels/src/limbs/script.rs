//! Dispatches, and the records of four words that tell each workgroup what to do.

use std::ops::Range;

/// A limb's place in a job's working memory.
pub type Slot = u32;

#[derive(Clone, Copy)]
pub(super) enum Kernel {
    ForwardColumns,
    ForwardRows,
    InverseRows,
    InverseColumns,
    Sum,
    Convert,
}

impl Kernel {
    /// Each one's entry point, and the entries of a limb that one of its workgroups covers.
    pub(super) const ALL: [(&str, usize); 6] = [
        ("forward_columns", 2048),
        ("forward_rows", 2048),
        ("inverse_rows", 2048),
        ("inverse_columns", 2048),
        ("sum", 1024),
        ("convert", 256),
    ];
}

pub(super) struct Dispatch {
    pub kernel: Kernel,
    pub records: Range<u32>,
    pub key: Option<usize>,
}

/// An NTT, which may be in place.
#[allow(missing_docs)]
pub struct Transform {
    pub out: Slot,
    pub prime: u32,
    pub arg: Slot,
}

/// A sum of products, and then the automorphism X → X^`element`.
#[allow(missing_docs)]
pub struct Sum {
    pub out: Slot,
    pub prime: u32,
    pub element: u32,
    /// A missing limb counts as ones.
    pub terms: Vec<(Option<Slot>, Factor)>,
}

/// What a limb is multiplied by.
#[derive(Clone, Copy)]
pub enum Factor {
    /// Another limb.
    Limb(Slot),
    /// This limb of the dispatch's key.
    Key(u32),
    /// From [`Script::constant`].
    #[allow(missing_docs)]
    Constant { start: u32, run_bits: u32 },
}

/// A source has one number, its scale. A target has a weight for each source, and the carry's.
#[allow(missing_docs)]
pub struct Share<'a> {
    pub slot: Slot,
    pub prime: u32,
    pub numbers: &'a [u64],
}

/// A base conversion.
#[allow(missing_docs)]
pub struct Conversion<'a> {
    pub sources: Vec<Share<'a>>,
    pub targets: Vec<Share<'a>>,
}

/// The work of one job. The items of one call run at once, so none may write what another uses.
pub struct Script {
    degree: usize,
    pub(super) records: Vec<[u32; 4]>,
    pub(super) constants: Vec<u64>,
    pub(super) dispatches: Vec<Dispatch>,
}

impl Script {
    /// An empty script, for limbs of this length.
    pub fn new(degree: usize) -> Self {
        Self { degree, records: Vec::new(), constants: Vec::new(), dispatches: Vec::new() }
    }

    /// A limb whose entries come in equal runs, from one word for each.
    pub fn constant(&mut self, words: &[u64]) -> Factor {
        Factor::Constant {
            start: self.numbers(words),
            run_bits: (self.degree / words.len()).ilog2(),
        }
    }

    /// From coefficients to evaluations.
    pub fn forward(&mut self, items: &[Transform]) {
        self.transform([Kernel::ForwardColumns, Kernel::ForwardRows], items);
    }

    /// From evaluations to N times the coefficients.
    pub fn inverse(&mut self, items: &[Transform]) {
        self.transform([Kernel::InverseRows, Kernel::InverseColumns], items);
    }

    /// Sums, which can all read one key.
    pub fn sum(&mut self, key: Option<usize>, items: &[Sum]) {
        let degree = self.degree as u32;
        let heads: Vec<_> = (items.iter())
            .map(|Sum { out, prime, element, terms }| {
                let terms = self.append(terms.iter().map(|&(limb, factor)| {
                    let limb = limb.unwrap_or(u32::MAX);
                    match factor {
                        Factor::Limb(slot) => [limb, 0, slot, 0],
                        Factor::Key(index) => [limb, 1, index * degree, 0],
                        Factor::Constant { start, run_bits } => [limb, 2, start, run_bits],
                    }
                }));
                [*out, element << 8 | prime, terms.start, terms.end]
            })
            .collect();
        let records = self.append(heads);
        self.dispatches.push(Dispatch { kernel: Kernel::Sum, records, key });
    }

    /// Base conversions.
    pub fn convert(&mut self, items: &[Conversion]) {
        let heads: Vec<_> = (items.iter())
            .map(|Conversion { sources, targets }| {
                let shares: Vec<_> = (sources.iter().chain(targets))
                    .map(|share| [share.slot, share.prime, self.numbers(share.numbers), 0])
                    .collect();
                [self.append(shares).start, sources.len() as u32, targets.len() as u32, 0]
            })
            .collect();
        let records = self.append(heads);
        self.dispatches.push(Dispatch { kernel: Kernel::Convert, records, key: None });
    }

    fn transform(&mut self, passes: [Kernel; 2], items: &[Transform]) {
        let records = self.append(items.iter().map(|item| [item.out, item.prime, item.arg, 0]));
        let pass = |kernel| Dispatch { kernel, records: records.clone(), key: None };
        self.dispatches.extend(passes.map(pass));
    }

    fn append(&mut self, records: impl IntoIterator<Item = [u32; 4]>) -> Range<u32> {
        let start = self.records.len() as u32;
        self.records.extend(records);
        start..self.records.len() as u32
    }

    fn numbers(&mut self, words: &[u64]) -> u32 {
        self.constants.extend(words);
        (self.constants.len() - words.len()) as u32
    }
}

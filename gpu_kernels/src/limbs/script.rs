//! Dispatches, and the records of four words that tell each workgroup what to do.

use std::collections::HashMap;
use std::ops::Range;

use super::MAX_TERMS;

/// The most that every Vulkan device can bind at once.
const PAGE_WORDS: usize = (128 << 20) / size_of::<u64>();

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
    /// The page of constants that it reads.
    pub page: usize,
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
pub struct Sum<'a> {
    pub out: Slot,
    pub prime: u32,
    pub element: u32,
    /// A missing limb counts as ones.
    pub terms: Vec<(Option<Slot>, Factor<'a>)>,
}

/// What a limb is multiplied by.
#[derive(Clone, Copy)]
pub enum Factor<'a> {
    /// Another limb.
    Limb(Slot),
    /// This limb of the dispatch's key.
    Key(u32),
    /// A limb whose entries come in equal runs, with one word for each.
    Constant(&'a [u64]),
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
pub struct Script<'a> {
    degree: usize,
    pub(super) records: Vec<[u32; 4]>,
    pub(super) pages: Vec<Vec<u64>>,
    pub(super) dispatches: Vec<Dispatch>,
    /// Where each constant starts in the last page.
    starts: HashMap<&'a [u64], u32>,
}

impl<'a> Script<'a> {
    /// An empty script, for limbs of this length.
    pub fn new(degree: usize) -> Self {
        let (records, dispatches, starts) = Default::default();
        Self { degree, records, pages: vec![Vec::new()], dispatches, starts }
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
    pub fn sum(&mut self, key: Option<usize>, items: &[Sum<'a>]) {
        let degree = self.degree;
        self.paged(Kernel::Sum, key, items, |script, Sum { out, prime, element, terms }| {
            let terms: Vec<_> = (terms.iter())
                .map(|&(limb, factor)| {
                    let limb = limb.unwrap_or(u32::MAX);
                    match factor {
                        Factor::Limb(slot) => [limb, 0, slot, 0],
                        Factor::Key(index) => [limb, 1, index * degree as u32, 0],
                        Factor::Constant(words) => {
                            [limb, 2, script.constant(words), (degree / words.len()).ilog2()]
                        }
                    }
                })
                .collect();
            let terms = script.append(terms);
            [*out, element << 8 | prime, terms.start, terms.end]
        });
    }

    /// Base conversions.
    pub fn convert(&mut self, items: &[Conversion<'a>]) {
        self.paged(Kernel::Convert, None, items, |script, Conversion { sources, targets }| {
            let shares: Vec<_> = (sources.iter().chain(targets))
                .map(|share| [share.slot, share.prime, script.constant(share.numbers), 0])
                .collect();
            [script.append(shares).start, sources.len() as u32, targets.len() as u32, 0]
        });
    }

    fn transform(&mut self, passes: [Kernel; 2], items: &[Transform]) {
        let records = self.append(items.iter().map(|item| [item.out, item.prime, item.arg, 0]));
        passes.into_iter().for_each(|kernel| self.dispatch(kernel, None, records.clone()));
    }

    /// One dispatch, or more if its constants run into a new page.
    fn paged<T>(
        &mut self,
        kernel: Kernel,
        key: Option<usize>,
        items: &[T],
        head: impl Fn(&mut Self, &T) -> [u32; 4],
    ) {
        let mut heads = Vec::new();
        for item in items {
            if self.page().len() + MAX_TERMS * self.degree > PAGE_WORDS {
                let records = self.append(heads.drain(..));
                self.dispatch(kernel, key, records);
                self.pages.push(Vec::new());
                self.starts.clear();
            }
            heads.push(head(self, item));
        }
        let records = self.append(heads);
        self.dispatch(kernel, key, records);
    }

    fn dispatch(&mut self, kernel: Kernel, key: Option<usize>, records: Range<u32>) {
        if !records.is_empty() {
            self.dispatches.push(Dispatch { kernel, records, key, page: self.pages.len() - 1 });
        }
    }

    fn append(&mut self, records: impl IntoIterator<Item = [u32; 4]>) -> Range<u32> {
        let start = self.records.len() as u32;
        self.records.extend(records);
        start..self.records.len() as u32
    }

    fn constant(&mut self, words: &'a [u64]) -> u32 {
        let end = self.page().len() as u32;
        let start = *self.starts.entry(words).or_insert(end);
        if start == end {
            self.page().extend(words);
        }
        start
    }

    fn page(&mut self) -> &mut Vec<u64> {
        self.pages.last_mut().expect("there is always one")
    }
}

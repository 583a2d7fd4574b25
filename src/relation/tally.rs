//! What is counted: the relation describes each row's neighbourhood, and a tally adds them up.

use crate::error::Result;
use crate::run::Run;

/// The least that a tally must know about a neighbourhood.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Need {
    /// Only whether it holds another class. Neighbourhoods that do not may go unreported.
    Witness,
    Counts,
    Classes,
    /// The distance to the nearest row of another class, up to the limit.
    Nearest,
    /// The sum over neighbours of one minus their distance.
    Closeness,
}

impl Need {
    /// Whether a sweep along one feature can serve it, where cells may have widths of their own or not.
    pub fn is_swept(self, wide: bool) -> bool {
        matches!(self, Self::Witness | Self::Counts) || self == Self::Classes && !wide
    }
}

/// One row's neighbourhood.
#[derive(Debug, Clone, Copy)]
pub struct Hood<'a> {
    pub row: u32,
    pub class: u32,
    /// Neighbours of the row's own class, and of any. For a witness, only `same < total` is true to life.
    pub same: u32,
    pub total: u32,
    /// The classes present and their counts, where needed.
    pub classes: &'a [(u32, u32)],
    /// The nearest distance or the closeness, where needed.
    pub amount: f64,
}

impl Hood<'_> {
    #[inline(always)]
    pub fn counts(row: u32, class: u32, same: u32, total: u32) -> Self {
        Self { row, class, same, total, classes: &[], amount: 0.0 }
    }

    #[inline(always)]
    pub fn amount(row: u32, class: u32, amount: f64) -> Self {
        Self { amount, ..Self::counts(row, class, 0, 0) }
    }
}

pub type Sum = [f64; 2];

pub fn add_sums(sums: &mut [Sum], more: &[Sum]) {
    sums.iter_mut().zip(more).for_each(|(sum, more)| *sum = [sum[0] + more[0], sum[1] + more[1]]);
}

pub trait Tally: Sync {
    fn need(&self) -> Need;
    /// How many sums one subset takes.
    fn slots(&self) -> usize;
    fn add(&self, sums: &mut [Sum], hood: Hood);
}

/// Two tallies from one pass; the second needs only counts.
impl<A: Tally, B: Tally> Tally for (&A, &B) {
    fn need(&self) -> Need {
        if self.0.need() == Need::Classes { Need::Classes } else { Need::Counts }
    }

    fn slots(&self) -> usize {
        self.0.slots() + self.1.slots()
    }

    #[inline(always)]
    fn add(&self, sums: &mut [Sum], hood: Hood) {
        let (first, second) = sums.split_at_mut(self.0.slots());
        self.0.add(first, hood);
        self.1.add(second, hood);
    }
}

/// A tally's sums for each of several candidates.
#[derive(Debug, Clone)]
pub struct Totals {
    slots: usize,
    sums: Vec<Sum>,
}

impl Totals {
    pub fn new(candidates: usize, slots: usize) -> Self {
        Self { slots, sums: vec![[0.0; 2]; candidates * slots] }
    }

    pub fn concat(slots: usize, parts: impl IntoIterator<Item = Self>) -> Self {
        Self { slots, sums: parts.into_iter().flat_map(|part| part.sums).collect() }
    }

    /// The sums of one of two joined tallies, for the given candidates.
    pub fn select(&self, candidates: impl IntoIterator<Item = usize>, slots: std::ops::Range<usize>) -> Self {
        let sums = candidates.into_iter().flat_map(|candidate| &self.of(candidate)[slots.clone()]);
        Self { slots: slots.len(), sums: sums.copied().collect() }
    }

    pub fn of(&self, candidate: usize) -> &[Sum] {
        &self.sums[candidate * self.slots..][..self.slots]
    }

    #[inline(always)]
    pub fn of_mut(&mut self, candidate: usize) -> &mut [Sum] {
        &mut self.sums[candidate * self.slots..][..self.slots]
    }

    /// Runs `task` on parts of `items` in parallel and adds what they tally.
    /// The parts do not depend on the number of threads, so neither does the rounding.
    pub fn add_parts<I: Sync>(
        &mut self,
        run: &Run,
        items: &[I],
        least_per_part: usize,
        task: impl Fn(&[I], &mut Self) -> Result<()> + Sync,
    ) -> Result<()> {
        let most_parts = ((1 << 22) / self.sums.len().max(1)).clamp(1, 256);
        let parts = run.map(items.chunks(items.len().div_ceil(most_parts).max(least_per_part)), |items| {
            let mut part = Self { slots: self.slots, sums: vec![[0.0; 2]; self.sums.len()] };
            task(items, &mut part).map(|()| part)
        })?;
        for part in parts {
            add_sums(&mut self.sums, &part.sums);
        }
        Ok(())
    }
}

/// Candidates are scored in windows of this many adjacent features, one bit each.
pub const WINDOW: usize = 64;

/// Ascending `candidates`, window by window.
pub fn windows(candidates: &[usize]) -> impl Iterator<Item = &[usize]> {
    candidates.chunk_by(|a, b| a / WINDOW == b / WINDOW)
}

/// One centre's neighbours counted by bucket and candidate. A bucket is a class, or else 0 for the
/// centre's own class and 1 for the others.
pub struct Counter {
    by_class: bool,
    counts: Vec<[u32; WINDOW]>,
    /// Where in `counts` each bucket in use is, and the reverse.
    places: Vec<u32>,
    buckets: Vec<u32>,
    present: Vec<(u32, u32)>,
}

impl Counter {
    const UNUSED: u32 = u32::MAX;

    pub fn new(need: Need, classes: usize) -> Self {
        let by_class = need == Need::Classes;
        let places = vec![Self::UNUSED; if by_class { classes } else { 2 }];
        Self { by_class, counts: Vec::new(), places, buckets: Vec::new(), present: Vec::new() }
    }

    /// The counts to which a neighbour of `class` belongs, for a centre of class `own`.
    #[inline(always)]
    pub fn counts(&mut self, own: u32, class: u32) -> &mut [u32; WINDOW] {
        let bucket = if self.by_class { class } else { u32::from(class != own) };
        let place = &mut self.places[bucket as usize];
        if *place == Self::UNUSED {
            *place = self.buckets.len() as u32;
            self.buckets.push(bucket);
            self.counts.push([0; WINDOW]);
        }
        &mut self.counts[*place as usize]
    }

    /// Tallies the counts in each of `lanes` as one candidate's, and starts afresh.
    #[inline(always)]
    pub fn flush(&mut self, row: u32, class: u32, lanes: &[usize], tally: &impl Tally, totals: &mut Totals) {
        self.counts(class, class);
        let own = self.places[if self.by_class { class as usize } else { 0 }] as usize;
        for (candidate, &lane) in lanes.iter().enumerate() {
            let total = self.counts.iter().map(|counts| counts[lane]).sum();
            if self.by_class {
                let counts =
                    self.buckets.iter().zip(&self.counts).map(|(&class, counts)| (class, counts[lane]));
                self.present.clear();
                self.present.extend(counts.filter(|&(_, count)| count > 0));
            }
            let hood = Hood::counts(row, class, self.counts[own][lane], total);
            tally.add(totals.of_mut(candidate), Hood { classes: &self.present, ..hood });
        }
        self.buckets.drain(..).for_each(|bucket| self.places[bucket as usize] = Self::UNUSED);
        self.counts.clear();
    }
}

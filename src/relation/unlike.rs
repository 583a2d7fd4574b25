//! How differently two features relate the rows: the pairs that are neighbours under exactly one.

use std::ops::Range;

use super::centres::Centres;
use super::difference::{Norm, Space};
use super::frontier::Frontier;
use super::tally::{Need, Tally};
use crate::error::Result;
use crate::run::Run;
use crate::table::{columns_per_task, sorted};

/// The unlikeness to `pivot` of each of `candidates`, which ascend, in ordered pairs.
/// `sizes` sums the sizes of neighbourhoods.
pub fn unlikeness(space: Space, pivot: usize, candidates: &[usize], sizes: &impl Tally) -> Result<Vec<f64>> {
    let rows = space.table.all_rows();
    if candidates.iter().chain([&pivot]).any(|&feature| space.table.traits[feature].wide) {
        // Neighbours on intervals are no range of ranks, so their pairs are counted.
        let mut none = Frontier::new(Space { norm: Norm::Largest, ..space }, rows, Need::Counts, false);
        let mut one = none.with(&[pivot])?;
        let under_pivot = one.totals(Centres::default(), sizes)?.of(0)[0][0];
        let alone = none.totals_with(candidates, Centres::default(), sizes, None)?;
        let both = one.totals_with(candidates, Centres::default(), sizes, None)?;
        return Ok((0..candidates.len())
            .map(|at| under_pivot + alone.of(at)[0][0] - 2.0 * both.of(at)[0][0])
            .collect());
    }
    let pivot = Ranks::new(&space, pivot, &rows);
    let parts = space.run.map(candidates.chunks(columns_per_task(rows.len())), |candidates| {
        let unlikeness = |&candidate: &usize| {
            let ranks = Ranks::new(&space, candidate, &rows);
            Ok((pivot.pairs() + ranks.pairs() - 2 * pivot.pairs_with(space.run, &ranks)?) as f64)
        };
        candidates.iter().map(unlikeness).collect::<Result<Vec<_>>>()
    })?;
    Ok(parts.concat())
}

/// One feature's relation as ranges of ranks among its distinct values.
struct Ranks {
    /// The rows with a value, ascending, and those without.
    known: Vec<u32>,
    missing: Vec<u32>,
    /// By row: its rank, and the ranks in its reach. A gap ranks after every value and reaches all.
    rank: Vec<u32>,
    reach: Vec<Range<u32>>,
    /// How many rows rank below each value, and lastly below a gap.
    below: Vec<u32>,
}

impl Ranks {
    fn new(space: &Space, feature: usize, rows: &[u32]) -> Self {
        let column = space.table.column(feature, rows);
        let reach = if space.reach() >= column.traits.cap { f64::INFINITY } else { space.reach() };
        let cells = sorted(&column.values, |row| (row as u32, 0));
        let equals: Vec<_> = cells.chunk_by(|a, b| a.value == b.value).collect();
        let levels = equals.len() as u32;
        let mut ranks = Self {
            known: cells.iter().map(|cell| cell.row).collect(),
            missing: rows.iter().copied().filter(|&row| column.values[row as usize].is_nan()).collect(),
            rank: vec![levels; rows.len()],
            reach: vec![0..levels; rows.len()],
            below: vec![0],
        };
        let (mut low, mut high) = (0, 0);
        for (rank, equal) in equals.iter().enumerate() {
            high +=
                equals[high..].iter().take_while(|other| other[0].value - equal[0].value <= reach).count();
            low += equals[low..].iter().take_while(|other| equal[0].value - other[0].value > reach).count();
            for cell in *equal {
                (ranks.rank[cell.row as usize], ranks.reach[cell.row as usize]) =
                    (rank as u32, low as u32..high as u32);
            }
            ranks.below.push(ranks.below[rank] + equal.len() as u32);
        }
        ranks
    }

    /// Where in `known` a row's neighbours are.
    fn window(&self, row: u32) -> Range<usize> {
        let reach = &self.reach[row as usize];
        self.below[reach.start as usize] as usize..self.below[reach.end as usize] as usize
    }

    fn neighbours(&self, row: u32) -> u64 {
        (self.window(row).len() + self.missing.len()) as u64
    }

    fn pairs(&self) -> u64 {
        (0..self.rank.len() as u32).map(|row| self.neighbours(row)).sum()
    }

    /// The pairs that are neighbours under both: a window slides along this feature, and a
    /// Fenwick tree counts its rows by their rank on the other.
    fn pairs_with(&self, run: &Run, other: &Self) -> Result<u64> {
        let gap = other.below.len() as u32 - 1;
        let mut inside = Fenwick(vec![0; gap as usize + 2]);
        self.missing.iter().for_each(|&row| inside.add(other.rank[row as usize], 1));
        let mut pairs: u64 = self.missing.iter().map(|&row| other.neighbours(row)).sum();
        let mut window = 0..0;
        for &row in &self.known {
            run.check()?;
            let next = self.window(row);
            self.known[window.end..next.end].iter().for_each(|&row| inside.add(other.rank[row as usize], 1));
            self.known[window.start..next.start]
                .iter()
                .for_each(|&row| inside.add(other.rank[row as usize], -1));
            window = next;
            let reach = &other.reach[row as usize];
            let gaps = if other.missing.is_empty() { 0 } else { inside.below(gap + 1) - inside.below(gap) };
            pairs += (inside.below(reach.end) - inside.below(reach.start) + gaps) as u64;
        }
        Ok(pairs)
    }
}

struct Fenwick(Vec<i32>);

impl Fenwick {
    fn add(&mut self, rank: u32, change: i32) {
        let mut at = rank as usize + 1;
        while at < self.0.len() {
            self.0[at] += change;
            at += at & at.wrapping_neg();
        }
    }

    fn below(&self, rank: u32) -> i32 {
        let (mut at, mut count) = (rank as usize, 0);
        while at > 0 {
            count += self.0[at];
            at &= at - 1;
        }
        count
    }
}

//! Scoring candidates by walking from each centre to its neighbours. Rows are the vector lanes.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use fearless_simd::prelude::*;

use super::band::{Band, Rounding};
use super::difference::{Rule, Space, vectorised};
use super::index::{Hit, Index, Walk, Wanted};
use super::tally::{Counter, Hood, Need, Tally, Totals};
use super::tiles::{LEAF, Lanes, Point, Tiles, bits, lanes_of, low_bits};
use crate::error::Result;

/// An index on the chosen features, with one window of candidates laid out in its order.
pub struct Scan<'a> {
    pub space: Space<'a>,
    pub index: &'a Index,
    pub chosen: &'a [usize],
    pub candidates: Arc<Tiles>,
    pub rounding: Rounding,
    pub band: Band,
    /// Empty, or for each row the candidates known to leave it a witness, to which a scan adds.
    pub witnessed: &'a [AtomicU64],
}

impl<'a> Scan<'a> {
    pub fn new(
        space: Space<'a>,
        index: &'a Index,
        chosen: &'a [usize],
        candidates: &[usize],
    ) -> Result<Self> {
        Ok(Self::of_tiles(space, index, chosen, Tiles::new(&space, &index.rows, candidates)?.into()))
    }

    pub fn of_tiles(space: Space<'a>, index: &'a Index, chosen: &'a [usize], candidates: Arc<Tiles>) -> Self {
        let rounding = Rounding::new(&space, chosen, &candidates.features);
        Self {
            space,
            index,
            chosen,
            candidates,
            band: rounding.band(space.limit()),
            rounding,
            witnessed: &[],
        }
    }

    /// Adds the neighbourhoods of the rows at `positions` to `totals`.
    pub fn tally(&self, positions: &[u32], tally: &impl Tally, totals: &mut Totals) -> Result<()> {
        totals.add_parts(self.space.run, positions, 64, |positions, totals| match tally.need() {
            Need::Witness => {
                vectorised!(self.space, |simd, rule| self.witness(simd, rule, positions, tally, totals))
            }
            Need::Nearest => self.nearest(positions, tally, totals),
            _ => vectorised!(self.space, |simd, rule| self.count(simd, rule, positions, tally, totals)),
        })
    }

    /// The distances to a leaf's rows once the candidate in `slot` is added.
    #[inline(always)]
    pub fn with_candidate<S: Simd>(
        &self,
        simd: S,
        rule: Rule,
        hit: &Hit<S>,
        slot: usize,
        own: Point,
    ) -> Lanes<S> {
        hit.distances.extend(simd, rule, self.candidates.cells(simd, rule, hit.leaf, slot), own)
    }

    /// The lanes of `hit` that are neighbours of `row` on the chosen features, when the candidate is blank.
    #[inline(always)]
    pub fn neighbours<S: Simd>(&self, row: u32, hit: &Hit<S>) -> u32 {
        let sure = hit.distances.within(self.band.sure) & hit.lanes;
        let doubtful = hit.distances.within(self.band.maybe) & hit.lanes & !sure;
        if doubtful == 0 { sure } else { sure | self.confirm(row, hit.leaf, doubtful, 0) }
    }

    /// Those of a leaf's `lanes` that `f64` finds to be neighbours of `row` with the candidate in `slot`.
    #[cold]
    pub fn confirm(&self, row: u32, leaf: usize, lanes: u32, slot: usize) -> u32 {
        let (rows, candidate) = (&self.index.rows[leaf * LEAF..], self.candidates.features[slot]);
        let near =
            bits(lanes).filter(|&lane| self.space.are_neighbours(row, rows[lane], self.chosen, candidate));
        near.fold(0, |mask, lane| mask | 1 << lane)
    }

    /// Leaves a centre as soon as every candidate keeps a row of another class in its reach.
    #[inline(always)]
    fn witness<S: Simd>(
        &self,
        simd: S,
        rule: Rule,
        positions: &[u32],
        tally: &impl Tally,
        totals: &mut Totals,
    ) -> Result<()> {
        let (mut walk, mut own) = (Walk::new(self.index), Vec::new());
        let (all, Band { sure, maybe }) = (low_bits(self.candidates.count()), self.band);
        for &position in positions {
            self.space.run.check()?;
            let row = self.index.rows[position as usize];
            let (class, known) = (self.space.table.class(row), self.witnessed.get(row as usize));
            let mut open = all & !known.map_or(0, |known| known.load(Relaxed));
            if open != 0 {
                self.candidates.read_row(rule, position as usize, &mut own);
                walk.start(simd, rule, position as usize, Wanted::OtherThan(class), maybe);
            }
            while open != 0
                && let Some(hit) = walk.next(simd, rule)
            {
                let hit = Hit { distances: hit.distances.only(simd, hit.lanes), ..hit };
                let mut doubtful = 0;
                for slot in bits(open) {
                    let distances = self.with_candidate(simd, rule, &hit, slot, own[slot]);
                    let least = distances.0[0].min(distances.0[1]);
                    open &= !(u64::from(least.simd_le(sure).any_true()) << slot);
                    doubtful |= u64::from(least.simd_le(maybe).any_true()) << slot;
                }
                // Apart from the loop above, whose vectors a call would push out of their registers.
                for slot in bits(doubtful & open) {
                    open &= !(u64::from(self.confirm(row, hit.leaf, hit.lanes, slot) != 0) << slot);
                }
            }
            known.inspect(|known| known.store(all & !open, Relaxed));
            for slot in bits(all & !open) {
                tally.add(totals.of_mut(slot), Hood::counts(row, class, 1, 2));
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn count<S: Simd>(
        &self,
        simd: S,
        rule: Rule,
        positions: &[u32],
        tally: &impl Tally,
        totals: &mut Totals,
    ) -> Result<()> {
        let (mut walk, mut own) = (Walk::new(self.index), Vec::new());
        let mut counter = Counter::new(tally.need(), self.space.table.classes.count());
        let slots: Vec<usize> = (0..self.candidates.count()).collect();
        let mut kept = vec![0u32; slots.len()];
        for &position in positions {
            self.space.run.check()?;
            let row = self.index.rows[position as usize];
            let class = self.space.table.class(row);
            self.candidates.read_row(rule, position as usize, &mut own);
            walk.start(simd, rule, position as usize, Wanted::All, self.band.maybe);
            while let Some(hit) = walk.next(simd, rule) {
                let mut doubtful = 0;
                for (slot, (kept, &own)) in kept.iter_mut().zip(&own).enumerate() {
                    let distances = self.with_candidate(simd, rule, &hit, slot, own);
                    *kept = distances.within(self.band.sure) & hit.lanes;
                    doubtful |= u64::from(distances.within(self.band.maybe) & hit.lanes != *kept) << slot;
                }
                for slot in bits(doubtful) {
                    kept[slot] |= self.confirm(row, hit.leaf, hit.lanes & !kept[slot], slot);
                }
                let (classes, mut left) = (&self.index.classes[hit.leaf], hit.lanes);
                while left != 0 {
                    let next = classes[left.trailing_zeros() as usize];
                    let bucket = match tally.need() == Need::Classes || next == class {
                        true => lanes_of(simd, classes, next),
                        false => !lanes_of(simd, classes, class),
                    };
                    for (count, kept) in counter.counts(class, next).iter_mut().zip(&kept) {
                        *count += (kept & bucket).count_ones();
                    }
                    left &= !bucket;
                }
            }
            counter.flush(row, class, &slots, tally, totals);
        }
        Ok(())
    }
}

//! Counting where most rows are centres with many neighbours: leaf against leaf, each pair once.

use std::sync::Mutex;

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, mask32x16, u32x16};

use super::difference::{Rule, vectorised};
use super::index::Walk;
use super::scan::Scan;
use super::tally::{Hood, Tally, Totals};
use super::tiles::{LEAF, Lanes, Tile, bits, lanes_of};
use crate::error::Result;

/// A neighbour adds `ANY` to a lane's count, and `SAME` as well if it shares the lane's class.
const ANY: u32 = 1;
const SAME: u32 = 1 << 16;

/// One leaf's neighbours under one candidate.
#[derive(Clone, Copy, Default)]
#[repr(C, align(64))]
struct Counts {
    total: [u32; LEAF],
    same: [u32; LEAF],
}

/// One centre of the near leaf, as seen from the far leaf's lanes.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
struct Line {
    distances: Tile,
    weights: [u32; LEAF],
    lane: usize,
    same: u32,
}

impl Scan<'_> {
    /// Adds the counts of the rows at `positions`, which ascend, to `totals`.
    pub fn tally_dense(&self, positions: &[u32], tally: &impl Tally, totals: &mut Totals) -> Result<()> {
        let Some(&last) = positions.last() else { return Ok(()) };
        let (run, leaves) = (self.space.run, last as usize / LEAF + 1);
        let counts: Vec<_> =
            (0..leaves).map(|_| Mutex::new(vec![Counts::default(); self.candidates.count()])).collect();
        run.map(0..leaves, |near| {
            vectorised!(self.space, |simd, rule| self.count_from(simd, rule, near, &counts))
        })?;
        let counts: Vec<_> =
            counts.into_iter().map(|leaf| leaf.into_inner().expect("no task panicked")).collect();
        totals.add_parts(run, positions, 512, |positions, totals| {
            for &position in positions {
                let (row, lane) = (self.index.rows[position as usize], position as usize % LEAF);
                let class = self.space.table.class(row);
                for (slot, counts) in counts[position as usize / LEAF].iter().enumerate() {
                    tally.add(
                        totals.of_mut(slot),
                        Hood::counts(row, class, counts.same[lane], counts.total[lane]),
                    );
                }
            }
            Ok(())
        })
    }

    /// Counts the pairs between leaf `near` and every leaf from it on.
    #[inline(always)]
    fn count_from<S: Simd>(
        &self,
        simd: S,
        rule: Rule,
        near: usize,
        counts: &[Mutex<Vec<Counts>>],
    ) -> Result<()> {
        let (index, maybe) = (self.index, self.band.maybe);
        let mut reached_by = vec![0u32; index.classes.len() - near];
        let mut centres = vec![Vec::new(); LEAF];
        let mut walk = Walk::new(index);
        walk.skip_leaves_before(near);
        for lane in bits(index.filled(near)) {
            index.tiles.read_row(rule, near * LEAF + lane, &mut centres[lane]);
            walk.start(simd, rule, near * LEAF + lane, super::index::Wanted::All, maybe);
            while let Some(far) = walk.next_leaf(simd, rule) {
                reached_by[far - near] |= 1 << lane;
            }
        }
        // Total in the low half, same class in the high half.
        let mut ours = vec![[0u64; LEAF]; self.candidates.count()];
        let mut theirs = vec![[0u32; LEAF]; self.candidates.count()];
        let mut lines = [Line { distances: Tile::ZERO, weights: [0; LEAF], lane: 0, same: 0 }; LEAF];
        for (far, &lanes) in (near..).zip(&reached_by).filter(|(_, lanes)| **lanes != 0) {
            self.space.run.check()?;
            let mut used = 0;
            for lane in bits(lanes) {
                let distances = index.tiles.distances(simd, rule, far, &centres[lane], maybe);
                let distances = distances.only(simd, index.filled(far));
                let line = &mut lines[used];
                distances.store(&mut line.distances);
                (line.lane, line.same) =
                    (lane, lanes_of(simd, &index.classes[far], index.classes[near][lane]));
                for half in 0..2 {
                    let same = mask32x16::from_bitmask(simd, u64::from(line.same >> (16 * half) & 0xffff));
                    let weights = same.select(u32x16::splat(simd, ANY + SAME), u32x16::splat(simd, ANY));
                    weights.store_slice(&mut line.weights[16 * half..][..16]);
                }
                used += usize::from(distances.within(maybe) != 0);
            }
            if used == 0 {
                continue;
            }
            for (slot, (ours, theirs)) in ours.iter_mut().zip(&mut theirs).enumerate() {
                self.count_tile(simd, rule, [near, far, slot], &lines[..used], ours, theirs);
            }
            if far != near && far < counts.len() {
                for (counts, theirs) in counts[far].lock().expect("no task panicked").iter_mut().zip(&theirs)
                {
                    for lane in 0..LEAF {
                        counts.total[lane] += theirs[lane] % SAME;
                        counts.same[lane] += theirs[lane] / SAME;
                    }
                }
            }
        }
        for (counts, ours) in counts[near].lock().expect("no task panicked").iter_mut().zip(&ours) {
            for lane in 0..LEAF {
                counts.total[lane] += ours[lane] as u32;
                counts.same[lane] += (ours[lane] >> 32) as u32;
            }
        }
        Ok(())
    }

    /// Adds one candidate's pairs between two leaves to `ours`, and writes them to `theirs`.
    #[inline(always)]
    fn count_tile<S: Simd>(
        &self,
        simd: S,
        rule: Rule,
        [near, far, slot]: [usize; 3],
        lines: &[Line],
        ours: &mut [u64; LEAF],
        theirs: &mut [u32; LEAF],
    ) {
        let (cells, maybe) = (self.candidates.cells(simd, rule, far, slot), self.band.maybe);
        let centres = self.candidates.points(rule, near, slot);
        let packed = |lanes: u32, same: u32| {
            u64::from(lanes.count_ones()) | u64::from((lanes & same).count_ones()) << 32
        };
        let mut sums = [u32x16::splat(simd, 0); 2];
        let mut farthest = [f32x16::splat(simd, 0.0); 2];
        for line in lines {
            let distances =
                Lanes::load(simd, &line.distances).extend(simd, rule, cells, centres.at(line.lane));
            let mut lanes = 0;
            for half in 0..2 {
                let kept = distances.0[half].simd_le(maybe);
                let weights = u32x16::from_slice(simd, &line.weights[16 * half..][..16]);
                sums[half] = kept.select(sums[half] + weights, sums[half]);
                farthest[half] = kept.select(farthest[half].max(distances.0[half]), farthest[half]);
                lanes |= (kept.to_bitmask() as u32) << (16 * half);
            }
            ours[line.lane % LEAF] += packed(lanes, line.same);
        }
        sums[0].store_slice(&mut theirs[..16]);
        sums[1].store_slice(&mut theirs[16..]);
        if farthest[0].max(farthest[1]).simd_gt(self.band.sure).any_true() {
            // Some pair was counted on trust: take back those that `f64` rejects.
            for line in lines {
                let distances =
                    Lanes::load(simd, &line.distances).extend(simd, rule, cells, centres.at(line.lane));
                let doubtful = distances.within(maybe) & !distances.within(self.band.sure);
                if doubtful != 0 {
                    let wrong = doubtful
                        & !self.confirm(self.index.rows[near * LEAF + line.lane], far, doubtful, slot);
                    ours[line.lane] -= packed(wrong, line.same);
                    bits(wrong).for_each(|lane| theirs[lane] -= line.weights[lane]);
                }
            }
        }
    }
}

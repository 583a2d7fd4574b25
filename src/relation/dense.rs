//! Counting where most rows are centres with many neighbours: leaf against leaf, each pair once.

use std::sync::Mutex;

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, mask32x16, u32x16};

use super::difference::{Rule, vectorised};
use super::index::{Walk, Wanted};
use super::scan::Scan;
use super::tally::{Hood, Tally, Totals};
use super::tiles::{LEAF, Lanes, Tile, bits, lanes_of, low_bits};
use crate::error::Result;

/// A neighbour adds `ANY` to a lane's count, and `SAME` as well if it shares the lane's class.
const ANY: u32 = 1;
const SAME: u32 = 1 << 16;

/// A packed count takes this many leaves' neighbours before its low half could overflow.
const MOST_PACKED: usize = SAME as usize / LEAF - 1;
/// Threads count apart, which saves passing cache lines around, while that takes no more than this.
const MOST_SHARD_BYTES: usize = 32 << 20;

#[derive(Clone, Copy, Default)]
#[repr(C, align(64))]
struct Packed([u32; LEAF]);

/// What a leaf's rows have gained from earlier leaves, for each candidate.
#[derive(Default)]
struct Gains {
    packed: Vec<Packed>,
    added: usize,
    /// Empty until `packed` first fills up.
    spilled: Vec<[u64; LEAF]>,
}

/// All neighbours in the low half, and those of the same class in the high half.
#[inline(always)]
fn widen(packed: u32) -> u64 {
    u64::from(packed % SAME) | u64::from(packed / SAME) << 32
}

/// The neighbours in `lanes`, as [`widen`] gives them.
#[inline(always)]
fn packed(lanes: u32, same: u32) -> u64 {
    u64::from(lanes.count_ones()) | u64::from((lanes & same).count_ones()) << 32
}

impl Gains {
    #[inline(always)]
    fn add(&mut self, more: &[Packed]) {
        self.packed.resize(more.len(), Packed::default());
        for (packed, more) in self.packed.iter_mut().zip(more) {
            for lane in 0..LEAF {
                packed.0[lane] += more.0[lane];
            }
        }
        self.added += 1;
        if self.added == MOST_PACKED {
            let mut spilled = vec![[0; LEAF]; more.len()];
            self.add_to(&mut spilled);
            *self = Self { spilled, ..Self::default() };
        }
    }

    fn add_to(&self, counts: &mut [[u64; LEAF]]) {
        for (counts, packed) in counts.iter_mut().zip(&self.packed) {
            counts.iter_mut().zip(packed.0).for_each(|(count, packed)| *count += widen(packed));
        }
        counts
            .as_flattened_mut()
            .iter_mut()
            .zip(self.spilled.as_flattened())
            .for_each(|(count, more)| *count += more);
    }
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
        let shards = (MOST_SHARD_BYTES / (leaves * self.candidates.count() * size_of::<Packed>()))
            .clamp(1, run.threads());
        let gains: Vec<Mutex<Gains>> = (0..shards * leaves).map(|_| Mutex::default()).collect();
        let ranges = self.candidates.ranges(&self.space);
        let own = run.map(0..leaves, |near| {
            let gains = &gains[rayon::current_thread_index().unwrap_or(0) % shards * leaves..][..leaves];
            vectorised!(self.space, |simd, rule| self.count_from(simd, rule, near, &ranges, gains))
        })?;
        let by_leaf: Vec<&[u32]> = positions.chunk_by(|a, b| a / LEAF as u32 == b / LEAF as u32).collect();
        totals.add_parts(run, &by_leaf, 8, |by_leaf, totals| {
            for positions in by_leaf {
                let leaf = positions[0] as usize / LEAF;
                let mut counts = own[leaf].clone();
                gains[leaf..]
                    .iter()
                    .step_by(leaves)
                    .for_each(|gains| gains.lock().expect("no task panicked").add_to(&mut counts));
                for &position in *positions {
                    let (row, lane) = (self.index.rows[position as usize], position as usize % LEAF);
                    let class = self.space.table.class(row);
                    for (slot, counts) in counts.iter().enumerate() {
                        tally.add(
                            totals.of_mut(slot),
                            Hood::counts(row, class, (counts[lane] >> 32) as u32, counts[lane] as u32),
                        );
                    }
                }
            }
            Ok(())
        })
    }

    /// Counts the pairs between leaf `near` and every leaf from it on. Gives its own rows' counts,
    /// packed as by [`widen`], and adds the later leaves' to `gains`.
    #[inline(always)]
    fn count_from<S: Simd>(
        &self,
        simd: S,
        rule: Rule,
        near: usize,
        ranges: &[[f32; 2]],
        gains: &[Mutex<Gains>],
    ) -> Result<Vec<[u64; LEAF]>> {
        let (index, maybe) = (self.index, self.band.maybe);
        let mut reached_by = vec![0u32; index.classes.len() - near];
        let mut centres = vec![Vec::new(); LEAF];
        let mut walk = Walk::new(index);
        walk.skip_leaves_before(near);
        for lane in bits(index.filled(near)) {
            index.tiles.read_row(rule, near * LEAF + lane, &mut centres[lane]);
            walk.start(simd, rule, near * LEAF + lane, Wanted::All, maybe);
            while let Some(far) = walk.next_leaf(simd, rule) {
                reached_by[far - near] |= 1 << lane;
            }
        }
        let mut ours = vec![[0u64; LEAF]; self.candidates.count()];
        let mut theirs = vec![Packed::default(); self.candidates.count()];
        let mut lines = [Line { distances: Tile::ZERO, weights: [0; LEAF], lane: 0, same: 0 }; LEAF];
        for (far, &lanes) in (near..).zip(&reached_by).filter(|(_, lanes)| **lanes != 0) {
            self.space.run.check()?;
            let (mut used, mut farthest) = (0, f32x16::splat(simd, 0.0));
            for lane in bits(lanes) {
                let distances = index.tiles.distances(simd, rule, far, &centres[lane], maybe);
                let distances = distances.only(simd, index.filled(far));
                let line = &mut lines[used];
                distances.store(&mut line.distances);
                line.lane = lane;
                used += usize::from(distances.within(maybe) != 0);
                farthest = farthest.max(distances.0[0].max(distances.0[1]));
            }
            if used == 0 {
                continue;
            }
            for line in &mut lines[..used] {
                line.same = lanes_of(simd, &index.classes[far], index.classes[near][line.lane]);
                for half in 0..2 {
                    let same = mask32x16::from_bitmask(simd, u64::from(line.same >> (16 * half) & 0xffff));
                    let weights = same.select(u32x16::splat(simd, ANY + SAME), u32x16::splat(simd, ANY));
                    weights.store_slice(&mut line.weights[16 * half..][..16]);
                }
            }
            let (lines, count) = (&lines[..used], self.candidates.count());
            // Where a candidate varies little, as skewed columns do, it keeps every pair.
            let mut whole = 0u64;
            if farthest.simd_le(self.band.sure).all_true() {
                let farthest = farthest.reduce_max();
                for (slot, (a, b)) in
                    ranges[near * count..][..count].iter().zip(&ranges[far * count..]).enumerate()
                {
                    let gap = f64::from((a[1] - b[0]).max(b[1] - a[0]));
                    let bound = rule.norm.add(farthest.into(), gap) * (1.0 + f64::from(f32::EPSILON));
                    whole |= u64::from(bound <= f64::from(self.band.sure)) << slot;
                }
            }
            if whole != 0 {
                let (mut our_all, mut their_all) = ([0; LEAF], Packed::default());
                for line in lines {
                    our_all[line.lane] = packed(u32::MAX, line.same);
                    (0..LEAF).for_each(|lane| their_all.0[lane] += line.weights[lane]);
                }
                for slot in bits(whole) {
                    (0..LEAF).for_each(|lane| ours[slot][lane] += our_all[lane]);
                    theirs[slot] = their_all;
                }
            }
            for slot in bits(low_bits(count) & !whole) {
                let (ours, theirs) = (&mut ours[slot], &mut theirs[slot].0);
                match self.band.sure < self.band.maybe {
                    true => self.count_tile::<S, true>(simd, rule, [near, far, slot], lines, ours, theirs),
                    false => self.count_tile::<S, false>(simd, rule, [near, far, slot], lines, ours, theirs),
                }
            }
            if let Some(gains) = gains.get(far).filter(|_| far != near) {
                gains.lock().expect("no task panicked").add(&theirs);
            }
        }
        Ok(ours)
    }

    /// Adds one candidate's pairs between two leaves to `ours`, and writes them to `theirs`.
    #[inline(always)]
    fn count_tile<S: Simd, const IN_DOUBT: bool>(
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
        if IN_DOUBT && farthest[0].max(farthest[1]).simd_gt(self.band.sure).any_true() {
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gains_outgrow_sixteen_bits() {
        let (mut gains, mut counts) = (Gains::default(), [[0; LEAF]]);
        (0..5000).for_each(|_| gains.add(&[Packed([32 * ANY + 31 * SAME; LEAF])]));
        gains.add_to(&mut counts);
        assert_eq!(counts[0][3], 160_000 | 155_000 << 32);
    }
}

//! Counting where most rows are centres with many neighbours: leaf against leaf, each pair once.
//!
//! A pair's *excess* is its distance less the furthest that a neighbour can seem to be. The upper half of
//! that `f32` shows both whether the pair counts and whether it is in doubt, for 32 pairs to a vector.

use std::sync::Mutex;

use fearless_simd::prelude::*;
use fearless_simd::{i16x32, mask16x32, u16x32, u32x16};

use super::block::Block;
use super::difference::{Norm, Rule, vectorised};
use super::gains::{ANY, Counts, Gains, Recent, SAME};
use super::index::Index;
use super::scan::Scan;
use super::tally::{Hood, Tally, Totals};
use super::tiles::{Cells, LEAF, Lanes, Point, Tile, bits, lanes_of, widest_gap};
use crate::error::Result;

/// Threads count apart, which saves passing cache lines around, while that takes no more than this.
const MOST_SHARD_BYTES: usize = 32 << 20;

/// The live lines of a block, and which of their pairs share a class.
#[derive(Default)]
#[repr(C, align(64))]
struct Pairing {
    weights: [[u16; LEAF]; LEAF],
    /// The far lanes of each centre's class.
    same: [u32; LEAF],
    /// What the far rows count if every pair is kept.
    all: [u16; LEAF],
    live: u32,
    /// The same lanes as a list, which is quicker to go through for each candidate.
    lanes: [u8; LEAF],
}

impl Pairing {
    #[inline(always)]
    fn update<S: Simd>(&mut self, simd: S, index: &Index, block: &Block) {
        let (ours, theirs) = (&index.classes[block.near], &index.classes[block.far]);
        let mut all = u16x32::splat(simd, 0);
        for (line, lane) in bits(block.live).enumerate() {
            let same = lanes_of(simd, theirs, ours[lane]);
            let weights = mask16x32::from_bitmask(simd, same.into())
                .select(u16x32::splat(simd, ANY + SAME), u16x32::splat(simd, ANY));
            weights.store_array(&mut self.weights[lane]);
            (self.lanes[line % LEAF], self.same[lane]) = (lane as u8, same);
            all += weights;
        }
        all.store_array(&mut self.all);
        self.live = block.live;
    }

    #[inline(always)]
    fn lanes(&self) -> impl Iterator<Item = usize> {
        self.lanes[..self.live.count_ones() as usize].iter().map(|&lane| usize::from(lane) % LEAF)
    }

    /// Each centre's counts, given the far lanes that it has `kept`.
    #[inline(always)]
    fn near_counts<S: Simd>(&self, simd: S, kept: &[u32; LEAF]) -> u16x32<S> {
        let mut halves = [u32x16::splat(simd, 0); 2];
        for (half, counts) in halves.iter_mut().enumerate() {
            let kept = u32x16::from_slice(simd, &kept[16 * half..][..16]);
            let same = kept & u32x16::from_slice(simd, &self.same[16 * half..][..16]);
            *counts = kept.count_ones() | same.count_ones() << SAME.ilog2();
        }
        let counts = halves[0].bitcast::<u16x32<S>>().unzip_low(halves[1].bitcast::<u16x32<S>>());
        mask16x32::from_bitmask(simd, self.live.into()).select(counts, u16x32::splat(simd, 0))
    }
}

impl Scan<'_> {
    /// Adds the counts of the rows at `positions`, which ascend, to `totals`.
    pub fn tally_dense(&self, positions: &[u32], tally: &impl Tally, totals: &mut Totals) -> Result<()> {
        let Some(&last) = positions.last() else { return Ok(()) };
        let (run, leaves, count) = (self.space.run, last as usize / LEAF + 1, self.candidates.count());
        let shards = (MOST_SHARD_BYTES / (leaves * count * size_of::<Recent>())).clamp(1, run.threads());
        let gains: Vec<Mutex<Gains>> = (0..shards * leaves).map(|_| Mutex::default()).collect();
        let ranges = self.candidates.ranges(&self.space);
        let own = run.map(0..leaves, |near| {
            let gains = &gains[rayon::current_thread_index().unwrap_or(0) % shards * leaves..][..leaves];
            vectorised!(self.space, |simd, rule| self.count_from(simd, rule, near, &ranges, gains))
        })?;
        let by_leaf: Vec<&[u32]> = positions.chunk_by(|a, b| a / LEAF as u32 == b / LEAF as u32).collect();
        totals.add_parts(run, &by_leaf, 8, |by_leaf, totals| {
            for positions in by_leaf {
                let (leaf, mut counts) = (positions[0] as usize / LEAF, vec![Counts::default(); count]);
                own[leaf].add_to(&mut counts);
                for gains in gains[leaf..].iter().step_by(leaves) {
                    gains.lock().expect("no task panicked").add_to(&mut counts);
                }
                for &position in *positions {
                    let (row, lane) = (self.index.rows[position as usize], position as usize % LEAF);
                    let class = self.space.table.class(row);
                    for (slot, [any, same]) in counts.iter().enumerate() {
                        tally.add(totals.of_mut(slot), Hood::counts(row, class, same[lane], any[lane]));
                    }
                }
            }
            Ok(())
        })
    }

    /// Counts the pairs between leaf `near` and every leaf from it on. Gives its own rows' counts,
    /// and adds the later leaves' to `gains`.
    #[inline(always)]
    fn count_from<S: Simd>(
        &self,
        simd: S,
        rule: Rule,
        near: usize,
        ranges: &[[f32; 2]],
        gains: &[Mutex<Gains>],
    ) -> Result<Gains> {
        let (index, count) = (self.index, self.candidates.count());
        let (mut ours, mut kept) = (Gains::default(), vec![[0; LEAF]; count]);
        let (mut block, mut pairing) =
            (Block::new(near, self.band.maybe, self.offsets(rule)[0]), Pairing::default());
        for (far, lanes) in block.reach(simd, rule, index) {
            self.space.run.check()?;
            block.measure(simd, rule, index, far, lanes);
            if block.live == 0 {
                continue;
            }
            pairing.update(simd, index, &block);
            let whole = self.keeping_every_pair(rule, &block, ranges);
            let mut lock =
                gains.get(far).filter(|_| far != near).map(|gains| gains.lock().expect("no task panicked"));
            let theirs = lock.as_mut().map_or(&mut [][..], |gains| gains.for_next_leaf(count));
            for (slot, kept) in kept.iter_mut().enumerate() {
                let counts = if whole >> slot & 1 == 1 {
                    *kept = [u32::MAX; LEAF];
                    u16x32::load_array(simd, pairing.all)
                } else {
                    self.count_pairs(simd, rule, &block, &pairing, slot, kept)
                };
                if let Some(theirs) = theirs.get_mut(slot) {
                    theirs.add(simd, counts);
                }
            }
            // Read only now: a vector loaded straight after its lanes were stored has to wait for them.
            for (ours, kept) in ours.for_next_leaf(count).iter_mut().zip(&kept) {
                ours.add(simd, pairing.near_counts(simd, kept));
            }
        }
        Ok(ours)
    }

    /// What to take from a distance before a candidate is added, and after, to get the excess.
    #[inline(always)]
    fn offsets(&self, rule: Rule) -> [f32; 2] {
        if matches!(rule.norm, Norm::Largest) { [0.0, self.band.maybe] } else { [self.band.maybe, 0.0] }
    }

    /// A bit for each candidate that varies too little between the leaves to part a pair, as skewed ones do.
    #[inline(always)]
    fn keeping_every_pair(&self, rule: Rule, block: &Block, ranges: &[[f32; 2]]) -> u64 {
        let count = if block.farthest <= self.band.sure { self.candidates.count() } else { return 0 };
        let ranges = ranges[block.near * count..][..count].iter().zip(&ranges[block.far * count..]);
        ranges.enumerate().fold(0, |whole, (slot, (a, b))| {
            let gap = f64::from(widest_gap(*a, *b));
            let bound = rule.norm.add(block.farthest.into(), gap) * (1.0 + f64::from(f32::EPSILON));
            whole | u64::from(bound <= f64::from(self.band.sure)) << slot
        })
    }

    /// The upper halves of a line's excesses with one more feature. They are negative where the pair counts,
    /// and the lower the closer the call.
    #[inline(always)]
    fn excesses<S: Simd>(
        &self,
        simd: S,
        rule: Rule,
        line: &Tile,
        cells: Cells<S>,
        centre: Point,
    ) -> i16x32<S> {
        let [low, high] =
            Lanes::load(simd, line).extend(simd, rule, cells, centre).less(self.offsets(rule)[1]).0;
        let (low, high) = (low.bitcast::<i16x32<S>>(), high.bitcast::<i16x32<S>>());
        if cfg!(target_endian = "little") { low.unzip_high(high) } else { low.unzip_low(high) }
    }

    /// Writes the far lanes that each centre keeps with the candidate in `slot`. Gives the far rows' counts.
    #[inline(always)]
    fn count_pairs<S: Simd>(
        &self,
        simd: S,
        rule: Rule,
        block: &Block,
        pairing: &Pairing,
        slot: usize,
        kept: &mut [u32; LEAF],
    ) -> u16x32<S> {
        let cells = self.candidates.cells(simd, rule, block.far, slot);
        let centres = self.candidates.points(rule, block.near, slot);
        let (mut counts, mut closest) = (u16x32::splat(simd, 0), i16x32::splat(simd, 0));
        for lane in pairing.lanes() {
            let excesses = self.excesses(simd, rule, &block.lines[lane], cells, centres.at(lane));
            let within = excesses.simd_lt(0);
            counts = within.select(counts + u16x32::load_array(simd, pairing.weights[lane]), counts);
            closest = closest.min(excesses);
            kept[lane] = within.to_bitmask() as u32;
        }
        let doubt = ((-(self.band.maybe - self.band.sure)).to_bits() >> 16) as i16;
        if self.band.sure < self.band.maybe && closest.simd_le(doubt).any_true() {
            // Some pair was counted on trust: take back those that `f64` rejects.
            for lane in pairing.lanes() {
                let excesses = self.excesses(simd, rule, &block.lines[lane], cells, centres.at(lane));
                let doubtful = excesses.simd_le(doubt).to_bitmask() as u32;
                if doubtful != 0 {
                    let row = self.index.rows[block.near * LEAF + lane];
                    let wrong = doubtful & !self.confirm(row, block.far, doubtful, slot);
                    let weights = u16x32::load_array(simd, pairing.weights[lane]);
                    counts = mask16x32::from_bitmask(simd, wrong.into()).select(counts - weights, counts);
                    kept[lane] &= !wrong;
                }
            }
        }
        counts
    }
}

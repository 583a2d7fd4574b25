//! The distances between two leaves.

use fearless_simd::f32x16;
use fearless_simd::prelude::*;

use super::difference::Rule;
use super::index::{Index, Walk, Wanted};
use super::tiles::{LEAF, Lanes, Tile, bits};

/// Centres whose distances are summed side by side, so that no sum waits for its last step.
const ABREAST: usize = 4;

/// A line of the far leaf's lanes for each lane of the near one.
pub struct Block {
    pub lines: [Tile; LEAF],
    pub near: usize,
    pub far: usize,
    /// The near lanes whose lines may hold a neighbour. The other lines are stale.
    pub live: u32,
    /// The largest distance in the lines measured.
    pub farthest: f32,
    limit: f32,
    /// Taken from every distance as it is stored.
    offset: f32,
}

impl Block {
    pub fn new(near: usize, limit: f32, offset: f32) -> Self {
        Self { lines: [Tile::ZERO; LEAF], near, far: usize::MAX, live: 0, farthest: 0.0, limit, offset }
    }

    /// The leaves in reach, from the near one on, each with the near lanes that reach its box.
    #[inline(always)]
    pub fn reach<S: Simd>(
        &self,
        simd: S,
        rule: Rule,
        index: &Index,
    ) -> impl Iterator<Item = (usize, u32)> + use<S> {
        let (near, mut walk) = (self.near, Walk::new(index));
        let mut reached_by = vec![0u32; index.classes.len() - near];
        walk.skip_leaves_before(near);
        for lane in bits(index.filled(near)) {
            walk.start(simd, rule, near * LEAF + lane, Wanted::All, self.limit);
            while let Some(far) = walk.next_leaf(simd, rule) {
                reached_by[far - near] |= 1 << lane;
            }
        }
        (near..).zip(reached_by).filter(|&(_, lanes)| lanes != 0)
    }

    /// Measures from the near leaf's `lanes` to leaf `far`.
    #[inline(always)]
    pub fn measure<S: Simd>(&mut self, simd: S, rule: Rule, index: &Index, far: usize, mut lanes: u32) {
        let start = Lanes::splat(simd, 0.0).only(simd, index.filled(far));
        let (mut live, mut farthest) = (0, f32x16::splat(simd, 0.0));
        while lanes != 0 {
            // The last group repeats a lane to fill up.
            let (mut group, mut distances) = ([lanes.trailing_zeros() as usize; ABREAST], [start; ABREAST]);
            for lane in &mut group {
                *lane = if lanes == 0 { *lane } else { lanes.trailing_zeros() as usize } % LEAF;
                lanes &= lanes.wrapping_sub(1);
            }
            let features = index.tiles.of_leaf(rule, self.near).zip(index.tiles.of_leaf(rule, far));
            for (slot, (centres, others)) in features.enumerate() {
                let (cells, mut nearest) = (others.cells(simd), f32x16::splat(simd, f32::INFINITY));
                for (distances, lane) in distances.iter_mut().zip(group) {
                    *distances = distances.extend(simd, rule, cells, centres.at(lane));
                }
                if slot % 8 == 7 {
                    for Lanes([low, high]) in distances {
                        nearest = nearest.min(low.min(high));
                    }
                    if nearest.simd_gt(self.limit).all_true() {
                        break;
                    }
                }
            }
            for (distances, lane) in distances.into_iter().zip(group) {
                let [low, high] = distances.0;
                distances.less(self.offset).store(&mut self.lines[lane]);
                live |= u32::from(low.min(high).simd_le(self.limit).any_true()) << lane;
                farthest = farthest.max(low.max(high));
            }
        }
        (self.far, self.live, self.farthest) = (far, live, farthest.reduce_max());
    }
}

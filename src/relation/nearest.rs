//! The distance to the nearest wanted row, for each candidate.

use fearless_simd::prelude::*;

use super::difference::{Norm, Rule, vectorised};
use super::index::{Hit, Walk, Wanted};
use super::scan::Scan;
use super::tally::{Hood, Tally, Totals};
use super::tiles::{LEAF, bits};
use crate::error::Result;

impl Scan<'_> {
    pub fn nearest(&self, positions: &[u32], tally: &impl Tally, totals: &mut Totals) -> Result<()> {
        let mut walk = Walk::new(self.index);
        for &position in positions {
            self.space.run.check()?;
            let row = self.index.rows[position as usize];
            let class = self.space.table.class(row);
            let distances = self.nearest_to(&mut walk, position as usize, Wanted::OtherThan(class));
            for (slot, distance) in distances.into_iter().enumerate() {
                tally.add(totals.of_mut(slot), Hood::amount(row, class, distance));
            }
        }
        Ok(())
    }

    /// A sum of differences is followed up to 1, and a count of them without limit.
    pub fn nearest_to(&self, walk: &mut Walk, position: usize, wanted: Wanted) -> Vec<f64> {
        let (norm, farthest) = match self.space.norm {
            // Rounding may then lower a count, but never raise it.
            Norm::Above(bound) => (Norm::Above(bound * 1.000_001 + self.rounding.absolute), f64::INFINITY),
            norm => (norm, 1.0),
        };
        let (rule, mut best) = (Rule { norm, ..self.space.rule() }, vec![farthest; self.candidates.count()]);
        vectorised!(self.space, rule, [(Plain, Sum), (Capped, Above(bound))], |simd, rule| self
            .close_in(simd, rule, walk, position, wanted, &mut best));
        best
    }

    #[inline(always)]
    fn close_in<S: Simd>(
        &self,
        simd: S,
        rule: Rule,
        walk: &mut Walk,
        position: usize,
        wanted: Wanted,
        best: &mut [f64],
    ) {
        let (row, mut own) = (self.index.rows[position], Vec::new());
        self.candidates.read_row(rule, position, &mut own);
        let exactly =
            if matches!(rule.norm, Norm::Above(_)) { Rule { norm: self.space.norm, ..rule } } else { rule };
        let mut limits = vec![self.rounding.below(best[0]); best.len()];
        let mut open: Vec<usize> = (0..best.len()).collect();
        walk.start(simd, rule, position, wanted, limits[0]);
        while let Some(hit) = walk.next(simd, rule) {
            let hit = Hit { distances: hit.distances.only(simd, hit.lanes), ..hit };
            let (rows, least) = (&self.index.rows[hit.leaf * LEAF..], hit.distances.least());
            let (mut exact, mut improved) = ([f64::NAN; LEAF], false);
            for &slot in &open {
                if least > limits[slot] {
                    continue;
                }
                let distances = self.with_candidate(simd, rule, &hit, slot, own[slot]);
                let mut lanes = distances.within(limits[slot]);
                while lanes != 0 {
                    // The nearest first, which rules out most of the others.
                    let nearest = distances.within(distances.only(simd, lanes).least()) & lanes;
                    let lane = bits(nearest).next().expect("the least distance is some lane's");
                    if exact[lane].is_nan() {
                        exact[lane] = self.space.extend_by(exactly, 0.0, row, rows[lane], self.chosen);
                    }
                    let distance = self.space.extend_by(
                        exactly,
                        exact[lane],
                        row,
                        rows[lane],
                        &[self.candidates.features[slot]],
                    );
                    if distance < best[slot] {
                        (best[slot], limits[slot], improved) =
                            (distance, self.rounding.below(distance), true);
                    }
                    lanes &= distances.within(limits[slot]) & !(1 << lane);
                }
            }
            if improved {
                open.retain(|&slot| best[slot] > 0.0);
                let Some(limit) = open.iter().map(|&slot| limits[slot]).reduce(f32::max) else { return };
                walk.limit = limit;
            }
        }
    }
}

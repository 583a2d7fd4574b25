//! The neighbours that one leaf's rows have gained so far, counted in sixteen bits while those suffice.

use fearless_simd::prelude::*;
use fearless_simd::u16x32;

use super::tiles::LEAF;

/// Between two leaves, a neighbour adds `ANY` to a row's count, and `SAME` as well if it shares its class.
pub const ANY: u16 = 1;
pub const SAME: u16 = 1 << 8;
/// Sixteen bits hold this many leaves' rows.
const MOST_LEAVES: usize = u16::MAX as usize / LEAF;

/// For each row of a leaf: all its neighbours, and those of its class.
pub type Counts = [[u32; LEAF]; 2];

#[derive(Clone, Copy, Default)]
#[repr(C, align(64))]
pub struct Recent([[u16; LEAF]; 2]);

impl Recent {
    /// Adds counts made of [`ANY`] and [`SAME`].
    #[inline(always)]
    pub fn add<S: Simd>(&mut self, simd: S, counts: u16x32<S>) {
        let [any, same] = &mut self.0;
        (u16x32::load_array(simd, *any) + (counts & (SAME - 1))).store_array(any);
        (u16x32::load_array(simd, *same) + (counts >> SAME.ilog2())).store_array(same);
    }
}

/// Counts for each candidate.
#[derive(Default)]
pub struct Gains {
    recent: Vec<Recent>,
    leaves: usize,
    /// Empty until `recent` first fills up.
    earlier: Vec<Counts>,
}

impl Gains {
    /// Where to add the neighbours in one more leaf.
    #[inline(always)]
    pub fn for_next_leaf(&mut self, candidates: usize) -> &mut [Recent] {
        if self.leaves.is_multiple_of(MOST_LEAVES) {
            self.make_room(candidates);
        }
        self.leaves += 1;
        &mut self.recent[..candidates]
    }

    #[cold]
    fn make_room(&mut self, candidates: usize) {
        if self.leaves > 0 {
            let mut all = vec![Counts::default(); candidates];
            self.add_to(&mut all);
            self.earlier = all;
        }
        self.recent = vec![Recent::default(); candidates];
    }

    pub fn add_to(&self, counts: &mut [Counts]) {
        fn add<T: Copy + Into<u32>>(counts: &mut Counts, more: &[[T; LEAF]; 2]) {
            let pairs = counts.as_flattened_mut().iter_mut().zip(more.as_flattened());
            pairs.for_each(|(count, &more)| *count += more.into());
        }
        counts.iter_mut().zip(&self.recent).for_each(|(counts, recent)| add(counts, &recent.0));
        counts.iter_mut().zip(&self.earlier).for_each(|(counts, earlier)| add(counts, earlier));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gains_outgrow_sixteen_bits() {
        let (mut gains, mut counts) = (Gains::default(), [Counts::default()]);
        fearless_simd::dispatch!(fearless_simd::Level::new(), simd => for _ in 0..5000 {
            gains.for_next_leaf(1)[0].add(simd, u16x32::splat(simd, 32 * ANY + 31 * SAME));
        });
        gains.add_to(&mut counts);
        assert_eq!(counts[0], [[160_000; LEAF], [155_000; LEAF]]);
    }
}

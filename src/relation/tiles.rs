//! Columns in `f32`, cut into leaves of 32 rows that are the lanes of two vectors.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, mask32x16, u32x16};

use super::difference::{Rule, Space};
use crate::error::Result;
use crate::table::Shape;

pub const LEAF: usize = 32;

/// One feature in one leaf.
#[derive(Debug, Clone, Copy)]
#[repr(C, align(64))]
pub struct Tile(pub [f32; LEAF]);

impl Tile {
    pub const ZERO: Self = Self([0.0; LEAF]);

    /// A missing value is near everything, so it counts as the lowest of all, and the highest.
    #[inline(always)]
    pub fn lowest<S: Simd>(&self, simd: S) -> f32 {
        let [low, high] = Lanes::load(simd, self).0;
        if (low.is_nan() | high.is_nan()).any_true() { f32::NEG_INFINITY } else { low.min(high).reduce_min() }
    }

    #[inline(always)]
    pub fn highest<S: Simd>(&self, simd: S) -> f32 {
        let [low, high] = Lanes::load(simd, self).0;
        if (low.is_nan() | high.is_nan()).any_true() { f32::INFINITY } else { low.max(high).reduce_max() }
    }
}

/// A leaf's worth of values in registers.
#[derive(Clone, Copy)]
pub struct Lanes<S: Simd>(pub [f32x16<S>; 2]);

impl<S: Simd> Lanes<S> {
    #[inline(always)]
    pub fn load(simd: S, tile: &Tile) -> Self {
        Self([f32x16::from_slice(simd, &tile.0[..16]), f32x16::from_slice(simd, &tile.0[16..])])
    }

    #[inline(always)]
    pub fn splat(simd: S, value: f32) -> Self {
        Self([f32x16::splat(simd, value); 2])
    }

    #[inline(always)]
    pub fn store(self, tile: &mut Tile) {
        self.0[0].store_slice(&mut tile.0[..16]);
        self.0[1].store_slice(&mut tile.0[16..]);
    }

    /// One bit for each lane that is at most `limit`.
    #[inline(always)]
    pub fn within(self, limit: f32) -> u32 {
        (self.0[0].simd_le(limit).to_bitmask() | self.0[1].simd_le(limit).to_bitmask() << 16) as u32
    }

    /// Infinite outside `mask`.
    #[inline(always)]
    pub fn only(self, simd: S, mask: u32) -> Self {
        let far = f32x16::splat(simd, f32::INFINITY);
        let (low, high) = (
            mask32x16::from_bitmask(simd, (mask & 0xffff).into()),
            mask32x16::from_bitmask(simd, (mask >> 16).into()),
        );
        Self([low.select(self.0[0], far), high.select(self.0[1], far)])
    }

    #[inline(always)]
    pub fn less(self, amount: f32) -> Self {
        Self([self.0[0] - amount, self.0[1] - amount])
    }

    #[inline(always)]
    pub fn least(self) -> f32 {
        self.0[0].min(self.0[1]).reduce_min()
    }

    /// These distances after one more feature; see [`Rule::extend`].
    #[inline(always)]
    pub fn extend(self, simd: S, rule: Rule, cells: Cells<S>, centre: Point) -> Self {
        let gaps = [cells.values.0[0] - centre.value, cells.values.0[1] - centre.value];
        self.extend_by(simd, rule, Self(gaps), cells.widths, centre)
    }

    #[inline(always)]
    pub fn extend_by(self, simd: S, rule: Rule, gaps: Self, widths: Self, centre: Point) -> Self {
        let cap = f32x16::splat(simd, centre.cap);
        Self([
            rule.extend(simd, self.0[0], gaps.0[0], widths.0[0] + centre.width, cap),
            rule.extend(simd, self.0[1], gaps.0[1], widths.0[1] + centre.width, cap),
        ])
    }
}

/// A leaf's cells on one feature.
#[derive(Clone, Copy)]
pub struct Cells<S: Simd> {
    values: Lanes<S>,
    widths: Lanes<S>,
}

/// One row's cell on one feature.
#[derive(Debug, Clone, Copy, Default)]
pub struct Point {
    pub value: f32,
    pub width: f32,
    pub cap: f32,
}

/// A leaf's cells on one feature, in memory.
#[derive(Clone, Copy)]
pub struct Points<'a> {
    values: &'a Tile,
    widths: &'a Tile,
    cap: f32,
}

impl Points<'_> {
    #[inline(always)]
    pub fn cells<S: Simd>(self, simd: S) -> Cells<S> {
        Cells { values: Lanes::load(simd, self.values), widths: Lanes::load(simd, self.widths) }
    }

    #[inline(always)]
    pub fn at(self, lane: usize) -> Point {
        Point { value: self.values.0[lane % LEAF], width: self.widths.0[lane % LEAF], cap: self.cap }
    }
}

/// The largest gap between a value in one range and a value in another.
#[inline(always)]
pub fn widest_gap(a: [f32; 2], b: [f32; 2]) -> f32 {
    (a[1] - b[0]).max(b[1] - a[0])
}

/// One bit for each lane that holds `class`.
#[inline(always)]
pub fn lanes_of<S: Simd>(simd: S, classes: &[u32; LEAF], class: u32) -> u32 {
    let (low, high) = (u32x16::from_slice(simd, &classes[..16]), u32x16::from_slice(simd, &classes[16..]));
    (low.simd_eq(class).to_bitmask() | high.simd_eq(class).to_bitmask() << 16) as u32
}

/// The positions of the set bits, lowest first.
#[inline(always)]
pub fn bits(mask: impl Into<u64>) -> impl Iterator<Item = usize> {
    let mut mask: u64 = mask.into();
    std::iter::from_fn(move || {
        let bit = (mask != 0).then(|| mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        bit
    })
}

/// The lowest `count` bits, of at most 64.
#[inline(always)]
pub fn low_bits(count: usize) -> u64 {
    u64::MAX.checked_shr(64 - count as u32).unwrap_or(0)
}

/// Some features of some rows: all tiles of the first leaf, then of the next.
pub struct Tiles {
    pub features: Vec<usize>,
    caps: Vec<f32>,
    pub values: Vec<Tile>,
    pub widths: Vec<Tile>,
}

impl Tiles {
    pub fn new(space: &Space, rows: &[u32], features: &[usize]) -> Result<Self> {
        let (table, count) = (space.table, features.len());
        let fill = |widths: bool| -> Result<Vec<Tile>> {
            let origin = |&feature: &usize| if widths { 0.0 } else { table.traits[feature].origin };
            let origins: Vec<f64> = features.iter().map(origin).collect();
            let mut tiles = vec![Tile::ZERO; rows.len().div_ceil(LEAF) * count];
            let leaves_per_task = (512 / count).max(1);
            let tasks = tiles.chunks_mut(leaves_per_task * count).zip(rows.chunks(leaves_per_task * LEAF));
            space.run.map(tasks, |(tiles, rows)| {
                for (leaf, rows) in tiles.chunks_mut(count).zip(rows.chunks(LEAF)) {
                    for lane in 0..LEAF {
                        // Spare lanes repeat a row, so that they widen no box.
                        let row = rows[lane.min(rows.len() - 1)];
                        let cells = if widths { table.widths(row) } else { table.values(row) };
                        for ((tile, &feature), origin) in leaf.iter_mut().zip(features).zip(&origins) {
                            tile.0[lane] = (cells[feature] - origin) as f32;
                        }
                    }
                    // What `f32` cannot hold tells no rows apart here, and is left to `f64`.
                    let unfit =
                        leaf.iter_mut().zip(features).filter(|(_, f)| table.traits[**f].error.is_infinite());
                    unfit.for_each(|(tile, _)| *tile = Tile::ZERO);
                }
                Ok(())
            })?;
            Ok(tiles)
        };
        Ok(Self {
            features: features.to_vec(),
            caps: features.iter().map(|&feature| table.caps[feature] as f32).collect(),
            values: fill(false)?,
            widths: if table.shape == Shape::Wide { fill(true)? } else { Vec::new() },
        })
    }

    /// Each tile's lowest and highest value. A gap makes a range infinite, and so do widths.
    pub fn ranges(&self, space: &Space) -> Vec<[f32; 2]> {
        if !self.widths.is_empty() {
            return vec![[f32::NEG_INFINITY, f32::INFINITY]; self.values.len()];
        }
        let mut ranges = Vec::with_capacity(self.values.len());
        fearless_simd::dispatch!(space.run.level, simd => for tile in &self.values {
            ranges.push([tile.lowest(simd), tile.highest(simd)]);
        });
        ranges
    }

    #[inline(always)]
    pub fn count(&self) -> usize {
        self.features.len()
    }

    #[inline(always)]
    pub fn cells<S: Simd>(&self, simd: S, rule: Rule, leaf: usize, slot: usize) -> Cells<S> {
        self.points(rule, leaf, slot).cells(simd)
    }

    #[inline(always)]
    pub fn points(&self, rule: Rule, leaf: usize, slot: usize) -> Points<'_> {
        let at = leaf * self.count() + slot;
        let values = &self.values[at];
        Points {
            values,
            widths: if rule.is_wide() { &self.widths[at] } else { values },
            cap: self.caps[slot],
        }
    }

    /// A leaf's cells on each feature in turn.
    #[inline(always)]
    pub fn of_leaf(&self, rule: Rule, leaf: usize) -> impl Iterator<Item = Points<'_>> {
        let tiles = leaf * self.count()..(leaf + 1) * self.count();
        let widths = &(if rule.is_wide() { &self.widths } else { &self.values })[tiles.clone()];
        let cells = self.values[tiles].iter().zip(widths).zip(&self.caps);
        cells.map(|((values, widths), &cap)| Points { values, widths, cap })
    }

    /// The row at `position`, on all these features.
    #[inline(always)]
    pub fn read_row(&self, rule: Rule, position: usize, points: &mut Vec<Point>) {
        points.resize(self.count(), Point::default());
        for (point, points) in points.iter_mut().zip(self.of_leaf(rule, position / LEAF)) {
            *point = points.at(position % LEAF);
        }
    }

    /// The distances from `centre` to a leaf's rows. Stops early once all are beyond `limit`.
    #[inline(always)]
    pub fn distances<S: Simd>(
        &self,
        simd: S,
        rule: Rule,
        leaf: usize,
        centre: &[Point],
        limit: f32,
    ) -> Lanes<S> {
        let mut distances = Lanes::splat(simd, 0.0);
        for (slot, (points, &point)) in self.of_leaf(rule, leaf).zip(centre).enumerate() {
            distances = distances.extend(simd, rule, points.cells(simd), point);
            if slot % 8 == 7 && slot + 6 < centre.len() && distances.within(limit) == 0 {
                break;
            }
        }
        distances
    }
}

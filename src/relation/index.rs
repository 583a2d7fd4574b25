//! A tree of bounding boxes, 32 to a node, and the walk to the leaves in a row's reach.

use fearless_simd::prelude::*;

use super::difference::{Rule, Space};
use super::order::{arrange, spread};
use super::tiles::{LEAF, Lanes, Point, Tile, Tiles, lanes_of, low_bits};
use crate::error::Result;

/// A tree can split on only so many features; boxes on more would cost without pruning.
const MOST_BOXED: usize = 12;
const MIXED: u32 = u32::MAX;

/// The boxes of one level's entries. Tiles are laid out by node, then feature; lanes are entries.
struct Level {
    entries: usize,
    low: Vec<Tile>,
    high: Vec<Tile>,
    widest: Vec<Tile>,
    /// Each entry's only class, or `MIXED`.
    classes: Vec<[u32; LEAF]>,
}

pub struct Index {
    /// The rows, by position.
    pub rows: Vec<u32>,
    pub classes: Vec<[u32; LEAF]>,
    pub tiles: Tiles,
    boxed: usize,
    /// From the boxes of leaves up to one root node.
    levels: Vec<Level>,
}

impl Index {
    /// Indexes `rows` on `features`, keeping rows of one `group` together and the groups in order.
    pub fn new(space: &Space, rows: &[u32], features: &[usize], group: impl Fn(u32) -> u16) -> Result<Self> {
        Self::in_order(space, features, |boxed| arrange(space, rows, boxed, group))
    }

    /// Indexes rows in the `order` given for the features that get boxes.
    pub fn in_order(
        space: &Space,
        features: &[usize],
        order: impl FnOnce(&[usize]) -> Vec<u32>,
    ) -> Result<Self> {
        let mut features = if features.is_empty() { vec![space.table.blank()] } else { features.to_vec() };
        if features.len() > 8 {
            // The widest first: they prune best, and end a distance soonest.
            let (count, step) = (space.table.n_rows() as u32, space.table.n_rows().div_ceil(16));
            let width = |f| {
                (0..count).step_by(step).map(|row| spread(space, row..count.min(row + 4), f)).sum::<f64>()
            };
            features.sort_by_cached_key(|&feature| std::cmp::Reverse(width(feature).to_bits()));
        }
        let boxed = features.len().min(MOST_BOXED);
        let rows = order(&features[..boxed]);
        let tiles = Tiles::new(space, &rows, &features)?;
        let classes_of =
            |rows: &[u32]| std::array::from_fn(|lane| space.table.class(rows[lane.min(rows.len() - 1)]));
        let classes: Vec<_> = rows.chunks(LEAF).map(classes_of).collect();
        let mut levels =
            vec![Level::above(space, &classes, [&tiles.values, &tiles.values, &tiles.widths], boxed)];
        while let Some(top) = levels.last().filter(|top| top.entries > LEAF) {
            levels.push(Level::above(space, &top.classes, [&top.low, &top.high, &top.widest], boxed));
        }
        Ok(Self { rows, classes, tiles, boxed, levels })
    }

    /// The lanes of `leaf` that hold a row.
    #[inline(always)]
    pub fn filled(&self, leaf: usize) -> u32 {
        low_bits((self.rows.len() - leaf * LEAF).min(LEAF)) as u32
    }

    /// The distances from `centre` to the boxes of a node, which no row inside can be nearer than.
    #[inline(always)]
    fn box_distances<S: Simd>(
        &self,
        simd: S,
        rule: Rule,
        level: &Level,
        node: usize,
        centre: &[Point],
    ) -> Lanes<S> {
        let mut distances = Lanes::splat(simd, 0.0);
        for (at, &point) in (node * self.boxed..).zip(&centre[..self.boxed]) {
            let (low, high) = (Lanes::load(simd, &level.low[at]).0, Lanes::load(simd, &level.high[at]).0);
            let nearest = [low[0].max(high[0].min(point.value)), low[1].max(high[1].min(point.value))];
            let gaps = Lanes([nearest[0] - point.value, nearest[1] - point.value]);
            let widths = if rule.is_wide() { Lanes::load(simd, &level.widest[at]) } else { gaps };
            distances = distances.extend_by(simd, rule, gaps, widths, point);
        }
        distances
    }
}

impl Level {
    /// One entry for each leaf or node below, given as its classes and its low, high and width tiles.
    fn above(
        space: &Space,
        classes: &[[u32; LEAF]],
        [low, high, widths]: [&[Tile]; 3],
        boxed: usize,
    ) -> Self {
        let entries = classes.len();
        let (nodes, stride) = (entries.div_ceil(LEAF), low.len() / entries.max(1));
        let bound = |below: &[Tile], highest: bool| {
            let mut tiles = vec![Tile::ZERO; if below.is_empty() { 0 } else { nodes * boxed }];
            fearless_simd::dispatch!(space.run.level, simd => for (at, tile) in tiles.iter_mut().enumerate() {
                let (first, slot) = (at / boxed * LEAF, at % boxed);
                for (lane, end) in tile.0.iter_mut().enumerate() {
                    let below = &below[(first + lane).min(entries - 1) * stride + slot];
                    *end = if highest { below.highest(simd) } else { below.lowest(simd) };
                }
            });
            tiles
        };
        let only_class = |entry: usize| {
            let classes = &classes[entry.min(entries - 1)];
            if classes.iter().fold(true, |same, &class| same & (class == classes[0])) {
                classes[0]
            } else {
                MIXED
            }
        };
        Self {
            entries,
            low: bound(low, false),
            high: bound(high, true),
            widest: bound(widths, true),
            classes: (0..nodes)
                .map(|node| std::array::from_fn(|lane| only_class(node * LEAF + lane)))
                .collect(),
        }
    }
}

/// The rows that a walk looks for.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Wanted {
    All,
    OtherThan(u32),
    Only(u32),
}

/// A leaf with a wanted row in reach.
pub struct Hit<S: Simd> {
    pub leaf: usize,
    /// The wanted rows that may be in reach, and the distances to all rows.
    pub lanes: u32,
    pub distances: Lanes<S>,
}

#[derive(Clone, Copy, Default)]
struct Frame {
    level: usize,
    node: usize,
    /// The entries still to visit: near ones in the low half, so that they come first.
    pending: u64,
}

/// One centre's way through an index. Reused from centre to centre.
pub struct Walk<'a> {
    index: &'a Index,
    centre: Vec<Point>,
    wanted: Wanted,
    first_leaf: usize,
    /// May be lowered on the way.
    pub limit: f32,
    stack: [Frame; 8],
    depth: usize,
}

impl<'a> Walk<'a> {
    pub fn new(index: &'a Index) -> Self {
        let stack = Default::default();
        Self { index, centre: Vec::new(), wanted: Wanted::All, first_leaf: 0, limit: 0.0, stack, depth: 0 }
    }

    /// Starts from the row at `position`.
    #[inline(always)]
    pub fn start<S: Simd>(&mut self, simd: S, rule: Rule, position: usize, wanted: Wanted, limit: f32) {
        self.index.tiles.read_row(rule, position, &mut self.centre);
        (self.wanted, self.limit, self.depth) = (wanted, limit, 0);
        self.enter(simd, rule, self.index.levels.len() - 1, 0);
    }

    /// Makes later walks pass over the leaves before this one.
    pub fn skip_leaves_before(&mut self, leaf: usize) {
        self.first_leaf = leaf;
    }

    #[inline(always)]
    fn enter<S: Simd>(&mut self, simd: S, rule: Rule, level: usize, node: usize) {
        let boxes = &self.index.levels[level];
        let skipped = (self.first_leaf >> (5 * level)).saturating_sub(node * LEAF).min(LEAF);
        let mut open = (low_bits((boxes.entries - node * LEAF).min(LEAF)) & !low_bits(skipped)) as u32;
        let classes = &boxes.classes[node];
        open &= match self.wanted {
            Wanted::All => u32::MAX,
            Wanted::OtherThan(class) => !lanes_of(simd, classes, class),
            Wanted::Only(class) => lanes_of(simd, classes, class) | lanes_of(simd, classes, MIXED),
        };
        let distances = self.index.box_distances(simd, rule, boxes, node, &self.centre);
        let near = open & distances.within(self.limit / 16.0);
        let far = open & distances.within(self.limit) & !near;
        self.stack[self.depth] = Frame { level, node, pending: u64::from(near) | u64::from(far) << LEAF };
        self.depth += 1;
    }

    /// The next leaf whose box is in reach.
    #[inline(always)]
    pub fn next_leaf<S: Simd>(&mut self, simd: S, rule: Rule) -> Option<usize> {
        loop {
            let frame = &mut self.stack[self.depth.checked_sub(1)?];
            if frame.pending == 0 {
                self.depth -= 1;
                continue;
            }
            let entry = frame.node * LEAF + frame.pending.trailing_zeros() as usize % LEAF;
            frame.pending &= frame.pending - 1;
            match frame.level {
                0 => return Some(entry),
                level => self.enter(simd, rule, level - 1, entry),
            }
        }
    }

    #[inline(always)]
    pub fn next<S: Simd>(&mut self, simd: S, rule: Rule) -> Option<Hit<S>> {
        loop {
            let leaf = self.next_leaf(simd, rule)?;
            let distances = self.index.tiles.distances(simd, rule, leaf, &self.centre, self.limit);
            let classes = &self.index.classes[leaf];
            let wanted = match self.wanted {
                Wanted::All => u32::MAX,
                Wanted::OtherThan(class) => !lanes_of(simd, classes, class),
                Wanted::Only(class) => lanes_of(simd, classes, class),
            };
            let lanes = distances.within(self.limit) & wanted & self.index.filled(leaf);
            if lanes != 0 {
                return Some(Hit { leaf, lanes, distances });
            }
        }
    }
}

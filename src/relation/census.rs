//! How many pairs of rows are neighbours, at several radii from one pass.

use fearless_simd::prelude::*;

use super::block::Block;
use super::difference::{Rule, Space, vectorised};
use super::index::{Hit, Index};
use super::scan::Scan;
use super::tiles::{LEAF, Lanes, bits, widest_gap};
use crate::error::Result;

/// The ordered pairs of `rows` that are neighbours on all features, at each of `radii`.
pub fn pairs_within(space: Space, rows: &[u32], radii: &[f64]) -> Result<Vec<u64>> {
    let features: Vec<usize> = (0..space.table.n_features()).collect();
    let index = Index::new(&space, rows, &features, |_| 0)?;
    let blank = Scan::new(space, &index, &features, &[space.table.blank()])?.candidates;
    let scan = |&radius: &f64| Scan::of_tiles(Space { radius, ..space }, &index, &features, blank.clone());
    let (scans, ranges): (Vec<Scan>, _) = (radii.iter().map(scan).collect(), index.tiles.ranges(&space));
    let parts = space.run.map(0..index.classes.len(), |near| {
        vectorised!(space, |simd, rule| pairs_from(simd, rule, &scans, &ranges, near))
    })?;
    Ok((0..radii.len()).map(|at| parts.iter().map(|pairs| pairs[at]).sum()).collect())
}

/// Each scan's pairs between leaf `near` and every leaf from it on. Those with later leaves count twice.
#[inline(always)]
fn pairs_from<S: Simd>(
    simd: S,
    rule: Rule,
    scans: &[Scan],
    ranges: &[[f32; 2]],
    near: usize,
) -> Result<Vec<u64>> {
    let (Scan { space, index, .. }, mut pairs) = (&scans[0], vec![0u64; scans.len()]);
    let mut block = Block::new(near, scans.iter().map(|scan| scan.band.maybe).fold(0.0, f32::max), 0.0);
    for (far, lanes) in block.reach(simd, rule, index) {
        space.run.check()?;
        let ([least, most], twice) = (bounds(rule, &scans[0], ranges, near, far), u32::from(far != near));
        for (pairs, scan) in pairs.iter_mut().zip(scans).filter(|(_, scan)| least <= scan.band.maybe.into()) {
            if most <= scan.band.sure.into() {
                *pairs +=
                    u64::from(index.filled(near).count_ones() * index.filled(far).count_ones()) << twice;
                continue;
            }
            if block.far != far {
                block.measure(simd, rule, index, far, lanes);
            }
            for lane in bits(block.live) {
                let hit =
                    Hit { leaf: far, lanes: u32::MAX, distances: Lanes::load(simd, &block.lines[lane]) };
                let neighbours = scan.neighbours(index.rows[near * LEAF + lane], &hit);
                *pairs += u64::from(neighbours.count_ones()) << twice;
            }
        }
    }
    Ok(pairs)
}

/// The least and the most that two leaves' rows can lie apart, going by their `ranges`.
#[inline(always)]
fn bounds(rule: Rule, scan: &Scan, ranges: &[[f32; 2]], near: usize, far: usize) -> [f64; 2] {
    let features = &scan.index.tiles.features;
    let ranges = ranges[near * features.len()..].iter().zip(&ranges[far * features.len()..]);
    ranges.zip(features).fold([0.0; 2], |[least, most], ((a, b), &feature)| {
        let capped = |gap: f32| f64::from(gap).min(scan.space.table.caps[feature]);
        let (between, across) = ((a[0] - b[1]).max(b[0] - a[1]).max(0.0), widest_gap(*a, *b));
        [rule.norm.add(least, capped(between)), rule.norm.add(most, capped(across))]
    })
}

//! Answers about single rows, for callers that want the relation itself rather than a measure of it.

use super::difference::{Space, vectorised};
use super::index::{Index, Walk, Wanted};
use super::scan::Scan;
use super::tiles::{LEAF, bits};
use crate::error::Result;

/// Runs `answer` on every row's position in an index on `features`, and gives the answers by row.
fn for_each_row<T: Send>(
    space: Space,
    features: &[usize],
    answer: impl Fn(&Scan, &mut Walk, usize) -> T + Sync,
) -> Result<Vec<T>> {
    let rows = space.table.all_rows();
    let index = Index::new(&space, &rows, features, |_| 0)?;
    let scan = Scan::new(space, &index, features, &[space.table.blank()])?;
    let parts = space.run.map(rows.chunks(256), |positions| {
        let mut walk = Walk::new(&index);
        let answers =
            positions.iter().map(|&at| space.run.check().map(|()| answer(&scan, &mut walk, at as usize)));
        answers.collect::<Result<Vec<T>>>()
    })?;
    let mut answers: Vec<(u32, T)> = index.rows.iter().copied().zip(parts.into_iter().flatten()).collect();
    answers.sort_unstable_by_key(|(row, _)| *row);
    Ok(answers.into_iter().map(|(_, answer)| answer).collect())
}

/// One row's neighbours, as lanes of leaves.
pub struct Neighbours<'a> {
    index: &'a Index,
    leaves: Vec<(usize, u32)>,
}

impl Neighbours<'_> {
    pub fn count(&self) -> usize {
        self.leaves.iter().map(|(_, lanes)| lanes.count_ones() as usize).sum()
    }

    /// Each class's share of the neighbours.
    pub fn class_shares(&self, classes: usize) -> Vec<f64> {
        let mut counts = vec![0u32; classes];
        for &(leaf, lanes) in &self.leaves {
            bits(lanes).for_each(|lane| counts[self.index.classes[leaf][lane] as usize] += 1);
        }
        let total = self.count() as f64;
        counts.into_iter().map(|count| f64::from(count) / total).collect()
    }

    /// In no particular order.
    pub fn rows(&self) -> impl Iterator<Item = u32> {
        self.leaves
            .iter()
            .flat_map(move |&(leaf, lanes)| bits(lanes).map(move |lane| self.index.rows[leaf * LEAF + lane]))
    }
}

/// What `summary` makes of each row's neighbours.
pub fn neighbours_of_rows<T: Send>(
    space: Space,
    features: &[usize],
    summary: impl Fn(Neighbours) -> T + Sync,
) -> Result<Vec<T>> {
    for_each_row(space, features, |scan, walk, position| {
        let (row, mut leaves) = (scan.index.rows[position], Vec::new());
        vectorised!(space, |simd, rule| {
            walk.start(simd, rule, position, Wanted::All, scan.band.maybe);
            while let Some(hit) = walk.next(simd, rule) {
                leaves.push((hit.leaf, scan.neighbours(row, &hit)));
            }
        });
        summary(Neighbours { index: scan.index, leaves })
    })
}

/// Each row's distance to the nearest row of each class.
pub fn nearest_by_class(space: Space, features: &[usize]) -> Result<Vec<Vec<f64>>> {
    for_each_row(space, features, |scan, walk, position| {
        let classes = 0..space.table.classes.count() as u32;
        classes.map(|class| scan.nearest_to(walk, position, Wanted::Only(class))[0]).collect()
    })
}

/// What `summary` makes of the distances from each row after the first `known` to those first rows.
pub fn distances_between<T: Send>(
    space: Space,
    known: usize,
    summary: impl Fn(&[f64]) -> T + Sync,
) -> Result<Vec<T>> {
    let features: Vec<usize> = (0..space.table.n_features()).collect();
    space.run.map(known as u32..space.table.n_rows() as u32, |row| {
        let distances =
            (0..known as u32).map(|other| space.norm.length_of(space.extend(0.0, row, other, &features)));
        Ok(summary(&distances.collect::<Vec<_>>()))
    })
}

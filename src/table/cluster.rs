//! k-means on the columns.

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x16};
use rand::Rng;

use super::Table;
use super::column::{mean_and_deviation, normalise};
use crate::error::Result;
use crate::run::Run;

const ITERATIONS: usize = 10;
/// Columns are compared on at most this many evenly spaced rows.
const MOST_ROWS: usize = 2048;

type Vector = Vec<[f32; 16]>;

/// Each feature's group, of `count`.
pub fn cluster_columns(run: &Run, table: &Table, count: usize, random: &mut impl Rng) -> Result<Vec<usize>> {
    let rows: Vec<u32> = (0..table.n_rows() as u32).step_by(table.n_rows().div_ceil(MOST_ROWS)).collect();
    let columns =
        run.map(0..table.n_features(), |feature| Ok(vector(table.column(feature, &rows).values)))?;
    let seeds = rand::seq::index::sample(random, columns.len(), count);
    let mut centres: Vec<Vector> = seeds.iter().map(|feature| columns[feature].clone()).collect();
    let mut groups = Vec::new();
    for _ in 0..ITERATIONS {
        let nearest = run.map(columns.chunks(8), |columns| {
            Ok(dispatch!(run.level, simd => nearest(simd, columns, &centres)))
        })?;
        if std::mem::replace(&mut groups, nearest.concat()) == groups {
            break;
        }
        let mut sizes = vec![0.0f32; count];
        for (column, &group) in columns.iter().zip(&groups) {
            sizes[group] += 1.0;
            let cells = centres[group].as_flattened_mut().iter_mut().zip(column.as_flattened());
            cells.for_each(|(mean, value)| *mean += (value - *mean) / sizes[group]);
        }
    }
    Ok(groups)
}

/// A column scaled to the range 0 to 1, with its mean in its gaps, padded to whole vectors.
fn vector(mut values: Vec<f64>) -> Vector {
    let (min, max) =
        values.iter().fold((f64::NAN, f64::NAN), |(min, max), &value| (value.min(min), value.max(max)));
    normalise(&mut values, min, max);
    let mean = mean_and_deviation(&values).0.max(0.0);
    let filled =
        |value: Option<&f64>| value.map_or(0.0, |&value| if value.is_nan() { mean } else { value }) as f32;
    values.chunks(16).map(|values| std::array::from_fn(|lane| filled(values.get(lane)))).collect()
}

#[inline(always)]
fn nearest<S: Simd>(simd: S, columns: &[Vector], centres: &[Vector]) -> Vec<usize> {
    let mut best = vec![(f32::INFINITY, 0); columns.len()];
    for (group, centre) in centres.iter().enumerate() {
        for (column, best) in columns.iter().zip(&mut best) {
            let mut squares = f32x16::splat(simd, 0.0);
            for (a, b) in column.iter().zip(centre) {
                let gap = f32x16::from_slice(simd, a) - f32x16::from_slice(simd, b);
                squares += gap * gap;
            }
            let distance = fold_lanes(squares.to_array());
            if distance < best.0 {
                *best = (distance, group);
            }
        }
    }
    best.into_iter().map(|(_, group)| group).collect()
}

/// The sum, in a fixed order, so that every CPU rounds alike.
#[inline(always)]
pub fn fold_lanes(mut lanes: [f32; 16]) -> f32 {
    for half in [8, 4, 2, 1] {
        for lane in 0..half {
            lanes[lane] += lanes[lane + half];
        }
    }
    lanes[0]
}

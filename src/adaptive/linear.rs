//! Correlations: rougher than neighbourhoods, but far steadier when rows are few, and cheap on pairs.

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x16};

use super::sample::{Feature, Targets};
use crate::run::Run;

/// Values with a mean of zero and a length of one, or all zero, padded to whole vectors.
#[derive(Clone)]
pub struct Direction(Vec<[f32; 16]>);

impl Direction {
    pub fn new(values: impl ExactSizeIterator<Item = f32>) -> Self {
        let (count, mut values) = (values.len(), values.collect::<Vec<_>>());
        let mean = (values.iter().map(|&value| f64::from(value)).sum::<f64>() / count as f64) as f32;
        let length = values.iter().map(|&value| f64::from(value - mean).powi(2)).sum::<f64>().sqrt() as f32;
        values
            .iter_mut()
            .for_each(|value| *value = if length > 1e-4 { (*value - mean) / length } else { 0.0 });
        values.resize(count.next_multiple_of(16), 0.0);
        Self(values.as_chunks().0.to_vec())
    }

    /// A feature's values; a category stands for whether it is the commonest level.
    pub fn of(feature: &Feature) -> Self {
        if feature.cap.is_infinite() {
            return Self::new(feature.values.iter().copied());
        }
        let mut levels = feature.values.clone();
        levels.sort_unstable_by(f32::total_cmp);
        let commonest = levels.chunk_by(|a, b| a == b).max_by_key(|equal| equal.len()).map(|equal| equal[0]);
        Self::new(feature.values.iter().map(|&level| f32::from(Some(level) == commonest)))
    }

    fn values(&self) -> &[f32] {
        self.0.as_flattened()
    }

    /// Row by row, times `other` and `scale`.
    pub fn times(&self, other: &Self, scale: f32) -> Self {
        let mut product = self.clone();
        product
            .0
            .as_flattened_mut()
            .iter_mut()
            .zip(other.values())
            .for_each(|(value, by)| *value *= by * scale);
        product
    }

    pub fn dot(&self, run: &Run, other: &Self) -> f64 {
        dispatch!(run.level, simd => dot(simd, &self.0, &other.0)).into()
    }

    /// The product with each slot of the target.
    pub fn products(&self, targets: &Targets) -> Vec<f32> {
        let mut products = vec![0.0; targets.means.len()];
        for (row, own) in self.values()[..targets.n_rows()].iter().enumerate() {
            targets.of(row).iter().for_each(|&(slot, value)| products[slot as usize] += own * value);
        }
        products
    }
}

/// The share of the target's variance that a direction explains, given its `products` and each slot's `squares`.
pub fn explained(products: &[f32], squares: &[f64]) -> f64 {
    let explained: f64 = products.iter().map(|&product| f64::from(product).powi(2)).sum();
    explained / squares.iter().sum::<f64>().max(1e-9)
}

/// Its highest squared correlation with one slot.
pub fn strongest(products: &[f32], squares: &[f64]) -> f64 {
    // A handful of rows can correlate with anything.
    let slots = products.iter().zip(squares).filter(|(_, squares)| **squares >= 2.0);
    slots.map(|(&product, squares)| f64::from(product).powi(2) / squares).fold(0.0, f64::max)
}

#[inline(always)]
fn dot<S: Simd>(simd: S, a: &[[f32; 16]], b: &[[f32; 16]]) -> f32 {
    let mut sums = f32x16::splat(simd, 0.0);
    for (&a, &b) in a.iter().zip(b) {
        sums += f32x16::load_array(simd, a) * f32x16::load_array(simd, b);
    }
    crate::table::fold_lanes(sums.to_array())
}

/// Each slot's sum of squares about its mean.
pub fn squares(targets: &Targets) -> Vec<f64> {
    let rows = targets.n_rows() as f64;
    let mut squares: Vec<f64> = targets.means.iter().map(|&mean| -rows * f64::from(mean).powi(2)).collect();
    targets.entries.iter().for_each(|&(slot, value)| squares[slot as usize] += f64::from(value).powi(2));
    squares
}

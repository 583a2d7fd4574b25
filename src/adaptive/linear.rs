//! Correlations: rougher than neighbourhoods, but far steadier when rows are few, and cheap on pairs.

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x16};

use super::feature::Feature;
use super::targets::Targets;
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

    pub fn of(feature: &Feature) -> Self {
        Self::new(feature.values.iter().copied())
    }

    fn values(&self) -> &[f32] {
        self.0.as_flattened()
    }

    /// Its skew over the root of the rows.
    pub fn cubes(&self) -> f64 {
        self.values().iter().map(|value| value.powi(3)).sum::<f32>().into()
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
    pub fn products(&self, targets: &Targets) -> Vec<f64> {
        let mut products = vec![0.0; targets.means.len()];
        for (row, own) in self.values()[..targets.n_rows()].iter().enumerate() {
            targets
                .of(row)
                .iter()
                .for_each(|&(slot, value)| products[slot as usize] += f64::from(own * value));
        }
        products
    }
}

#[inline(always)]
fn dot<S: Simd>(simd: S, a: &[[f32; 16]], b: &[[f32; 16]]) -> f32 {
    let mut sums = f32x16::splat(simd, 0.0);
    for (&a, &b) in a.iter().zip(b) {
        sums += f32x16::load_array(simd, a) * f32x16::load_array(simd, b);
    }
    crate::table::fold_lanes(sums.to_array())
}

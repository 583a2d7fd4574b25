//! Isotonic regression by pooling adjacent violators, in linear time.

use crate::error::{Result, ensure};

/// The monotone sequence nearest to `values` in weighted squared error.
///
/// ```
/// assert_eq!(reducts::isotonic(&[1.0, 3.0, 2.0], None, true).unwrap(), [1.0, 2.5, 2.5]);
/// ```
pub fn isotonic(values: &[f64], weights: Option<&[f64]>, increasing: bool) -> Result<Vec<f64>> {
    ensure!(values.iter().all(|value| value.is_finite()), "values must be finite, with none missing");
    if let Some(weights) = weights {
        let (expected, found) = (values.len(), weights.len());
        ensure!(found == expected, "values has {expected} entries but weights has {found}");
        ensure!(weights.iter().all(|&weight| weight > 0.0), "weights must be positive");
        ensure!(weights.iter().sum::<f64>().is_finite(), "weights must have a finite sum");
    }
    struct Pool {
        mean: f64,
        weight: f64,
        len: usize,
    }
    let violates = |left: f64, right: f64| if increasing { left > right } else { left < right };
    let mut pools: Vec<Pool> = Vec::new();
    for (i, &mean) in values.iter().enumerate() {
        let mut pool = Pool { mean, weight: weights.map_or(1.0, |weights| weights[i]), len: 1 };
        while let Some(left) = pools.pop_if(|left| violates(left.mean, pool.mean)) {
            let weight = left.weight + pool.weight;
            // Shares rather than sums, which could overflow.
            let mean = left.mean * (left.weight / weight) + pool.mean * (pool.weight / weight);
            pool = Pool { mean, weight, len: left.len + pool.len };
        }
        pools.push(pool);
    }
    Ok(pools.iter().flat_map(|pool| std::iter::repeat_n(pool.mean, pool.len)).collect())
}

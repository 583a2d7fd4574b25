//! Features made uncorrelated, one after another, from their correlations alone.

/// Added to each variance, as a share of the whole, so that no sliver of a direction decides. It lends
/// near copies a gain that they do not have, so it shrinks from the most to the least as rows allow.
const MOST_RIDGE: f64 = 0.05;
const LEAST_RIDGE: f64 = 0.003;
const RIDGE_ROWS: f64 = 30.0;

/// A feature's effect, summed up.
pub struct Summary {
    /// Its product with each slot of the target.
    pub products: Vec<f64>,
    /// With each feature that has ever been chosen, in the order of choosing.
    pub correlations: Vec<f64>,
    /// Its own place in that order, once chosen.
    pub place: usize,
}

/// One feature, less what the earlier ones tell of it.
pub struct Axis {
    /// Its row of the Cholesky factor of the covariances.
    factor: Vec<f64>,
    /// Where the target's slots lie along it, in its own deviations.
    pub positions: Vec<f64>,
}

impl Axis {
    /// For a feature with these `positions` and this `variance`, given its covariance with each `earlier` one.
    pub fn new(
        mut positions: Vec<f64>,
        variance: f64,
        rows: f64,
        earlier: &[Self],
        covariances: impl Iterator<Item = f64>,
    ) -> Self {
        let mut factor = Vec::with_capacity(earlier.len() + 1);
        for (axis, covariance) in earlier.iter().zip(covariances) {
            let share = (covariance - dot(&factor, &axis.factor)) / axis.factor[factor.len()];
            positions
                .iter_mut()
                .zip(&axis.positions)
                .for_each(|(position, along)| *position -= share * along);
            factor.push(share);
        }
        let deviation = ((variance - dot(&factor, &factor)).max(0.0) + ridge(rows)).sqrt();
        positions.iter_mut().for_each(|position| *position /= deviation);
        factor.push(deviation);
        Self { factor, positions }
    }
}

pub fn ridge(rows: f64) -> f64 {
    (RIDGE_ROWS / rows).clamp(LEAST_RIDGE, MOST_RIDGE)
}

pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

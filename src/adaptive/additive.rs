//! The target as a sum of the features' effects. This misses what they do together, but it sees effects
//! far too weak for neighbours to.

use super::axes::{Axis, Summary, dot};

/// The work grows with the square of this.
const MOST_CHOSEN: usize = 128;

pub struct Additive {
    places: Vec<usize>,
    axes: Vec<Axis>,
    /// The target's sum of squares.
    total: f64,
    rows: f64,
    skill: f64,
}

impl Additive {
    /// On the `chosen` features, if they are not too many.
    pub fn new(total: f64, rows: usize, chosen: &[&Summary]) -> Option<Self> {
        if chosen.len() > MOST_CHOSEN {
            return None;
        }
        let places = chosen.iter().map(|chosen| chosen.place).collect();
        let mut additive = Self { places, axes: Vec::new(), total, rows: rows as f64, skill: 0.0 };
        for feature in chosen {
            let axis = additive.axis(feature);
            additive.skill = (additive.skill + additive.share(&axis)).min(1.0);
            additive.axes.push(axis);
        }
        Some(additive)
    }

    /// The share of the target's variance that the chosen features explain.
    pub fn skill(&self) -> f64 {
        self.skill
    }

    /// The share that `feature` adds, less what any feature would.
    pub fn gain(&self, feature: &Summary) -> f64 {
        (self.share(&self.axis(feature)) - (1.0 - self.skill) / self.rows).max(0.0)
    }

    fn share(&self, axis: &Axis) -> f64 {
        dot(&axis.positions, &axis.positions) / self.total
    }

    fn axis(&self, feature: &Summary) -> Axis {
        let correlations = self.places.iter().map(|&place| feature.correlations[place]);
        Axis::new(feature.products.clone(), 1.0, self.rows, &self.axes, correlations)
    }
}

#[cfg(test)]
mod tests {
    use rand::rngs::ChaCha8Rng;
    use rand::{RngExt, SeedableRng};

    use super::super::axes::ridge;
    use super::*;

    fn unit(values: Vec<f64>) -> Vec<f64> {
        let mean = values.iter().sum::<f64>() / values.len() as f64;
        let centred: Vec<f64> = values.iter().map(|value| value - mean).collect();
        let length = dot(&centred, &centred).sqrt();
        centred.into_iter().map(|value| value / length).collect()
    }

    /// The least squared error plus penalty, by descending one weight at a time on the rows themselves.
    fn least_loss(columns: &[Vec<f64>], target: &[f64]) -> f64 {
        let (ridge, mut errors) = (ridge(target.len() as f64), target.to_vec());
        let mut weights = vec![0.0; columns.len()];
        for _ in 0..300 {
            for (column, weight) in columns.iter().zip(&mut weights) {
                let step = (dot(column, &errors) - ridge * *weight) / (1.0 + ridge);
                errors.iter_mut().zip(column).for_each(|(error, value)| *error -= step * value);
                *weight += step;
            }
        }
        dot(&errors, &errors) + ridge * dot(&weights, &weights)
    }

    #[test]
    fn it_is_ridge_regression() {
        for (seed, rows) in [12, 40, 200, 900].into_iter().enumerate() {
            let mut random = ChaCha8Rng::seed_from_u64(seed as u64);
            let common: Vec<f64> = (0..rows).map(|_| random.random()).collect();
            let mut related = || unit(common.iter().map(|value| value + random.random::<f64>()).collect());
            let (targets, mut columns) = ([related(), related()], Vec::from_iter((0..5).map(|_| related())));
            columns.insert(2, columns[0].clone());
            let summary = |(place, column): (usize, &Vec<f64>)| Summary {
                products: targets.iter().map(|target| dot(column, target)).collect(),
                correlations: columns.iter().map(|other| dot(column, other)).collect(),
                place,
            };
            let summaries: Vec<Summary> = columns.iter().enumerate().map(summary).collect();
            let skill = |size: usize| {
                1.0 - targets.iter().map(|target| least_loss(&columns[..size], target)).sum::<f64>() / 2.0
            };
            for size in 0..columns.len() {
                let additive = Additive::new(2.0, rows, &Vec::from_iter(&summaries[..size])).unwrap();
                let (before, after) = (skill(size), skill(size + 1));
                let gain = (after - before - (1.0 - before) / rows as f64).max(0.0);
                assert!((additive.skill() - before).abs() < 1e-8, "{rows} rows, {size} chosen");
                assert!((additive.gain(&summaries[size]) - gain).abs() < 1e-8, "{rows} rows, {size} chosen");
            }
        }
    }
}

//! How far apart the classes would lie if the features' effects were Gaussian, with one covariance. With few
//! rows this is far less noisy than neighbours are.

use super::axes::{Axis, Summary};

/// The work grows with the square of either.
const MOST_CLASSES: usize = 64;
const MOST_CHOSEN: usize = 32;

pub struct Separation<'a> {
    sizes: &'a [f64],
    rows: f64,
    /// Each chosen feature's place, and each class's mean standard score on it.
    chosen: Vec<(usize, Vec<f64>)>,
    axes: Vec<Axis>,
    /// The Bhattacharyya coefficient of each class with each earlier one.
    overlaps: Vec<f64>,
}

impl<'a> Separation<'a> {
    /// Of classes with these `sizes` on the `chosen` features, if neither are too many.
    pub fn new(sizes: &'a [f64], chosen: &[&Summary]) -> Option<Self> {
        let rows: f64 = sizes.iter().sum();
        if sizes.len() > MOST_CLASSES.min(rows as usize / 2) || chosen.len() > MOST_CHOSEN {
            return None;
        }
        let overlaps = vec![1.0; pairs(sizes.len()).count()];
        let mut separation = Self { sizes, rows, chosen: Vec::new(), axes: Vec::new(), overlaps };
        for feature in chosen {
            let means = separation.means(feature);
            let axis = separation.axis(feature, &means);
            separation.overlaps = separation.overlaps_with(&axis).collect();
            separation.chosen.push((feature.place, means));
            separation.axes.push(axis);
        }
        Some(separation)
    }

    pub fn classes(&self) -> usize {
        self.sizes.len()
    }

    /// About the share of rows that are taken for another class once `feature` is added.
    pub fn error_with(&self, feature: &Summary) -> f64 {
        let (axis, mut odds) = (self.axis(feature, &self.means(feature)), vec![0.0; self.sizes.len()]);
        for ((a, b), overlap) in pairs(odds.len()).zip(self.overlaps_with(&axis)) {
            let priors = (self.sizes[b] / self.sizes[a]).sqrt();
            odds[a] += overlap * priors;
            odds[b] += overlap / priors;
        }
        let mistaken = odds.iter().zip(self.sizes).map(|(odds, size)| size * odds / (1.0 + odds));
        mistaken.sum::<f64>() / self.rows
    }

    fn overlaps_with(&self, axis: &Axis) -> impl Iterator<Item = f64> {
        let shrink = |(a, b): (usize, usize)| (-(axis.positions[a] - axis.positions[b]).powi(2) / 8.0).exp();
        pairs(self.sizes.len()).zip(&self.overlaps).map(move |(pair, overlap)| overlap * shrink(pair))
    }

    fn means(&self, feature: &Summary) -> Vec<f64> {
        // A class without a slot has what the others leave.
        let sums = feature.products.iter().copied().chain([-feature.products.iter().sum::<f64>()]);
        sums.zip(self.sizes).map(|(sum, size)| sum * self.rows.sqrt() / size).collect()
    }

    fn axis(&self, feature: &Summary, means: &[f64]) -> Axis {
        let within = |correlation: f64, its_means: &[f64]| {
            let between: f64 =
                means.iter().zip(its_means).zip(self.sizes).map(|((a, b), size)| a * b * size).sum();
            (correlation * self.rows - between) / (self.rows - self.sizes.len() as f64)
        };
        let covariances =
            self.chosen.iter().map(|(place, means)| within(feature.correlations[*place], means));
        Axis::new(means.to_vec(), within(1.0, means), self.rows, &self.axes, covariances)
    }
}

fn pairs(classes: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..classes).flat_map(|a| (0..a).map(move |b| (a, b)))
}

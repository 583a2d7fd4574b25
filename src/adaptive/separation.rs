//! How far apart the classes would lie if they were Gaussian, with one covariance. This sees only what is
//! linear, but with few rows it is far less noisy than neighbours are.

use super::linear::Direction;
use super::sample::Targets;
use crate::run::Run;

/// The work grows with the square of either.
const MOST_CLASSES: usize = 64;
const MOST_CHOSEN: usize = 32;
/// Added to each variance within classes, as a share of the whole, so that no sliver of a direction decides.
const RIDGE: f64 = 0.05;

/// One chosen feature, less what the earlier ones tell of it.
struct Axis<'a> {
    direction: &'a Direction,
    /// Each class's mean standard score.
    means: Vec<f64>,
    /// Its row of the Cholesky factor of the covariance within classes.
    factor: Vec<f64>,
    /// The class means along it, in deviations within classes.
    whitened: Vec<f64>,
}

pub struct Separation<'a> {
    run: &'a Run<'a>,
    targets: &'a Targets,
    sizes: Vec<f64>,
    axes: Vec<Axis<'a>>,
    /// The Bhattacharyya coefficient of each class with each earlier one.
    overlaps: Vec<f64>,
}

impl<'a> Separation<'a> {
    /// On the `chosen` features, if the targets are classes and not too many.
    pub fn new(run: &'a Run<'a>, targets: &'a Targets, chosen: &[&'a Direction]) -> Option<Self> {
        let sizes = targets.class_sizes()?;
        if sizes.len() > MOST_CLASSES.min(targets.n_rows() / 2) || chosen.len() > MOST_CHOSEN {
            return None;
        }
        let overlaps = vec![1.0; pairs(sizes.len()).count()];
        let mut separation = Self { run, targets, sizes, axes: Vec::new(), overlaps };
        for direction in chosen {
            let axis = separation.axis(direction);
            separation.overlaps = separation.overlaps_with(&axis).collect();
            separation.axes.push(axis);
        }
        Some(separation)
    }

    pub fn classes(&self) -> usize {
        self.sizes.len()
    }

    /// About the share of rows that are taken for another class once `direction` is added.
    pub fn error_with(&self, direction: &Direction) -> f64 {
        let (axis, mut odds) = (self.axis(direction), vec![0.0; self.sizes.len()]);
        for ((a, b), overlap) in pairs(odds.len()).zip(self.overlaps_with(&axis)) {
            let priors = (self.sizes[b] / self.sizes[a]).sqrt();
            odds[a] += overlap * priors;
            odds[b] += overlap / priors;
        }
        let mistaken = odds.iter().zip(&self.sizes).map(|(odds, size)| size * odds / (1.0 + odds));
        mistaken.sum::<f64>() / self.targets.n_rows() as f64
    }

    fn overlaps_with(&self, axis: &Axis) -> impl Iterator<Item = f64> {
        let shrink = |(a, b): (usize, usize)| (-(axis.whitened[a] - axis.whitened[b]).powi(2) / 8.0).exp();
        pairs(self.sizes.len()).zip(&self.overlaps).map(move |(pair, overlap)| overlap * shrink(pair))
    }

    fn axis<'b>(&self, direction: &'b Direction) -> Axis<'b> {
        let (rows, mut sums) = (self.targets.n_rows() as f64, direction.products(self.targets));
        // A class without a slot has what the others leave.
        sums.push(-sums.iter().sum::<f32>());
        let means: Vec<f64> =
            sums.iter().zip(&self.sizes).map(|(&sum, size)| f64::from(sum) * rows.sqrt() / size).collect();
        let covariance = |other: &Direction, its_means: &[f64]| {
            let between: f64 =
                means.iter().zip(its_means).zip(&self.sizes).map(|((a, b), size)| a * b * size).sum();
            (direction.dot(self.run, other) * rows - between) / (rows - self.sizes.len() as f64)
        };
        let (mut factor, mut whitened) = (Vec::new(), means.clone());
        for axis in &self.axes {
            let told: f64 = factor.iter().zip(&axis.factor).map(|(a, b)| a * b).sum();
            let share = (covariance(axis.direction, &axis.means) - told) / axis.factor[factor.len()];
            whitened.iter_mut().zip(&axis.whitened).for_each(|(mean, along)| *mean -= share * along);
            factor.push(share);
        }
        let told: f64 = factor.iter().map(|share| share * share).sum();
        let deviation = ((covariance(direction, &means) - told).max(0.0) + RIDGE).sqrt();
        whitened.iter_mut().for_each(|mean| *mean /= deviation);
        factor.push(deviation);
        Axis { direction, means, factor, whitened }
    }
}

fn pairs(classes: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..classes).flat_map(|a| (0..a).map(move |b| (a, b)))
}

//! What one feature does to the target on its own: a line, or else a step for each level or range of values.

use super::feature::Feature;
use super::linear::Direction;
use super::targets::Targets;

/// Later levels, which are the rarer ones, share the last step.
const MOST_STEPS: usize = 256;
/// The ranges of a number, and how many of them fit in one deviation.
const RANGES: usize = 7;
const RANGES_PER_DEVIATION: f32 = 1.4;
/// A handful of rows can correlate with anything: a slot needs this sum of squares, and each step is pulled
/// to the mean by so many rows, or more where a class is rare.
const LEAST_SQUARES: f64 = 2.0;
const IMAGINED_ROWS: f64 = 8.0;
const LEAST_SKEW: f64 = 0.01;
/// A number's steps replace its line if their statistic is beyond luck, and they explain this many times as much.
const CLEAR: f64 = 12.0;
const BETTER: f64 = 1.2;

pub struct Effect {
    /// The height of each step, unless it is a line.
    heights: Option<Vec<f32>>,
    /// Its direction's product with each slot, less what fitting the steps gained by luck.
    pub products: Vec<f64>,
    /// The chi-squared statistic, with one degree of freedom, of its strongest tie to a slot.
    pub statistic: f64,
    /// The same, less all that skew could lend it. Small classes that truly stand apart lose by this too.
    pub cautious: f64,
}

impl Effect {
    pub fn new(feature: &Feature, targets: &Targets) -> Self {
        if feature.is_category() {
            return Self::steps(feature, targets);
        }
        let (line, steps) = (Self::line(feature, targets), Self::steps(feature, targets));
        if steps.statistic > CLEAR && steps.explained() > BETTER * line.explained() { steps } else { line }
    }

    fn line(feature: &Feature, targets: &Targets) -> Self {
        let direction = Direction::of(feature);
        let (products, cubes) = (direction.products(targets), direction.cubes());
        let (mut statistic, mut cautious) = (0.0f64, 0.0f64);
        for slot in usable_slots(targets) {
            let unexplained = (1.0 - products[slot].powi(2) / targets.squares[slot]).max(1e-12);
            let score = (-(targets.n_rows() as f64 - 2.5) * unexplained.ln()).sqrt();
            // A sparse column meets a rare class by luck more often than a normal curve allows.
            let skew = cubes * targets.skews[slot] * products[slot].signum();
            statistic = statistic.max(score * score);
            cautious = cautious.max(if skew > LEAST_SKEW { unskewed(score, skew) } else { score }.powi(2));
        }
        Self { heights: None, products, statistic, cautious }
    }

    /// Steps that follow the one slot which the feature tells most of.
    fn steps(feature: &Feature, targets: &Targets) -> Self {
        let (rows, slots) = (targets.n_rows() as f64, targets.means.len());
        let count = feature.values.iter().map(|&value| step(feature, value) + 1).max().unwrap_or(0);
        let (mut sizes, mut sums) = (vec![0.0; count], vec![0.0; count * slots]);
        for (row, &value) in feature.values.iter().enumerate() {
            let step = step(feature, value);
            sizes[step] += 1.0;
            targets
                .of(row)
                .iter()
                .for_each(|&(slot, value)| sums[slot as usize * count + step] += f64::from(value));
        }
        for (sums, &mean) in sums.chunks_mut(count).zip(&targets.means) {
            sums.iter_mut().zip(&sizes).for_each(|(sum, size)| *sum -= size * f64::from(mean));
        }
        let fit = |slot: usize| {
            Fit::new(
                &sums[slot * count..][..count],
                &sizes,
                targets.squares[slot] / rows,
                targets.skews[slot],
            )
        };
        let fits = usable_slots(targets).map(fit);
        let Some(Fit { heights, statistic, real }) = fits.max_by(|a, b| a.statistic.total_cmp(&b.statistic))
        else {
            return Self { heights: None, products: vec![0.0; slots], statistic: 0.0, cautious: 0.0 };
        };
        let weighted =
            |power| heights.iter().zip(&sizes).map(|(height, size)| size * height.powi(power)).sum::<f64>();
        let scale = (real / (weighted(2) - weighted(1).powi(2) / rows).max(1e-12)).sqrt();
        let product =
            |sums: &[f64]| scale * sums.iter().zip(&heights).map(|(sum, height)| sum * height).sum::<f64>();
        let products = sums.chunks(count).map(product).collect();
        Self {
            heights: Some(heights.into_iter().map(|height| height as f32).collect()),
            products,
            statistic,
            cautious: statistic,
        }
    }

    /// The sum of squares of the target that it explains.
    pub fn explained(&self) -> f64 {
        self.products.iter().map(|product| product * product).sum()
    }

    pub fn direction(&self, feature: &Feature) -> Direction {
        let Some(heights) = &self.heights else { return Direction::of(feature) };
        Direction::new(feature.values.iter().map(|&value| heights[step(feature, value)]))
    }
}

fn usable_slots(targets: &Targets) -> impl Iterator<Item = usize> {
    (0..targets.squares.len()).filter(|&slot| targets.squares[slot] >= LEAST_SQUARES)
}

/// The normal score that is as rare as a standard `score` of a gamma variable with this `skew`,
/// by Wilson and Hilferty's cube root.
fn unskewed(score: f64, skew: f64) -> f64 {
    6.0 / skew * ((1.0 + skew * score / 2.0).cbrt() - 1.0) + skew / 6.0
}

fn step(feature: &Feature, value: f32) -> usize {
    match feature.is_category() {
        true => Feature::level(value).min(MOST_STEPS - 1),
        false => ((value * RANGES_PER_DEVIATION + RANGES as f32 / 2.0) as usize).min(RANGES - 1),
    }
}

/// Steps fitted to one slot.
struct Fit {
    heights: Vec<f64>,
    statistic: f64,
    /// The share of what they explain that is more than luck.
    real: f64,
}

impl Fit {
    fn new(sums: &[f64], sizes: &[f64], variance: f64, skew: f64) -> Self {
        let (rows, imagined) = (sizes.iter().sum::<f64>(), IMAGINED_ROWS * (1.0 + skew * skew / 4.0));
        let heights: Vec<f64> = sums.iter().zip(sizes).map(|(sum, size)| sum / (size + imagined)).collect();
        let found = sums.iter().zip(&heights).map(|(sum, height)| sum * height).sum::<f64>() / variance;
        // By luck, `found` is about a scaled chi-squared, with more spread where a step expects few of a class.
        let (mut mean, mut spread) = (1e-9, 1e-9);
        for size in sizes.iter().filter(|size| **size > 0.0) {
            let (weight, free) = (size / (size + imagined), 1.0 - size / rows);
            mean += weight * free;
            spread += weight * weight * free * (2.0 + skew * skew / size);
        }
        let score = unskewed((found - mean) / spread.sqrt(), 2.0 * spread.sqrt() / mean);
        Self { heights, statistic: score.max(0.0).powi(2), real: (1.0 - mean / found.max(1e-9)).max(0.0) }
    }
}

//! An effect with a height for each level of a category, or for each range of a number.

use super::axes::dot;
use super::chance::unskewed;
use super::feature::Feature;
use super::linear::Direction;
use super::targets::Targets;

/// Levels are numbered as they first appear, and those beyond this share the last step.
const MOST_STEPS: usize = 256;
/// The ranges of a number, and how many of them fit in one deviation.
const RANGES: usize = 7;
const RANGES_PER_DEVIATION: f32 = 1.4;
/// Each step is pulled to the mean by so many rows, or more where a class is rare.
const IMAGINED_ROWS: f64 = 8.0;

pub struct Steps {
    heights: Vec<f64>,
    /// Chi-squared, as if with one degree of freedom.
    pub statistic: f64,
    /// The share of what they explain that is more than luck.
    real: f64,
}

impl Steps {
    /// Steps that follow the one slot which the feature tells most of, and their direction's product with
    /// each slot, less what the fitting gained by luck.
    pub fn fit(feature: &Feature, targets: &Targets) -> Option<(Self, Vec<f64>)> {
        let step_of_row: Vec<usize> = feature.values.iter().map(|&value| step(feature, value)).collect();
        let (rows, count) = (targets.n_rows() as f64, step_of_row.iter().max()? + 1);
        let (mut sizes, mut sums) = (vec![0.0; count], vec![0.0; count * targets.means.len()]);
        for (row, step) in step_of_row.into_iter().enumerate() {
            sizes[step] += 1.0;
            for &(slot, value) in targets.of(row) {
                sums[slot as usize * count + step] += f64::from(value);
            }
        }
        for (sums, &mean) in sums.chunks_mut(count).zip(&targets.means) {
            sums.iter_mut().zip(&sizes).for_each(|(sum, size)| *sum -= size * f64::from(mean));
        }
        let fits = targets
            .usable_slots()
            .map(|slot| Self::for_slot(&sums[slot * count..][..count], &sizes, targets, slot));
        let steps = fits.max_by(|a, b| a.statistic.total_cmp(&b.statistic))?;
        let moment = |power| {
            steps.heights.iter().zip(&sizes).map(|(height, size)| size * height.powi(power)).sum::<f64>()
        };
        let scale = (steps.real / (moment(2) - moment(1).powi(2) / rows).max(1e-12)).sqrt();
        let products = sums.chunks(count).map(|sums| scale * dot(sums, &steps.heights)).collect();
        Some((steps, products))
    }

    /// From each step's rows and its sum of the slot about the mean.
    fn for_slot(sums: &[f64], sizes: &[f64], targets: &Targets, slot: usize) -> Self {
        let (rows, lopsided) = (targets.n_rows() as f64, targets.skews[slot].powi(2));
        let imagined = IMAGINED_ROWS * (1.0 + lopsided / 4.0);
        let heights: Vec<f64> = sums.iter().zip(sizes).map(|(sum, size)| sum / (size + imagined)).collect();
        let found = dot(sums, &heights) * rows / targets.squares[slot];
        // By luck, `found` is about a scaled chi-squared, with more spread where a step expects few of a class.
        let (mut mean, mut variance) = (1e-9, 1e-9);
        for size in sizes.iter().filter(|size| **size > 0.0) {
            let (weight, free) = (size / (size + imagined), 1.0 - size / rows);
            mean += weight * free;
            variance += weight * weight * free * (2.0 + lopsided / size);
        }
        let score = unskewed((found - mean) / variance.sqrt(), 2.0 * variance.sqrt() / mean);
        Self { heights, statistic: score.max(0.0).powi(2), real: (1.0 - mean / found.max(1e-9)).max(0.0) }
    }

    pub fn direction(&self, feature: &Feature) -> Direction {
        Direction::new(feature.values.iter().map(|&value| self.heights[step(feature, value)] as f32))
    }
}

fn step(feature: &Feature, value: f32) -> usize {
    match feature.is_category() {
        true => Feature::level(value).min(MOST_STEPS - 1),
        false => ((value * RANGES_PER_DEVIATION + RANGES as f32 / 2.0) as usize).min(RANGES - 1),
    }
}

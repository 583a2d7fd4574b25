//! Columns on one robust scale.

use crate::table::column::{mean_and_deviation, normalise, number_levels, write_mid_ranks};
use crate::table::{Kind, sorted};

/// The share of each tail that is pulled in before scaling.
const TAIL: f64 = 0.01;
/// What two levels of a category differ by, squared.
const MISMATCH: f64 = 2.0;
/// The most that the levels of a two-valued column can differ, squared, which a level of about 3% reaches.
const LARGEST_MISMATCH: f64 = 36.0;

/// One column. Two rows differ by `min((a - b)^2, cap)`, which is at most about 2 on average.
pub struct Feature {
    pub values: Vec<f32>,
    pub cap: f32,
}

impl Feature {
    /// Whether it has over two levels, with no order.
    pub fn is_category(&self) -> bool {
        self.cap.is_finite()
    }

    /// The number of the level that a category's `value` stands for. Gaps are level 0.
    pub fn level(value: f32) -> usize {
        (value / (MISMATCH as f32).sqrt() + 1.5) as usize
    }

    pub fn new(mut values: Vec<f64>, kind: Kind) -> Self {
        let mut known = values.iter().filter(|value| !value.is_nan());
        let first = known.next();
        let second = known.find(|&value| Some(value) != first);
        let two_valued = known.all(|value| Some(value) == first || Some(value) == second);
        if kind != Kind::Categorical && !two_valued {
            return Self { values: standardise(values), cap: f32::INFINITY };
        }
        let levels = number_levels(&mut values);
        // A gap takes the mean of two levels, and is a level of its own among more.
        let (mismatch, gap, cap) = if levels > 2 {
            (MISMATCH, -1.0, MISMATCH as f32)
        } else {
            let counts =
                [0.0, 1.0].map(|level| values.iter().filter(|&&value| value == level).count() as f64);
            let known = (counts[0] + counts[1]).max(1.0);
            ((2.0 / impurity(&counts, known)).min(LARGEST_MISMATCH), counts[1] / known, f32::INFINITY)
        };
        let spaced = |level: f64| (if level.is_nan() { gap } else { level } * mismatch.sqrt()) as f32;
        Self { values: values.into_iter().map(spaced).collect(), cap }
    }
}

/// The chance that two of so many `rows` fall in different groups of these `sizes`.
pub fn impurity(sizes: &[f64], rows: f64) -> f64 {
    1.0 - sizes.iter().map(|size| (size / rows).powi(2)).sum::<f64>()
}

/// A blend of clipped standard scores and ranks, which neither outliers nor heavy tails can squash.
/// Gaps take the median.
fn standardise(mut values: Vec<f64>) -> Vec<f32> {
    let cells = sorted(&values, |row| (row as u32, 0));
    let (last, median) = (cells.len() - 1, cells[cells.len() / 2].value);
    let tail = (TAIL * cells.len() as f64).ceil() as usize;
    let (mut low, mut high) = (cells[tail.min(last)].value, cells[last.saturating_sub(tail)].value);
    if low >= high {
        (low, high) = (cells[0].value, cells[last].value);
    }
    values.iter_mut().for_each(|value| *value = if value.is_nan() { median } else { value.clamp(low, high) });
    normalise(&mut values, low, high);
    let mut ranks = vec![last as f64 / 2.0; values.len()];
    write_mid_ranks(&cells, &mut ranks);
    let ((mean, deviation), (mean_rank, rank_deviation)) =
        (mean_and_deviation(&values), mean_and_deviation(&ranks));
    // Ranks count only as far as the values' spacing has been lost to their tails.
    let agreement =
        values.iter().zip(&ranks).map(|(value, rank)| (value - mean) * (rank - mean_rank)).sum::<f64>()
            / (deviation * rank_deviation * (values.len() - 1) as f64);
    let share = (2.0 * (0.85 - agreement)).clamp(0.0, 0.8);
    let blend = |(value, rank): (f64, f64)| {
        (1.0 - share) * (value - mean) / deviation + share * (rank - mean_rank) / rank_deviation
    };
    values.into_iter().zip(ranks).map(|pair| blend(pair) as f32).collect()
}

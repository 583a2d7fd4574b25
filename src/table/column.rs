//! One column, scaled so that every kind has the same difference:
//! `min(cap, |a - b| / (width of a + width of b))`, and 0 where that is undefined.

use rustc_hash::FxHashMap;

use super::profile::{Kind, Profile};
use super::{Cell, Dataset, sorted};
use crate::named::named;

named! {
    /// How numeric columns are put on one scale.
    Scale, "scale" {
        MinMax = "minmax": "to the range 0 to 1",
        Rank = "rank": "mid-ranks, to the range 0 to 1",
        None = "none": "left as they are",
    }
}

/// What becomes of numeric columns.
#[derive(Debug, Clone, Copy)]
pub enum Numbers {
    Scaled(Scale),
    /// Each value becomes an interval of two standard deviations either way.
    Intervals,
}

/// The relative error of a difference between two values rounded to `f32`, with a margin.
const F32_ERROR: f64 = 1.5 * f32::EPSILON as f64;
/// Beyond this, squares overflow in `f32`.
const F32_RANGE: f64 = 1e15;

/// What the engine may assume about a column.
#[derive(Debug, Clone, Copy)]
pub struct Traits {
    /// The largest difference.
    pub cap: f64,
    /// Whether the difference is simply `|a - b|`.
    pub plain: bool,
    pub gaps: bool,
    /// Whether cells have widths of their own.
    pub wide: bool,
    /// Every difference is a multiple of `1 / grid`; 0 if there is no such step.
    pub grid: u32,
    /// Subtracted before rounding to `f32`.
    pub origin: f64,
    /// How far a difference in `f32` can be from the true one.
    pub error: f64,
}

impl Traits {
    pub const ZERO: Self =
        Self { cap: f64::INFINITY, plain: true, gaps: false, wide: false, grid: 1, origin: 0.0, error: 0.0 };
}

pub struct Column {
    pub values: Vec<f64>,
    /// Half-widths if `traits.wide`, and otherwise empty.
    pub widths: Vec<f64>,
    pub traits: Traits,
}

impl Column {
    pub fn new(data: &Dataset, profile: &Profile, rows: &[u32], numbers: Numbers) -> Self {
        let mut values = data.read(profile.column, rows);
        let gaps = profile.missing > 0;
        let base = Traits { gaps, plain: !gaps, error: F32_ERROR, ..Traits::ZERO };
        let capped = Traits { cap: 1.0, plain: false, grid: 0, ..base };
        let span = profile.max - profile.min;
        let traits = match (profile.kind, numbers) {
            (Kind::Interval, _) => return intervals(values, data.read_upper(profile.column, rows), capped),
            (Kind::Categorical, _) => {
                let exact_in_f32 = number_levels(&mut values) < 1 << 24;
                Traits { grid: 1, error: if exact_in_f32 { 0.0 } else { f64::INFINITY }, ..capped }
            }
            (_, Numbers::Scaled(Scale::MinMax)) => {
                normalise(&mut values, profile.min, profile.max);
                Traits { grid: if profile.whole && span <= 1e6 { span as u32 } else { 0 }, ..base }
            }
            (_, Numbers::Scaled(Scale::Rank)) => {
                rank(&mut values);
                Traits { grid: 0, ..base }
            }
            (_, Numbers::Scaled(Scale::None)) => {
                let error = if span < F32_RANGE { span * F32_ERROR } else { f64::INFINITY };
                Traits { grid: profile.whole.into(), origin: profile.min, error, ..base }
            }
            (_, Numbers::Intervals) => {
                // Equal widths divide every gap alike, so they can be folded into the values.
                normalise(&mut values, profile.min, profile.max);
                let widths = 4.0 * mean_and_deviation(&values).1;
                values.iter_mut().for_each(|value| *value /= widths);
                Traits { error: F32_ERROR / widths, ..capped }
            }
        };
        Self { values, widths: Vec::new(), traits }
    }
}

/// A column's values, or the centres of its intervals.
pub fn read_centres(data: &Dataset, profile: &Profile, rows: &[u32]) -> Vec<f64> {
    let mut values = data.read(profile.column, rows);
    if profile.kind == Kind::Interval {
        let uppers = data.read_upper(profile.column, rows);
        values.iter_mut().zip(uppers).for_each(|(lower, upper)| *lower = lower.midpoint(upper));
    }
    values
}

pub fn normalise(values: &mut [f64], min: f64, max: f64) {
    let shrink = if (max - min).is_finite() { 1.0 } else { 0.5 };
    let (min, span) = (min * shrink, max * shrink - min * shrink);
    values.iter_mut().for_each(|value| *value = (*value * shrink - min) / span);
}

/// The mean and sample standard deviation of the known values.
pub fn mean_and_deviation(values: &[f64]) -> (f64, f64) {
    let known = || values.iter().filter(|value| !value.is_nan());
    let count = known().count() as f64;
    let mean = known().sum::<f64>() / count;
    (mean, (known().map(|value| (value - mean).powi(2)).sum::<f64>() / (count - 1.0).max(1.0)).sqrt())
}

/// Numbers the levels in order of appearance, so that the caller's codes never affect a result.
pub fn number_levels(values: &mut [f64]) -> usize {
    let mut codes = FxHashMap::default();
    for value in values.iter_mut().filter(|value| !value.is_nan()) {
        let next = codes.len() as f64;
        *value = *codes.entry(value.to_bits()).or_insert(next);
    }
    codes.len()
}

/// Replaces known values by their mid-ranks, scaled to the range 0 to 1.
fn rank(values: &mut [f64]) {
    let cells = sorted(values, |row| (row as u32, 0));
    write_mid_ranks(&cells, values);
    let [first, last] = [0, cells.len() - 1].map(|at| values[cells[at].row as usize]);
    normalise(values, first, last);
}

/// Writes the mid-rank of each of the sorted `cells` to its row of `ranks`.
pub fn write_mid_ranks(cells: &[Cell], ranks: &mut [f64]) {
    let mut before = 0;
    for equal in cells.chunk_by(|a, b| a.value == b.value) {
        let rank = before as f64 + (equal.len() - 1) as f64 / 2.0;
        equal.iter().for_each(|cell| ranks[cell.row as usize] = rank);
        before += equal.len();
    }
}

fn intervals(mut values: Vec<f64>, mut widths: Vec<f64>, traits: Traits) -> Column {
    // A power of two changes no ratio, and keeps sums finite and values within `f32`.
    let largest = values.iter().chain(&widths).fold(f64::MIN_POSITIVE, |largest, end| largest.max(end.abs()));
    let unit = 2f64.powi(-(largest.log2().ceil() as i32).min(1022));
    for (lower, upper) in values.iter_mut().zip(&mut widths) {
        let (low, high) = (*lower * unit, *upper * unit);
        (*lower, *upper) = ((low + high) / 2.0 + 0.0, ((high - low) / 2.0).max(0.0));
    }
    let origin = values.iter().copied().fold(f64::INFINITY, f64::min);
    let span = values.iter().fold(0.0f64, |span, value| span.max(value - origin));
    let narrowest = widths.iter().copied().filter(|&width| width > 0.0).fold(f64::INFINITY, f64::min);
    let cells = values.iter().zip(&widths);
    let mut points: Vec<f64> = cells.filter(|(_, width)| **width == 0.0).map(|(value, _)| *value).collect();
    points.sort_unstable_by(f64::total_cmp);
    let points_merge =
        points.windows(2).any(|pair| pair[0] < pair[1] && pair[1] - pair[0] <= span * F32_ERROR + 1e-30);
    let error = match points_merge || narrowest < 1e-30 {
        true => f64::INFINITY,
        false => F32_ERROR * (span / narrowest + 2.0),
    };
    Column { values, widths, traits: Traits { wide: true, origin, error, ..traits } }
}

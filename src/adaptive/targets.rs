//! Every kind of target in one form.

use super::feature::{Feature, impurity};
use crate::table::{Kind, Output, Target};

/// A handful of rows can correlate with anything, so a slot is tested only with this sum of squares.
const LEAST_SQUARES: f64 = 2.0;

/// The target as numbers in slots: an indicator for each class or label, or a real value.
pub struct Targets {
    /// Each row's slots that are not zero.
    pub entries: Vec<(u32, f32)>,
    pub starts: Vec<usize>,
    pub means: Vec<f32>,
    /// Each slot's sum of squares about its mean.
    pub squares: Vec<f64>,
    pub skews: Vec<f64>,
    /// The mean size of a class, or all rows where there are no classes.
    pub class_size: f64,
    /// Whether each row is in one class, which has a slot unless there are only two.
    pub exclusive: bool,
}

impl Targets {
    pub fn new(target: &Target, picks: &[usize]) -> Self {
        let (mut by_row, mut slots) = (vec![Vec::new(); picks.len()], 0);
        let mut class_size = picks.len() as f64;
        for output in &target.outputs {
            match output {
                Output::Real(values) => {
                    let values =
                        Feature::new(picks.iter().map(|&row| values[row]).collect(), Kind::Numeric).values;
                    by_row.iter_mut().zip(values).for_each(|(entries, value)| entries.push((slots, value)));
                    slots += 1;
                }
                Output::Classes(classes) => {
                    // Of two classes, one says all.
                    let silent = (classes.count() <= 2)
                        .then(|| u32::from(classes.sizes[0] < classes.sizes[classes.count() - 1]));
                    let mut slot_of = rustc_hash::FxHashMap::default();
                    for (entries, &row) in
                        by_row.iter_mut().zip(picks).filter(|(_, row)| Some(classes.of_row[**row]) != silent)
                    {
                        let next = slots + slot_of.len() as u32;
                        entries.push((*slot_of.entry(classes.of_row[row]).or_insert(next), 1.0));
                    }
                    slots += slot_of.len() as u32;
                    class_size = class_size.min(picks.len() as f64 / classes.count() as f64);
                }
            }
        }
        let mut starts = vec![0];
        by_row.iter().for_each(|entries| starts.push(starts[starts.len() - 1] + entries.len()));
        let (entries, rows) = (by_row.concat(), picks.len() as f64);
        let mut moments = vec![Moments::default(); slots as usize];
        entries.iter().for_each(|&(slot, value)| moments[slot as usize].add(value));
        Self {
            entries,
            starts,
            means: moments.iter().map(|moments| moments.mean(rows) as f32).collect(),
            squares: moments.iter().map(|moments| moments.variance(rows) * rows).collect(),
            skews: moments.iter().map(|moments| moments.skew(rows)).collect(),
            class_size,
            exclusive: matches!(target.outputs[..], [Output::Classes(_)]),
        }
    }

    pub fn n_rows(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn usable_slots(&self) -> impl Iterator<Item = usize> {
        (0..self.squares.len()).filter(|&slot| self.squares[slot] >= LEAST_SQUARES)
    }

    /// The rows in each slot and then in none, if the targets are classes.
    pub fn class_sizes(&self) -> Option<Vec<f64>> {
        let mut sizes = self.exclusive.then(|| vec![0.0; self.means.len()])?;
        self.entries.iter().for_each(|&(slot, _)| sizes[slot as usize] += 1.0);
        sizes.extend(Some((self.n_rows() - self.entries.len()) as f64).filter(|&rest| rest > 0.0));
        Some(sizes)
    }

    /// How many times more the target would vary if its classes were even: 1 if they are or if it has none,
    /// and about 25 for a class of 1% beside one other.
    pub fn imbalance(&self) -> f64 {
        let Some(sizes) = self.class_sizes().filter(|sizes| sizes.len() > 1) else { return 1.0 };
        (1.0 - 1.0 / sizes.len() as f64) / impurity(&sizes, self.n_rows() as f64)
    }

    #[inline(always)]
    pub fn of(&self, row: usize) -> &[(u32, f32)] {
        &self.entries[self.starts[row]..self.starts[row + 1]]
    }
}

/// The sums of some values' first three powers. Zeros need not be added.
#[derive(Clone, Default)]
struct Moments([f64; 3]);

impl Moments {
    fn add(&mut self, value: f32) {
        self.0.iter_mut().zip(1..).for_each(|(sum, power)| *sum += f64::from(value).powi(power));
    }

    fn mean(&self, rows: f64) -> f64 {
        self.0[0] / rows
    }

    fn variance(&self, rows: f64) -> f64 {
        self.0[1] / rows - self.mean(rows).powi(2)
    }

    fn skew(&self, rows: f64) -> f64 {
        let (mean, variance) = (self.mean(rows), self.variance(rows).max(1e-12));
        (self.0[2] / rows - 3.0 * mean * variance - mean.powi(3)) / variance.powf(1.5)
    }
}

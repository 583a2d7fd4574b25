//! The rows that the search looks at, with columns on one robust scale.

use rand::Rng;
use rand::seq::SliceRandom;

use crate::error::Result;
use crate::run::{Run, reserve};
use crate::table::column::{mean_and_deviation, normalise, number_levels, read_centres, write_mid_ranks};
use crate::table::{Dataset, Kind, Output, Survey, Target, columns_per_task, sorted};

const MOST_ROWS: usize = 4096;
/// Very wide tables get fewer rows, down to the least.
const MOST_CELLS: usize = 1 << 25;
const LEAST_ROWS: usize = 512;
/// The share of each tail that is pulled in before scaling.
const TAIL: f64 = 0.01;
/// The most that the levels of a two-valued column can differ, squared, which a level of about 3% reaches.
const LARGEST_MISMATCH: f64 = 36.0;

/// One column. Two rows differ by `min((a - b)^2, cap)`, which is at most about 2 on average.
pub struct Feature {
    pub values: Vec<f32>,
    pub cap: f32,
}

/// The target as numbers in slots: an indicator for each class or label, or a real value.
pub struct Targets {
    /// Each row's slots that are not zero.
    pub entries: Vec<(u32, f32)>,
    pub starts: Vec<usize>,
    pub means: Vec<f32>,
    /// The mean size of a class, or all rows where there are no classes.
    pub class_size: f64,
    /// Whether each row is in one class, which has a slot unless there are only two.
    exclusive: bool,
}

pub struct Sample {
    pub features: Vec<Feature>,
    pub targets: Targets,
}

impl Sample {
    pub fn new(
        run: &Run,
        data: &Dataset,
        survey: &Survey,
        target: &Target,
        random: &mut impl Rng,
    ) -> Result<Self> {
        let most = (MOST_CELLS / survey.features.len()).clamp(LEAST_ROWS, MOST_ROWS);
        let picks = pick_rows(survey.rows.len(), most, target, random);
        reserve("the sample of rows", picks.len().saturating_mul(survey.features.len() * 5))?;
        let rows: Vec<u32> = picks.iter().map(|&pick| survey.rows[pick]).collect();
        let parts = run.map(survey.features.chunks(columns_per_task(rows.len())), |profiles| {
            let read = |profile| read_centres(data, profile, &rows);
            Ok(profiles.iter().map(|profile| Feature::new(read(profile), profile.kind)).collect::<Vec<_>>())
        })?;
        Ok(Self { features: parts.into_iter().flatten().collect(), targets: Targets::new(target, &picks) })
    }

    pub fn n_rows(&self) -> usize {
        self.targets.n_rows()
    }
}

/// Up to `most` of the rows, in random order, with rare classes kept from vanishing.
fn pick_rows(rows: usize, most: usize, target: &Target, random: &mut impl Rng) -> Vec<usize> {
    let mut picks = rand::seq::index::sample(random, rows, most.min(rows)).into_vec();
    if let [Output::Classes(classes)] = &target.outputs[..]
        && rows > most
    {
        let least = most / (8 * classes.count());
        let mut counts = vec![0; classes.count()];
        picks.iter().for_each(|&row| counts[classes.of_row[row] as usize] += 1);
        picks.sort_unstable();
        let is_short =
            |&row: &usize| counts[classes.of_row[row] as usize] < least && picks.binary_search(&row).is_err();
        let mut spare: Vec<usize> = (0..rows).filter(is_short).collect();
        spare.shuffle(random);
        picks.extend(spare.into_iter().filter(|&row| {
            let count = &mut counts[classes.of_row[row] as usize];
            *count += 1;
            *count <= least
        }));
        picks.shuffle(random);
    }
    picks
}

impl Feature {
    fn new(mut values: Vec<f64>, kind: Kind) -> Self {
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
            (2.0, -1.0, 2.0)
        } else {
            let counts =
                [0.0, 1.0].map(|level| values.iter().filter(|&&value| value == level).count() as f64);
            let known = (counts[0] + counts[1]).max(1.0);
            let unequal = 1.0 - counts.iter().map(|count| (count / known).powi(2)).sum::<f64>();
            ((2.0 / unequal).min(LARGEST_MISMATCH), counts[1] / known, f32::INFINITY)
        };
        let spaced = |level: f64| (if level.is_nan() { gap } else { level } * mismatch.sqrt()) as f32;
        Self { values: values.into_iter().map(spaced).collect(), cap }
    }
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

impl Targets {
    fn new(target: &Target, picks: &[usize]) -> Self {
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
        let (mut starts, mut means) = (vec![0], vec![0.0; slots as usize]);
        by_row.iter().for_each(|entries| starts.push(starts[starts.len() - 1] + entries.len()));
        let entries = by_row.concat();
        entries.iter().for_each(|&(slot, value)| means[slot as usize] += value / picks.len() as f32);
        Self {
            entries,
            starts,
            means,
            class_size,
            exclusive: matches!(target.outputs[..], [Output::Classes(_)]),
        }
    }

    pub fn n_rows(&self) -> usize {
        self.starts.len() - 1
    }

    /// The rows in each slot and then in none, if the targets are classes.
    pub fn class_sizes(&self) -> Option<Vec<f64>> {
        let mut sizes = self.exclusive.then(|| vec![0.0; self.means.len()])?;
        self.entries.iter().for_each(|&(slot, _)| sizes[slot as usize] += 1.0);
        sizes.extend(Some((self.n_rows() - self.entries.len()) as f64).filter(|&rest| rest > 0.0));
        Some(sizes)
    }

    #[inline(always)]
    pub fn of(&self, row: usize) -> &[(u32, f32)] {
        &self.entries[self.starts[row]..self.starts[row + 1]]
    }
}

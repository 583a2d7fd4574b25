//! The rows that the search looks at.

use rand::Rng;
use rand::seq::SliceRandom;

use super::feature::Feature;
use super::targets::Targets;
use crate::error::Result;
use crate::run::{Run, reserve};
use crate::table::column::read_centres;
use crate::table::{Dataset, Output, Survey, Target, columns_per_task};

/// The rows among which neighbours are sought. Very wide tables get fewer, down to the least.
const MOST_ROWS: usize = 4096;
const MOST_CELLS: usize = 1 << 25;
const LEAST_ROWS: usize = 512;
/// The rows on which each feature's own effect is measured, which costs far less.
const MOST_BROAD_ROWS: usize = 1 << 17;
const MOST_BROAD_CELLS: usize = 1 << 24;

pub struct Sample {
    pub features: Vec<Feature>,
    pub targets: Targets,
}

impl Sample {
    /// A sample for neighbours, in random order, and a broader one if there are rows to spare.
    pub fn draw(
        run: &Run,
        data: &Dataset,
        survey: &Survey,
        target: &Target,
        random: &mut impl Rng,
    ) -> Result<(Self, Option<Self>)> {
        let (rows, width) = (survey.rows.len(), survey.features.len());
        let picks = pick_rows(rows, (MOST_CELLS / width).clamp(LEAST_ROWS, MOST_ROWS), target, random);
        let most = (MOST_BROAD_CELLS / (width + target.outputs.len())).min(MOST_BROAD_ROWS);
        let broad = (rows.min(most) > picks.len()).then(|| {
            let mut picks = pick_rows(rows, most, target, random);
            picks.sort_unstable();
            Self::new(run, data, survey, target, &picks)
        });
        Ok((Self::new(run, data, survey, target, &picks)?, broad.transpose()?))
    }

    fn new(run: &Run, data: &Dataset, survey: &Survey, target: &Target, picks: &[usize]) -> Result<Self> {
        reserve("the sample of rows", picks.len().saturating_mul(survey.features.len() * 5))?;
        let rows: Vec<u32> = picks.iter().map(|&pick| survey.rows[pick]).collect();
        let parts = run.map(survey.features.chunks(columns_per_task(rows.len())), |profiles| {
            let read = |profile| read_centres(data, profile, &rows);
            Ok(profiles.iter().map(|profile| Feature::new(read(profile), profile.kind)).collect::<Vec<_>>())
        })?;
        Ok(Self { features: parts.into_iter().flatten().collect(), targets: Targets::new(target, picks) })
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

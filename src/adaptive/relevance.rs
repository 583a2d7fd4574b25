//! What each feature says of the target on its own, and whether that is more than chance.

use super::linear::{Direction, explained, squares, strongest};
use super::neighbours::Score;
use super::sample::Sample;
use crate::error::Result;
use crate::run::Run;
use crate::table::columns_per_task;

/// The variances of the effects that a relevant feature may have, in squared standard errors.
const EFFECTS: [f64; 3] = [4.0, 16.0, 64.0];
/// Useless features imagined beside the real ones, so that a few columns of noise do not look relevant.
const IMAGINED_USELESS: f64 = 10.0;
const REFINEMENTS: usize = 30;

/// Every feature's correlation with the target.
pub struct Screening {
    /// The share of variance that it explains, as a line or a bowl.
    explained: Vec<f64>,
    /// The chi-squared statistic of its strongest correlation with a slot.
    statistics: Vec<f64>,
    slots: f64,
}

impl Screening {
    pub fn new(run: &Run, sample: &Sample) -> Result<Self> {
        let (targets, rows, squares) = (&sample.targets, sample.n_rows(), squares(&sample.targets));
        let parts = run.map(sample.features.chunks(columns_per_task(rows)), |features| {
            let screen = |feature| {
                let line = Direction::of(feature).products(targets);
                let bowl = Direction::new(feature.values.iter().map(|value| value.abs())).products(targets);
                let unexplained = (1.0 - strongest(&line, &squares)).max(1e-12);
                (
                    explained(&line, &squares) + 0.5 * explained(&bowl, &squares),
                    -(rows as f64 - 2.5) * unexplained.ln(),
                )
            };
            Ok(features.iter().map(screen).collect::<Vec<_>>())
        })?;
        let (explained, statistics) = parts.into_iter().flatten().unzip();
        Ok(Self { explained, statistics, slots: squares.len().max(1) as f64 })
    }

    /// The `count` most promising features, best first, and then those `included`.
    pub fn best(&self, count: usize, included: &[usize]) -> Vec<usize> {
        let mut features: Vec<usize> = (0..self.explained.len()).filter(|f| !included.contains(f)).collect();
        features.sort_by(|&a, &b| self.explained[b].total_cmp(&self.explained[a]));
        features.truncate(count);
        features.extend(included);
        features
    }

    /// Whether some correlation is above the best by chance, at about the 1% level.
    pub fn shows_signal(&self) -> bool {
        let chance = 2.0 * (self.statistics.len() as f64 * self.slots).ln();
        self.statistics.iter().any(|&statistic| statistic > chance + 5.0)
    }

    /// The probability that each of `features` is relevant, given also its score `alone`. The share of
    /// relevant features is estimated from the table: the more stand out, the less each has to.
    pub fn beliefs(&self, features: &[usize], alone: &[Score]) -> Vec<f64> {
        // Any one slot may be the one that a feature tells of.
        let mut factors: Vec<f64> =
            self.statistics.iter().map(|&statistic| bayes_factor(statistic) / self.slots).collect();
        for (&feature, score) in features.iter().zip(alone) {
            factors[feature] = factors[feature].max(bayes_factor(score.evidence.max(0.0).powi(2)) / 2.0);
        }
        let belief = |share: f64, factor: f64| share * factor / (1.0 - share + share * factor);
        let share = (0..REFINEMENTS).fold(1.0 / (factors.len() as f64).sqrt().max(2.0), |share, _| {
            let relevant: f64 = factors.iter().map(|&factor| belief(share, factor)).sum();
            relevant / (factors.len() as f64 + IMAGINED_USELESS)
        });
        features.iter().map(|&feature| belief(share, factors[feature])).collect()
    }
}

/// How much likelier a chi-squared `statistic` is for a relevant feature than for a useless one.
fn bayes_factor(statistic: f64) -> f64 {
    let factor = |effect: f64| {
        (statistic.clamp(0.0, 200.0) / 2.0 * effect / (1.0 + effect)).exp() / (1.0 + effect).sqrt()
    };
    EFFECTS.into_iter().map(factor).sum::<f64>() / EFFECTS.len() as f64
}

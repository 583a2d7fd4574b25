//! What each feature says of the target on its own, and whether that is more than chance.

use super::effect::Effect;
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

pub struct Screening {
    pub effects: Vec<Effect>,
    slots: f64,
}

impl Screening {
    pub fn new(run: &Run, sample: &Sample) -> Result<Self> {
        let targets = &sample.targets;
        let parts = run.map(sample.features.chunks(columns_per_task(sample.n_rows())), |features| {
            Ok(features.iter().map(|feature| Effect::new(feature, targets)).collect::<Vec<_>>())
        })?;
        Ok(Self { effects: parts.into_iter().flatten().collect(), slots: targets.means.len().max(1) as f64 })
    }

    /// The `count` most promising features, best first, and then those `included`.
    pub fn best(&self, count: usize, included: &[usize]) -> Vec<usize> {
        let explained: Vec<f64> = self.effects.iter().map(Effect::explained).collect();
        let mut features: Vec<usize> = (0..explained.len()).filter(|f| !included.contains(f)).collect();
        features.sort_by(|&a, &b| explained[b].total_cmp(&explained[a]));
        features.truncate(count);
        features.extend(included);
        features
    }

    /// Whether some correlation is above the best by chance, at about the 1% level.
    pub fn shows_signal(&self) -> bool {
        let chance = 2.0 * (self.effects.len() as f64 * self.slots).ln();
        self.effects.iter().any(|effect| effect.cautious > chance + 5.0)
    }

    /// The probability that each of `features` is relevant, given also its score `alone`.
    pub fn beliefs(&self, features: &[usize], alone: &[Score]) -> Vec<f64> {
        // Any one slot may be the one that a feature tells of.
        let mut factors: Vec<f64> =
            self.effects.iter().map(|effect| bayes_factor(effect.statistic) / self.slots).collect();
        for (&feature, score) in features.iter().zip(alone) {
            factors[feature] = factors[feature].max(bayes_factor(score.evidence.max(0.0).powi(2)) / 2.0);
        }
        let beliefs = beliefs(&factors);
        features.iter().map(|&feature| beliefs[feature]).collect()
    }
}

/// The probability that each of some effects is real, from their Bayes `factors`. The share of real ones
/// is estimated from them all: the more stand out, the less each has to.
pub fn beliefs(factors: &[f64]) -> Vec<f64> {
    let belief = |share: f64, factor: f64| share * factor / (1.0 - share + share * factor);
    let share = (0..REFINEMENTS).fold(1.0 / (factors.len() as f64).sqrt().max(2.0), |share, _| {
        let relevant: f64 = factors.iter().map(|&factor| belief(share, factor)).sum();
        relevant / (factors.len() as f64 + IMAGINED_USELESS)
    });
    factors.iter().map(|&factor| belief(share, factor)).collect()
}

/// How much likelier a chi-squared `statistic` is for a relevant feature than for a useless one.
pub fn bayes_factor(statistic: f64) -> f64 {
    let factor = |effect: f64| {
        (statistic.clamp(0.0, 200.0) / 2.0 * effect / (1.0 + effect)).exp() / (1.0 + effect).sqrt()
    };
    EFFECTS.into_iter().map(factor).sum::<f64>() / EFFECTS.len() as f64
}

//! What each feature says of the target on its own, and whether that is more than chance.

use super::chance::{bayes_factor, beliefs};
use super::effect::Effect;
use super::neighbours::Score;
use super::sample::Sample;
use crate::error::Result;
use crate::run::Run;
use crate::table::columns_per_task;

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

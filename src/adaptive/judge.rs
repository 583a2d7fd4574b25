//! Weighs what the neighbours say of each candidate against what the steadier, simpler models say.

use super::additive::Additive;
use super::candidate::Candidate;
use super::chance::{bayes_factor, beliefs};
use super::merit::{Gain, Merit};
use super::separation::Separation;
use super::targets::Targets;
use crate::error::Result;
use crate::run::Run;

const CANDIDATES_PER_TASK: usize = 64;

pub struct Judge {
    pub merit: Merit,
    class_sizes: Option<Vec<f64>>,
    /// The target's sum of squares.
    total: f64,
    rows: usize,
}

pub struct Opinion {
    /// Comparable only among the rivals for one place.
    pub merit: f64,
    pub gain: Gain,
}

impl Judge {
    /// For the `targets` of the broad sample.
    pub fn new(merit: Merit, targets: &Targets) -> Self {
        let total = targets.squares.iter().sum::<f64>().max(1e-9);
        Self { merit, class_sizes: targets.class_sizes(), total, rows: targets.n_rows() }
    }

    /// Judges `rivals` that reach these `skills` beside the `chosen`, whose own skill is at most `before`.
    pub fn weigh(
        &self,
        run: &Run,
        chosen: &[&Candidate],
        before: f64,
        rivals: &[&Candidate],
        skills: &[f64],
    ) -> Result<Vec<Opinion>> {
        let chosen: Vec<_> = chosen.iter().map(|chosen| &chosen.summary).collect();
        let additive = Additive::new(self.total, self.rows, &chosen);
        let separation = self.class_sizes.as_ref().and_then(|sizes| Separation::new(sizes, &chosen));
        let model = |Candidate { summary, .. }: &Candidate| {
            let penalty = |it: &Separation| self.merit.penalty(it.error_with(summary), it.classes());
            (additive.as_ref().map_or(0.0, |it| it.gain(summary)), separation.as_ref().map_or(0.0, penalty))
        };
        let parts = run.map(rivals.chunks(CANDIDATES_PER_TASK), |part| {
            Ok(part.iter().map(|rival| model(rival)).collect::<Vec<_>>())
        })?;
        let (gains, penalties): (Vec<f64>, Vec<f64>) = parts.into_iter().flatten().unzip();
        let surprises = surprises(skills, &gains, before);
        let (trusts, explained) = match &additive {
            Some(additive) => (self.trusts(skills, &surprises), additive.skill()),
            None => (vec![1.0; rivals.len()], 0.0),
        };
        let opinion = |at: usize| Opinion {
            merit: gains[at] + trusts[at] * surprises[at] - penalties[at],
            gain: Gain { additive: gains[at], trust: trusts[at], explained },
        };
        Ok((0..rivals.len()).map(opinion).collect())
    }

    /// How far each of the `surprises` is believed: wholly where it stands out from the noise in the `skills`.
    fn trusts(&self, skills: &[f64], surprises: &[f64]) -> Vec<f64> {
        let best = skills.iter().copied().fold(0.0, f64::max);
        let (noise, least) = (self.merit.noise(best), self.merit.least_trust(best));
        let factors: Vec<f64> =
            surprises.iter().map(|surprise| bayes_factor((surprise / noise).powi(2))).collect();
        // Squared, since the luckiest of many useless rivals earns a little belief.
        beliefs(&factors).into_iter().map(|belief| least + (1.0 - least) * belief * belief).collect()
    }
}

/// The skill of each rival beyond its additive gain and beyond a useless feature's skill. The middle
/// rival stands for a useless one, unless it betters the skill `before`.
fn surprises(skills: &[f64], gains: &[f64], before: f64) -> Vec<f64> {
    let rests: Vec<f64> = skills.iter().zip(gains).map(|(skill, gain)| skill - gain).collect();
    let mut sorted = rests.clone();
    sorted.sort_by(f64::total_cmp);
    let useless = sorted.get(sorted.len() / 2).map_or(before, |middle| middle.min(before));
    rests.into_iter().map(|rest| rest - useless).collect()
}

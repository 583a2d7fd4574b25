//! What is known of one feature during the search.

use super::axes::Summary;
use super::effect::Effect;
use super::feature::Feature;
use super::linear::Direction;
use super::neighbours::Score;
use crate::run::Run;

/// A squared correlation above this makes a copy.
const COPY: f64 = 0.995;

pub struct Candidate {
    pub feature: usize,
    /// Its values on the neighbours' rows.
    values: Direction,
    /// Its effect on the rows of the broad sample.
    effect: Direction,
    pub summary: Summary,
    /// Its skill on its own.
    pub alone: f64,
    /// The probability that it goes with the target on its own.
    pub belief: f64,
    /// Its highest squared correlation with a chosen feature.
    pub overlap: f64,
    /// With the chosen features, if it has been scored since the last was taken.
    pub score: Option<Score>,
}

impl Candidate {
    pub fn new(
        feature: usize,
        values: &Feature,
        (effect, broad): (&Effect, &Feature),
        alone: Score,
        belief: f64,
    ) -> Self {
        Self {
            feature,
            values: Direction::of(values),
            effect: effect.direction(broad),
            summary: Summary { products: effect.products.clone(), correlations: Vec::new(), place: 0 },
            alone: alone.skill,
            belief,
            overlap: 0.0,
            score: Some(alone),
        }
    }

    pub fn skill(&self) -> f64 {
        self.score.map_or(0.0, |score| score.skill)
    }

    pub fn is_copy(&self) -> bool {
        self.overlap > COPY
    }

    pub fn copies(&self, run: &Run, other: &Self) -> bool {
        self.overlap_with(run, other) > COPY
    }

    fn overlap_with(&self, run: &Run, other: &Self) -> f64 {
        self.values.dot(run, &other.values).powi(2)
    }

    /// Gives it the next place among the chosen features. All others must then [`meet`](Self::meet) it.
    pub fn choose(&mut self) {
        self.summary.place = self.summary.correlations.len();
        self.summary.correlations.push(1.0);
    }

    pub fn meet(&mut self, run: &Run, chosen: &Self) {
        self.overlap = self.overlap.max(self.overlap_with(run, chosen));
        self.summary.correlations.push(self.effect.dot(run, &chosen.effect));
        self.score = None;
    }
}

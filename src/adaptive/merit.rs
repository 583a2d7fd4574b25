//! How far skill can be trusted on a table of some shape, and what is weighed beside it.

use super::sample::Sample;

/// The weights, per unit of doubt, of a feature's own skill, of the belief that it is relevant, and of
/// the error between Gaussian classes.
const OWN_SKILL: f64 = 0.55;
const BELIEF: f64 = 0.1;
const GAUSSIAN_ERROR: f64 = 5.7;
/// About how far below zero a useless feature's skill lies, since a few neighbours are a noisy guide.
const OWN_SKILL_BIAS: f64 = 0.05;
/// The gain that a swap must show, times the root of the rows.
const SWAP_MARGIN: f64 = 0.1;
/// The skill that a feature must add to be worth keeping: a little in any case, and more in a narrow table.
const COST: f64 = 0.001;
const COST_OF_ALL: f64 = 0.17;
const DISCOUNT: f64 = 1.5;
/// The discount is small in tables narrower than the first, and ends at subsets as large as the second.
const NARROW: f64 = 20.0;
const LARGEST_DISCOUNTED: f64 = 50.0;
const LUCK: f64 = 3.0;
/// Among this few candidates, luck gains no more than any feature costs.
const FEW_CHOICES: f64 = 40.0;

#[derive(Clone, Copy)]
pub struct Merit {
    rows: f64,
    width: f64,
}

impl Merit {
    pub fn new(sample: &Sample) -> Self {
        Self { rows: sample.n_rows() as f64, width: sample.features.len() as f64 }
    }

    /// How far luck sways the search: more with many candidates and few rows.
    fn doubt(self) -> f64 {
        self.width.ln() / self.rows.sqrt()
    }

    /// What a feature's record on its own adds to its gain in skill. Its skill `alone` counts for less the
    /// more it `overlap`s a chosen feature.
    pub fn bonus(self, alone: f64, belief: f64, overlap: f64) -> f64 {
        self.doubt() * (OWN_SKILL * (alone + OWN_SKILL_BIAS) * (1.0 - overlap) + BELIEF * belief)
    }

    /// The skill that an `error` between so many Gaussian `classes` is worth.
    pub fn penalty(self, error: f64, classes: usize) -> f64 {
        GAUSSIAN_ERROR * self.doubt() * error / (classes as f64).sqrt()
    }

    pub fn swap_margin(self) -> f64 {
        SWAP_MARGIN / self.rows.sqrt()
    }

    /// What a feature must add to be kept, if it makes a subset of `size` with this `skill`. With few rows
    /// skill peaks early while relevant features still help a model, so those earn a discount. Any other
    /// must beat what the luckiest of so many useless ones would have gained.
    pub fn cost(self, size: usize, skill: f64, belief: f64) -> f64 {
        let newness = (1.0 / (size as f64 - 0.5) - 1.0 / LARGEST_DISCOUNTED).max(0.0);
        let discount = DISCOUNT * (self.width / NARROW).ln_1p() / self.rows.sqrt() * newness;
        let choices = (self.width / FEW_CHOICES).ln().max(0.0);
        let luck = LUCK * choices / self.rows * (1.0 - skill).clamp(0.25, 1.0);
        COST + COST_OF_ALL / self.width + (1.0 - belief).powi(3) * luck - belief * discount
    }
}

//! How far skill can be trusted on a table of some shape, and what is weighed beside it.

use super::candidate::Candidate;
use super::sample::Sample;

/// The weights, per unit of doubt, of a feature's own skill, of the belief that it is relevant, and of
/// the error between Gaussian classes.
const OWN_SKILL: f64 = 0.55;
const BELIEF: f64 = 0.1;
const GAUSSIAN_ERROR: f64 = 5.7;
/// About how far below zero a useless feature's skill lies, since a few neighbours are a noisy guide.
const OWN_SKILL_BIAS: f64 = 0.05;
/// The noise in skill, as a multiple of the predictor's own estimate, and how it grows with the error left
/// and with the rarity of a class.
const NOISE: f64 = 1.5;
const NOISE_POWER: f64 = 0.6;
const RARITY_POWER: f64 = 0.3;
/// With this many rows, the additive model and the neighbours count alike where their difference may be noise.
const EVEN_ROWS: f64 = 850.0;
/// The gain that a swap must show, times the root of the rows.
const SWAP_MARGIN: f64 = 0.1;
/// The skill that a feature must add to be worth keeping: a little in any case, and more in a narrow table.
const COST: f64 = 0.001;
const COST_OF_ALL: f64 = 0.17;
/// Below this skill the cost falls in proportion, so that a target that is hard to predict keeps its features.
const FULL_COST_SKILL: f64 = 0.45;
const DISCOUNT: f64 = 1.5;
/// The discount is small in tables narrower than the first, and ends at subsets as large as the second.
const NARROW: f64 = 20.0;
const LARGEST_DISCOUNTED: f64 = 50.0;
/// With more rows than this, a feature loses the discount as far as it repeats a chosen one.
const FEW_ROWS: f64 = 1000.0;
const LUCK: f64 = 3.0;
/// Among this few candidates, luck gains no more than any feature costs.
const FEW_CHOICES: f64 = 40.0;

/// What a feature adds according to the additive model, and how far the neighbours overrule that.
#[derive(Clone, Copy)]
pub struct Gain {
    pub additive: f64,
    /// From 0 to 1.
    pub trust: f64,
    /// The additive model's skill without the feature.
    pub explained: f64,
}

impl Gain {
    pub const BY_NEIGHBOURS: Self = Self { additive: 0.0, trust: 1.0, explained: 0.0 };
}

#[derive(Clone, Copy)]
pub struct Merit {
    rows: f64,
    broad_rows: f64,
    /// Uneven classes tell only as much as even ones would with this many times fewer rows.
    imbalance: f64,
    width: f64,
    noise: f64,
    classes: bool,
}

impl Merit {
    /// `noise` is that of a useless feature's skill on `sample`.
    pub fn new(sample: &Sample, broad: &Sample, noise: f64) -> Self {
        let (rows, broad_rows) = (sample.n_rows() as f64, broad.n_rows() as f64);
        Self {
            rows,
            broad_rows,
            imbalance: sample.targets.imbalance(),
            width: sample.features.len() as f64,
            noise,
            classes: sample.targets.exclusive,
        }
    }

    /// The imbalance, where a class is rare enough (under about 15% of two) to mislead neighbours; else 1.
    fn rarity(self) -> f64 {
        (self.imbalance - 1.0).max(1.0)
    }

    /// How far luck sways the search: more with many candidates and few rows.
    fn doubt(self) -> f64 {
        self.width.ln() / self.rows.sqrt()
    }

    /// The standard error of the skills of candidates, the best of which reaches `skill`.
    /// Two rows of a rare class that meet by luck move it far.
    pub fn noise(self, skill: f64) -> f64 {
        NOISE * self.noise * self.rarity().powf(RARITY_POWER) * (1.0 - skill).max(0.02).powf(NOISE_POWER)
    }

    /// The trust in neighbours where they differ from the additive model by no more than noise. Rows sharpen
    /// that model more than they do neighbours, and a rare class blurs it less. But the higher the `skill`, the
    /// less a sum can describe.
    pub fn least_trust(self, skill: f64) -> f64 {
        (self.rarity() + (self.broad_rows / EVEN_ROWS).powi(2)).recip().max(skill / 2.0)
    }

    /// What a feature's record on its own adds to its gain in skill. Its skill `alone` counts for less the
    /// more it `overlap`s a chosen feature, and only for classes: for other targets it favours redundant ones.
    pub fn bonus(self, candidate: &Candidate) -> f64 {
        let Candidate { alone, belief, overlap, .. } = *candidate;
        let own = if self.classes { OWN_SKILL * (alone + OWN_SKILL_BIAS) * (1.0 - overlap) } else { 0.0 };
        self.doubt() * (own + BELIEF * belief)
    }

    /// The skill that an `error` between so many Gaussian `classes` is worth.
    pub fn penalty(self, error: f64, classes: usize) -> f64 {
        GAUSSIAN_ERROR * self.doubt() * error / (classes as f64).sqrt()
    }

    pub fn swap_margin(self) -> f64 {
        SWAP_MARGIN / self.rows.sqrt()
    }

    /// What a feature gains less what it costs, if it makes a subset of `size` and takes skill from `before`
    /// to `skill`. With few rows skill peaks early while relevant features still help a model, so those earn
    /// a discount. Any other must beat what the luckiest of so many useless ones would have gained.
    pub fn worth(self, size: usize, [before, skill]: [f64; 2], candidate: &Candidate, gain: Gain) -> f64 {
        let Candidate { belief, overlap, .. } = *candidate;
        let newness = (1.0 / (size as f64 - 0.5) - 1.0 / LARGEST_DISCOUNTED).max(0.0);
        let redundancy = overlap * (1.0 - FEW_ROWS * self.imbalance / self.broad_rows).max(0.0);
        let discount = DISCOUNT * (self.width / NARROW).ln_1p() / (self.rows / self.imbalance).sqrt()
            * newness
            * (1.0 - redundancy);
        let scale = (skill.max(gain.explained + gain.additive) / FULL_COST_SKILL).min(1.0);
        let cost = scale * (COST + COST_OF_ALL / self.width - belief * discount);
        let choices = (self.width / FEW_CHOICES).ln().max(0.0);
        let luck = (1.0 - belief).powi(3) * LUCK * choices / self.rows * (1.0 - skill).clamp(0.25, 1.0);
        let additive = gain.additive - self.width.ln() * (1.0 - gain.explained) / self.broad_rows;
        // Neighbours that predict nothing yet, as among hundreds of classes, have no skill to lose.
        let by_neighbours = if skill < 0.0 { additive.max(skill - before) } else { skill - before };
        gain.trust * by_neighbours + (1.0 - gain.trust) * additive - cost - luck
    }
}

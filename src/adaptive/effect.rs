//! What one feature does to the target on its own: a line, or else a step for each level or range of values.

use super::axes::dot;
use super::chance::unskewed;
use super::feature::Feature;
use super::linear::Direction;
use super::steps::Steps;
use super::targets::Targets;

/// Less skew than this changes nothing.
const LEAST_SKEW: f64 = 0.01;
/// A number's steps replace its line if their statistic is beyond luck, and they explain this many times as much.
const CLEAR: f64 = 12.0;
const BETTER: f64 = 1.2;

pub struct Effect {
    /// None for a line.
    steps: Option<Steps>,
    /// Its direction's product with each slot.
    pub products: Vec<f64>,
    /// The chi-squared statistic, with one degree of freedom, of its strongest tie to a slot.
    pub statistic: f64,
    /// The same, less all that skew could lend it. Small classes that truly stand apart lose by this too.
    pub cautious: f64,
}

impl Effect {
    pub fn new(feature: &Feature, targets: &Targets) -> Self {
        let Some((steps, products)) = Steps::fit(feature, targets) else {
            return Self::line(feature, targets);
        };
        let steps =
            Self { statistic: steps.statistic, cautious: steps.statistic, products, steps: Some(steps) };
        if feature.is_category() {
            return steps;
        }
        let line = Self::line(feature, targets);
        if steps.statistic > CLEAR && steps.explained() > BETTER * line.explained() { steps } else { line }
    }

    fn line(feature: &Feature, targets: &Targets) -> Self {
        let direction = Direction::of(feature);
        let (products, cubes) = (direction.products(targets), direction.cubes());
        let (mut statistic, mut cautious) = (0.0f64, 0.0f64);
        for slot in targets.usable_slots() {
            let unexplained = (1.0 - products[slot].powi(2) / targets.squares[slot]).max(1e-12);
            let score = (-(targets.n_rows() as f64 - 2.5) * unexplained.ln()).sqrt();
            // A sparse column meets a rare class by luck more often than a normal curve allows.
            let skew = cubes * targets.skews[slot] * products[slot].signum();
            statistic = statistic.max(score * score);
            cautious = cautious.max(if skew > LEAST_SKEW { unskewed(score, skew) } else { score }.powi(2));
        }
        Self { steps: None, products, statistic, cautious }
    }

    /// The sum of squares of the target that it explains.
    pub fn explained(&self) -> f64 {
        dot(&self.products, &self.products)
    }

    pub fn direction(&self, feature: &Feature) -> Direction {
        self.steps.as_ref().map_or_else(|| Direction::of(feature), |steps| steps.direction(feature))
    }
}

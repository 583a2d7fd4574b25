//! The target as a sum of the features' effects. This misses what they do together, but it sees effects
//! far too weak for neighbours to.

use super::axes::{Axis, Summary, dot};

/// The work grows with the square of this.
const MOST_CHOSEN: usize = 128;

pub struct Additive {
    places: Vec<usize>,
    axes: Vec<Axis>,
    /// The target's sum of squares.
    total: f64,
    rows: f64,
    skill: f64,
}

impl Additive {
    /// On the `chosen` features, if they are not too many.
    pub fn new(total: f64, rows: usize, chosen: &[&Summary]) -> Option<Self> {
        if chosen.len() > MOST_CHOSEN {
            return None;
        }
        let places = chosen.iter().map(|chosen| chosen.place).collect();
        let mut additive = Self { places, axes: Vec::new(), total, rows: rows as f64, skill: 0.0 };
        for feature in chosen {
            let axis = additive.axis(feature);
            additive.skill = (additive.skill + additive.share(&axis)).min(1.0);
            additive.axes.push(axis);
        }
        Some(additive)
    }

    /// The share of the target's variance that the chosen features explain.
    pub fn skill(&self) -> f64 {
        self.skill
    }

    /// The share that `feature` adds, less what any feature would.
    pub fn gain(&self, feature: &Summary) -> f64 {
        (self.share(&self.axis(feature)) - (1.0 - self.skill) / self.rows).max(0.0)
    }

    fn share(&self, axis: &Axis) -> f64 {
        dot(&axis.positions, &axis.positions) / self.total
    }

    fn axis(&self, feature: &Summary) -> Axis {
        let correlations = self.places.iter().map(|&place| feature.correlations[place]);
        Axis::new(feature.products.clone(), 1.0, self.rows, &self.axes, correlations)
    }
}

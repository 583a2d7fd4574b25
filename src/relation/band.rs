//! How far an `f32` distance can be trusted.

use super::difference::{Norm, Space};

/// Finer grids have steps that `f32` cannot resolve.
const FINEST_GRID: u64 = 1 << 16;

/// A pair at or below `sure` is within the limit, and one above `maybe` is not. Between them `f64` decides.
#[derive(Debug, Clone, Copy)]
pub struct Band {
    pub sure: f32,
    pub maybe: f32,
}

/// A bound on the rounding of a distance over some features.
pub struct Rounding {
    norm: Norm,
    pub absolute: f64,
    relative: f64,
    /// All distances are multiples of one over this.
    steps: Option<f64>,
}

impl Rounding {
    /// For distances over `chosen` and any one of `candidates`.
    pub fn new(space: &Space, chosen: &[usize], candidates: &[usize]) -> Self {
        let traits = &space.table.traits;
        let worst = candidates.iter().map(|&feature| traits[feature].error).fold(0.0, f64::max);
        let errors = chosen.iter().map(|&feature| traits[feature].error).chain([worst]);
        let absolute = match space.norm {
            Norm::Squares => errors.map(|error| error * error).sum::<f64>().sqrt(),
            Norm::Sum => errors.sum(),
            Norm::Largest | Norm::Above(_) => errors.fold(0.0, f64::max),
        };
        let grid = chosen.iter().chain(candidates).try_fold(1, |grid, &feature| {
            Some(least_multiple(grid, traits[feature].grid.into()))
                .filter(|grid| (1..FINEST_GRID).contains(grid))
        });
        Self {
            norm: space.norm,
            // The floor keeps squares clear of underflow.
            absolute: absolute + 1e-17,
            relative: (chosen.len() + 4) as f64 * f64::from(f32::EPSILON),
            steps: grid.map(|grid| space.norm.distance_of(grid as f64)),
        }
    }

    fn around(&self, distance: f64) -> (f64, f64) {
        let length = self.norm.length_of(distance);
        let low = length * (1.0 - self.relative) - self.absolute;
        let high = length * (1.0 + self.relative) + self.absolute;
        (if low > 0.0 { self.norm.distance_of(low) } else { -1.0 }, self.norm.distance_of(high))
    }

    pub fn band(&self, limit: f64) -> Band {
        let (sure, maybe) = self.between_steps(limit).map_or_else(|| self.around(limit), |cut| (cut, cut));
        // Infinity marks the lanes that hold no row.
        Band { sure: (sure as f32).min(f32::MAX), maybe: (maybe as f32).min(f32::MAX) }
    }

    /// On a grid many pairs lie on the radius, but a cut halfway between two steps leaves none in doubt.
    fn between_steps(&self, limit: f64) -> Option<f64> {
        let steps = self.steps?;
        let below = (limit * steps * (1.0 + 1e-11)).floor();
        let clear_of_step = below <= limit * steps * (1.0 - 1e-11);
        let cut = (below + 0.5) / steps;
        let (low, high) = self.around(cut);
        (clear_of_step && low * steps > below + 0.1 && high * steps < below + 0.9).then_some(cut)
    }

    /// Every distance strictly below `best` rounds to at most this.
    pub fn below(&self, best: f64) -> f32 {
        match self.norm {
            _ if best == 0.0 => -1.0,
            Norm::Above(_) => (best as f32 - 0.5).min(f32::MAX),
            _ => self.band(best * (1.0 - 1e-10)).maybe,
        }
    }
}

fn least_multiple(a: u64, b: u64) -> u64 {
    let (mut divisor, mut rest) = (a, b);
    while rest != 0 {
        (divisor, rest) = (rest, divisor % rest);
    }
    a / divisor * b
}

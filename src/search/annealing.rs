//! Simulated annealing on subsets.

use rand::RngExt;
use rand::seq::{IndexedRandom, SliceRandom};

use super::problem::{Found, Problem, without};
use crate::error::Result;
use crate::tie;

const MOVES: usize = 600;
/// Temperatures, in features: at first a needless feature is taken on about one time in three.
const HOT: f64 = 1.0;
const COLD: f64 = 0.1;
/// Any shortfall costs this many features, and more in proportion to its size.
const LEAST_PENALTY: f64 = 1.0;
const SHORTFALL_WEIGHT: f64 = 100.0;

/// Moves by adding, dropping or swapping a feature, and keeps the smallest subset seen that meets the constraint.
pub fn sa(problem: &Problem) -> Result<Found> {
    let (scope, mut random) = (problem.work.scope, problem.random());
    let mut current = random_start(problem, &mut random)?;
    let (mut best, limit) = (current.clone(), problem.limit(scope)?);
    let range = (problem.empty_loss(scope) - limit).abs().max(1e-9);
    let mut cost = current.len() as f64;
    for step in 0..MOVES {
        problem.space.run.checkpoint()?;
        let dropped = without(&current, &problem.work.included).choose(&mut random).copied();
        let added = problem.others(&current).choose(&mut random).copied();
        let (dropped, added) =
            [(dropped, None), (None, added), (dropped, added)][random.random_range(0..3u32) as usize];
        let mut next = without(&current, dropped.as_slice());
        next.extend(added);
        // Drawing the highest acceptable cost first lets a bad move be given up after a few rows.
        let temperature = HOT * (COLD / HOT).powf(step as f64 / MOVES as f64);
        let spare = cost - temperature * random.random::<f64>().ln() - next.len() as f64;
        if next.is_empty() || spare < 0.0 {
            continue;
        }
        let worst = limit + (spare - LEAST_PENALTY).max(0.0) / SHORTFALL_WEIGHT * range;
        let Some(loss) = problem.loss_within(&next, scope, worst)? else { continue };
        let met = tie::at_most(loss, limit);
        cost = next.len() as f64
            + if met { 0.0 } else { LEAST_PENALTY + SHORTFALL_WEIGHT * (loss - limit) / range };
        if met && next.len() < best.len() {
            problem.settle_on(&next, loss);
            best.clone_from(&next);
        }
        current = next;
    }
    problem.pruned(best)
}

/// Random features, doubled in number until they meet the constraint.
fn random_start(problem: &Problem, random: &mut impl rand::Rng) -> Result<Vec<usize>> {
    let included = &problem.work.included;
    let mut order = problem.others(included);
    order.shuffle(random);
    let mut count = 0;
    loop {
        let features = [included, &order[..count]].concat();
        problem.trail.replace(&features, None);
        if let Some(loss) = problem.loss_if_met(&features, problem.work.scope)? {
            problem.settle_on(&features, loss);
            return Ok(features);
        }
        count = (2 * count).max(1).min(order.len());
    }
}

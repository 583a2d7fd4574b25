//! A smallest subset that meets the constraint, by branch and bound.

use super::forward::fgs;
use super::problem::{Found, Problem};
use super::subset::Subset;
use crate::error::{Result, ensure};
use crate::tie;

pub fn exact(problem: &Problem) -> Result<Found> {
    ensure!(
        problem.settings.is_monotone(),
        "exact needs a monotone measure, whose loss never rises as features are added; '{}'{} is not one",
        problem.settings.measure.name(),
        if problem.settings.precision < 1.0 { " with a precision below 1" } else { "" }
    );
    let Found { mut features, full_loss, .. } = fgs(problem)?;
    let (included, limit) = (&problem.work.included, problem.limit(problem.work.scope)?);
    if problem.loss_if_met(included, problem.work.scope)?.is_some() {
        features.clone_from(included);
        problem.settle_on(included, problem.loss(included)?);
    }
    improve(&mut Subset::of(problem, included)?, problem.others(included), limit, &mut features)?;
    Ok(Found { loss: problem.loss(&features)?, features, full_loss })
}

/// Replaces `best` by the smallest subset within `limit` that adds some of `allowed` to `subset`.
fn improve(subset: &mut Subset, mut allowed: Vec<usize>, limit: f64, best: &mut Vec<usize>) -> Result<()> {
    let (problem, size) = (subset.problem, subset.features().len());
    let room = |best: &[usize]| best.len().saturating_sub(size + 1);
    if allowed.is_empty() || room(best) == 0 {
        return Ok(());
    }
    allowed.sort_unstable();
    let scores = subset.score(allowed.clone())?;
    tie::sort(&mut allowed, |feature| scores.loss(feature), |tied| problem.sort_by_merit(tied));
    if tie::at_most(scores.loss(allowed[0]), limit) {
        *best = [subset.features(), &allowed[..1]].concat();
        problem.settle_on(best, scores.loss(allowed[0]));
    }
    // Each branch takes one feature and rules out the better ones before it.
    for (at, &feature) in allowed.iter().enumerate() {
        if room(best) < 2 || !tie::at_most(subset.best_case(&allowed[at..], room(best))?, limit) {
            break;
        }
        improve(&mut subset.with(feature)?, allowed[at + 1..].to_vec(), limit, best)?;
    }
    Ok(())
}

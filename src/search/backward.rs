//! Starting from all features.

use super::problem::{Found, Problem, without};
use super::trail::Action;
use crate::error::Result;
use crate::tie;

/// Drops the feature whose removal leaves the lowest loss, while the constraint holds.
pub fn bgs(problem: &Problem) -> Result<Found> {
    let (scope, mut features) = (problem.work.scope, problem.others(&[]));
    problem.trail.features.replace(features.clone());
    let (mut loss, limit) = (problem.full_loss(scope)?, problem.limit(scope)?);
    let mut order = problem.others(&problem.work.included);
    problem.sort_by_merit(&mut order);
    order.reverse();
    while features.len() > 1 {
        if problem.settings.is_monotone() {
            drop_for_free(problem, &mut features, &order, loss)?;
            order.retain(|feature| features.binary_search(feature).is_ok());
            if tie::tied(loss, limit) || features.len() == 1 {
                break;
            }
        }
        let mut best: Option<(usize, f64)> = None;
        for &feature in &order {
            let bound = best.map_or(limit, |(_, least)| least);
            let left = problem.loss_within(&without(&features, &[feature]), scope, bound)?;
            if let Some(left) = left.filter(|&left| best.is_none() || !tie::tied(left, bound)) {
                best = Some((feature, left));
            }
        }
        let Some((feature, left)) = best else { break };
        problem.record(Action::Drop, feature, left);
        (features, order, loss) = (without(&features, &[feature]), without(&order, &[feature]), left);
    }
    // Nothing is left that pruning could drop.
    Ok(Found { features, loss, full_loss: problem.full_loss(scope)? })
}

/// Drops, in order, those of `run` whose removal leaves `loss` as it is. Under a monotone measure no
/// removal is better, and one test can clear many.
fn drop_for_free(problem: &Problem, features: &mut Vec<usize>, run: &[usize], loss: f64) -> Result<()> {
    let mut gone = run.to_vec();
    gone.sort_unstable();
    let rest: Vec<usize> =
        features.iter().copied().filter(|feature| gone.binary_search(feature).is_err()).collect();
    if !rest.is_empty() && problem.loss_within(&rest, problem.work.scope, loss)?.is_some() {
        run.iter().for_each(|&feature| problem.record(Action::Drop, feature, loss));
        *features = rest;
    } else if run.len() > 1 {
        let (first, second) = run.split_at(run.len() / 2);
        drop_for_free(problem, features, first, loss)?;
        drop_for_free(problem, features, second, loss)?;
    }
    Ok(())
}

/// The features without which all the others fail the constraint.
pub fn core(problem: &Problem) -> Result<Vec<usize>> {
    let (mut core, mut suspects) = (Vec::new(), vec![problem.others(&[])]);
    problem.full_loss(problem.work.scope)?;
    while let Some(run) = suspects.pop() {
        // Under a monotone measure, if the rest suffice without a whole run, none of it is in the core.
        let tested = run.len() == 1 || problem.settings.is_monotone();
        if tested && problem.loss_if_met(&problem.others(&run), problem.work.scope)?.is_some() {
            continue;
        }
        match run.split_at(run.len() / 2) {
            ([], only) => core.extend(only),
            (first, second) => suspects.extend([second.to_vec(), first.to_vec()]),
        }
    }
    Ok(core)
}

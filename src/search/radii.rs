//! Searches that consult several radii.

use super::problem::{Found, Problem};
use super::subset::Subset;
use super::trail::Action;
use super::voting::{ballot, elect, sure_winner};
use super::workspace::Singles;
use crate::error::{Error, Result, ensure};
use crate::measure::Measure;
use crate::tie;

const GRID: usize = 20;
const GRID_STEP: f64 = 0.02;
const VOTERS: usize = 10;

/// Scores by the mean loss at the finest and coarsest radius; the constraint uses the mean over all.
pub fn mgar(problem: &Problem) -> Result<Found> {
    let (radius, scope) = (problem.space.radius, problem.work.scope);
    let spread = || [0.5, 0.75, 1.0, 1.25, 1.5].map(|share| share * radius).to_vec();
    let mut radii = problem.settings.options.radii.clone().unwrap_or_else(spread);
    radii.sort_by(f64::total_cmp);
    let singles = singles_at(problem, &radii)?;
    let levels = variants(problem, &radii, &singles)?;
    let mut subsets = levels.iter().map(|level| Subset::of(level, &[])).collect::<Result<Vec<_>>>()?;
    let (empty, last) = (mean(levels.iter().map(|level| Ok(level.empty_loss(scope))))?, levels.len() - 1);
    let full = || mean(levels.iter().map(|level| level.full_loss(scope)));
    // The mean then reaches its floor only once every radius does, and the coarsest is the last to.
    let one_by_one = problem.settings.is_monotone() && problem.settings.threshold == 1.0;

    let mut leader = Subset::of(problem, &[])?;
    let mut included = problem.work.included.iter().copied();
    loop {
        let next = included.next();
        let meets = |_: &mut Subset| {
            if one_by_one {
                return subsets
                    .iter_mut()
                    .rev()
                    .try_fold(true, |met, subset| Ok(met && subset.meets_constraint()?));
            }
            subsets.iter_mut().try_for_each(Subset::measure_full)?;
            Ok(tie::at_most(mean(subsets.iter_mut().map(Subset::loss))?, problem.limit_given(empty, full()?)))
        };
        if next.is_none() && leader.is_complete_when(meets)? {
            break;
        }
        let (finest, coarsest) = (subsets[0].score_candidates()?, subsets[last].score_candidates()?);
        let loss = |candidate| finest.loss(candidate).midpoint(coarsest.loss(candidate));
        let best = next.unwrap_or_else(|| problem.break_tie(&tie::lowest(&finest.candidates, loss)));
        subsets.iter_mut().try_for_each(|subset| subset.add(best))?;
        leader = leader.with(best)?;
        problem.record(Action::Add, best, loss(best));
    }

    subsets.iter_mut().try_for_each(Subset::measure_full)?;
    subsets.iter_mut().try_for_each(|subset| subset.loss().map(drop))?;
    let (mut features, full_loss) = (leader.features().to_vec(), full()?);
    if scope.is_none() && tie::at_most(empty, full_loss) {
        return Err(Error::NoBetterThanNone { measure: problem.settings.measure.name(), radius: radii[0] });
    }
    let mean_loss = |features: &[usize]| mean(levels.iter().map(|level| level.loss(features)));
    problem.prune(&mut features, |rest| {
        for level in levels.iter().rev().filter(|_| one_by_one) {
            if level.loss_if_met(rest, scope)?.is_none() {
                return Ok(None);
            }
        }
        let loss = mean_loss(rest)?;
        Ok((!rest.is_empty() && tie::at_most(loss, problem.limit_given(empty, full_loss))).then_some(loss))
    })?;
    Ok(Found { loss: mean_loss(&features)?, features, full_loss })
}

/// The radii whose granularity is nearest the base radius's vote for each feature.
pub fn dgar(problem: &Problem) -> Result<Found> {
    let radii = radii_of_like_granularity(problem)?;
    let singles = singles_at(problem, &radii)?;
    let voters = variants(problem, &radii, &singles)?;
    let mut subset = problem.start()?;
    let voters = voters.iter().map(|voter| Subset::of(voter, subset.features()));
    let mut voters = voters.collect::<Result<Vec<_>>>()?;
    while !subset.is_complete()? {
        let mut ballots = Vec::new();
        let count = voters.len();
        for (asked, voter) in voters.iter_mut().enumerate() {
            if sure_winner(&ballots, count - asked).is_some() {
                break;
            }
            let scores = voter.score_candidates()?;
            ballots.extend(ballot(problem, &scores.candidates, |candidate| scores.loss(candidate)));
        }
        let winner = elect(&*subset.score_candidates()?, ballots);
        voters.iter_mut().chain([&mut subset]).try_for_each(|subset| subset.add(winner))?;
    }
    drop(voters);
    subset.pruned()
}

/// Equal granularities go to the nearer radius, then the smaller.
fn radii_of_like_granularity(problem: &Problem) -> Result<Vec<f64>> {
    let base = problem.space.radius;
    let radii: Vec<f64> = (1..=GRID).map(|step| step as f64 * GRID_STEP).chain([base]).collect();
    let pairs = crate::relation::pairs_within(problem.space, &radii)?;
    let mut order: Vec<usize> = (0..GRID).collect();
    order.sort_by_key(|&at| {
        (pairs[at].abs_diff(pairs[GRID]), ((radii[at] - base).abs() * 1e9).round() as u64)
    });
    // The finest first: they are the cheapest to ask, and may decide the vote alone.
    order[..VOTERS].sort_unstable();
    Ok(order[..VOTERS].iter().map(|&at| radii[at]).collect())
}

fn singles_at(problem: &Problem, radii: &[f64]) -> Result<Vec<Singles>> {
    let (method, measure) = (problem.settings.method.name, problem.settings.measure);
    ensure!(
        measure != Measure::Fuzzy && !measure.takes_theta(),
        "{method} varies the radius, and measure '{}' has none",
        measure.name()
    );
    problem.work.singles(radii)
}

fn variants<'a>(problem: &Problem<'a>, radii: &[f64], singles: &'a [Singles]) -> Result<Vec<Problem<'a>>> {
    radii.iter().zip(singles).map(|(&radius, singles)| problem.at_radius(radius, singles)).collect()
}

fn mean(losses: impl ExactSizeIterator<Item = Result<f64>>) -> Result<f64> {
    let count = losses.len() as f64;
    Ok(losses.sum::<Result<f64>>()? / count)
}

//! Searches that consult several radii.

use std::cmp::Ordering;
use std::ops::Range;

use super::problem::{Found, Problem};
use super::subset::Subset;
use super::trail::Action;
use super::voting::{ballot, ballots_needed, most_voted};
use crate::error::{Error, Result, ensure};
use crate::measure::Measure;
use crate::relation::{Ladder, Tally, Totals, pairs_within};
use crate::tie;

const GRID: usize = 20;
const GRID_STEP: f64 = 0.02;
const VOTERS: usize = 10;
const SAMPLED_ROWS: usize = 1500;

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
    // Putting this off would take the score of every candidate at the base radius, which the vote does not need.
    subset.measure_full()?;
    while !subset.is_complete()? {
        let (candidates, mut ballots, mut waiting) =
            (problem.others(subset.features()), Vec::new(), &mut voters[..]);
        let mut ladder = Ladder::new(problem.scorer.need(), problem.space.table.n_rows(), &candidates);
        while let needed @ 1.. = ballots_needed(&ballots, waiting.len()) {
            let asked = waiting.split_off_mut(..needed).expect("no more are needed than wait");
            for scores in Subset::score_each(asked, &candidates, &mut ladder)? {
                ballots.extend(ballot(problem, &candidates, |candidate| scores.loss(candidate)));
            }
        }
        let winner = subset.add_best_of(most_voted(&candidates, &ballots))?;
        voters.iter_mut().try_for_each(|voter| voter.add(winner))?;
    }
    drop(voters);
    subset.pruned()
}

/// The finest first: they are the cheapest to ask, and may decide the vote alone.
/// Equal granularities go to the nearer radius, then the smaller.
fn radii_of_like_granularity(problem: &Problem) -> Result<Vec<f64>> {
    let (rows, last) = (problem.work.table.all_rows(), GRID - VOTERS);
    let voters_from = |first: usize| (first..first + VOTERS).map(grid_radius).collect();
    // Counting all pairs is dear, so a sample says where to look, and all rows only check it.
    let sample: Vec<u32> = rows.iter().copied().step_by(rows.len().div_ceil(SAMPLED_ROWS)).collect();
    let guess = first_voter(problem, &sample, 0..last)?;
    if sample.len() == rows.len() {
        return Ok(voters_from(guess));
    }
    let near = guess.saturating_sub(1)..last.min(guess + 1);
    let first = match first_voter(problem, &rows, near.clone())?.cmp(&guess) {
        Ordering::Less => first_voter(problem, &rows, 0..near.start)?,
        Ordering::Equal => guess,
        Ordering::Greater => first_voter(problem, &rows, near.end..last)?,
    };
    Ok(voters_from(first))
}

fn grid_radius(step: usize) -> f64 {
    (step + 1) as f64 * GRID_STEP
}

/// Granularity grows with the radius, so the voters are adjacent. They slide up through `steps` while the
/// radius after them is more like the base than their first.
fn first_voter(problem: &Problem, rows: &[u32], steps: Range<usize>) -> Result<usize> {
    if steps.is_empty() {
        return Ok(steps.start);
    }
    let (base, ends) = (problem.space.radius, steps.clone().flat_map(|step| [step, step + VOTERS]));
    let radii: Vec<f64> = [base].into_iter().chain(ends.map(grid_radius)).collect();
    let pairs = pairs_within(problem.space, rows, &radii)?;
    let unlikeness =
        |at: usize| (pairs[at].abs_diff(pairs[0]), ((radii[at] - base).abs() * 1e9).round() as u64);
    Ok(steps.start
        + (1..radii.len()).step_by(2).take_while(|&at| unlikeness(at + 1) < unlikeness(at)).count())
}

fn singles_at(problem: &Problem, radii: &[f64]) -> Result<Vec<Option<Totals>>> {
    let (method, measure) = (problem.settings.method.name, problem.settings.measure);
    ensure!(
        measure != Measure::Fuzzy && !measure.takes_theta(),
        "{method} varies the radius, and measure '{}' has none",
        measure.name()
    );
    problem.work.single_totals(radii)
}

fn variants<'a>(
    problem: &Problem<'a>,
    radii: &[f64],
    singles: &'a [Option<Totals>],
) -> Result<Vec<Problem<'a>>> {
    radii.iter().zip(singles).map(|(&radius, singles)| problem.at_radius(radius, singles.as_ref())).collect()
}

fn mean(losses: impl ExactSizeIterator<Item = Result<f64>>) -> Result<f64> {
    let count = losses.len() as f64;
    Ok(losses.sum::<Result<f64>>()? / count)
}

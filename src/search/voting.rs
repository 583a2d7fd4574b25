//! Choosing each feature by a vote.

use super::problem::{Found, Problem};
use super::subset::Subset;
use crate::error::Result;
use crate::tie;

/// Each class votes for its best candidate.
pub fn esar(problem: &Problem) -> Result<Found> {
    let mut subset = problem.start()?;
    while !subset.is_complete()? {
        let winner = vote_of_classes(&mut subset)?;
        subset.add(winner)?;
    }
    subset.pruned()
}

pub fn vote_of_classes(subset: &mut Subset) -> Result<usize> {
    let (problem, scores) = (subset.problem, subset.score_candidates()?);
    let classes = 0..problem.space.table.classes.count() as u32;
    let voters = classes.filter(|&class| problem.work.scope.is_none_or(|scope| scope == class));
    let ballots = voters.map(|class| {
        ballot(problem, &scores.candidates, |candidate| scores.local_loss(candidate, Some(class)))
    });
    Ok(scores.best_of(&most_voted(&scores.candidates, &ballots.flatten().collect::<Vec<_>>())))
}

/// One voter's best candidate, or none if all tie.
pub fn ballot(problem: &Problem, candidates: &[usize], loss: impl Fn(usize) -> f64) -> Option<usize> {
    let best = tie::lowest(candidates, loss);
    (best.len() < candidates.len()).then(|| problem.break_tie(&best))
}

fn votes(ballots: &[usize], candidate: usize) -> usize {
    ballots.iter().filter(|&&ballot| ballot == candidate).count()
}

/// The fewest of `remaining` ballots that could put the winner beyond doubt; none if it already is.
pub fn ballots_needed(ballots: &[usize], remaining: usize) -> usize {
    let leader = ballots.iter().max_by_key(|&&ballot| votes(ballots, ballot));
    let rivals = ballots.iter().filter(|&ballot| Some(ballot) != leader).map(|&rival| votes(ballots, rival));
    let lead = leader.map_or(0, |&leader| votes(ballots, leader)) - rivals.max().unwrap_or(0);
    remaining.checked_sub(lead).map_or(0, |open| open / 2 + 1).min(remaining)
}

/// The candidates with the most votes. Of these, the one with the lowest loss wins.
pub fn most_voted(candidates: &[usize], ballots: &[usize]) -> Vec<usize> {
    tie::lowest(candidates, |candidate| -(votes(ballots, candidate) as f64))
}

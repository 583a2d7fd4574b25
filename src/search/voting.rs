//! Choosing each feature by a vote.

use super::problem::{Found, Problem};
use super::subset::{Scores, Subset};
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
    Ok(elect(&scores, ballots.flatten().collect()))
}

/// One voter's best candidate, or none if all tie.
pub fn ballot(problem: &Problem, candidates: &[usize], loss: impl Fn(usize) -> f64) -> Option<usize> {
    let best = tie::lowest(candidates, loss);
    (best.len() < candidates.len()).then(|| problem.break_tie(&best))
}

fn votes(ballots: &[usize], candidate: usize) -> usize {
    ballots.iter().filter(|&&ballot| ballot == candidate).count()
}

/// The candidate that wins however `remaining` more ballots are cast.
pub fn sure_winner(ballots: &[usize], remaining: usize) -> Option<usize> {
    let leader = *ballots.iter().max_by_key(|&&ballot| votes(ballots, ballot))?;
    let rivals = ballots.iter().filter(|&&ballot| ballot != leader).map(|&rival| votes(ballots, rival));
    (votes(ballots, leader) > remaining + rivals.max().unwrap_or(0)).then_some(leader)
}

/// The most voted candidate. Equal votes, or none, go to the lowest loss.
pub fn elect(scores: &Scores, ballots: Vec<usize>) -> usize {
    scores.best_of(&tie::lowest(&scores.candidates, |candidate| -(votes(&ballots, candidate) as f64)))
}

//! Adding, with each pick, the candidates least like it.

use super::problem::{Found, Problem};
use super::subset::Subset;
use super::voting::vote_of_classes;
use crate::error::Result;
use crate::measure::Measure;
use crate::relation::unlikeness;
use crate::tie;

pub fn dar(problem: &Problem) -> Result<Found> {
    in_batches(problem, |subset| Ok(subset.score_candidates()?.best()))
}

pub fn hmar(problem: &Problem) -> Result<Found> {
    in_batches(problem, vote_of_classes)
}

fn in_batches(problem: &Problem, pick: fn(&mut Subset) -> Result<usize>) -> Result<Found> {
    let mut subset = problem.start()?;
    while !subset.is_complete()? {
        let pivot = pick(&mut subset)?;
        subset.add(pivot)?;
        if problem.settings.batch == 1 || subset.is_full() {
            continue;
        }
        let candidates = problem.others(subset.features());
        let mut unlike = vec![0.0; problem.n_features()];
        for (&candidate, pairs) in candidates.iter().zip(unlikeness(
            problem.space,
            pivot,
            &candidates,
            &problem.work.global(Measure::Granularity),
        )?) {
            unlike[candidate] = pairs;
        }
        let mut companions = candidates;
        tie::sort(&mut companions, |candidate| -unlike[candidate], |tied| problem.sort_by_merit(tied));
        for &companion in companions.iter().take(problem.settings.batch - 1) {
            if !subset.is_full() {
                subset.add(companion)?;
            }
        }
    }
    subset.pruned()
}

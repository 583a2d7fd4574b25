//! Attribute groups: similar features take turns, so that each step looks somewhere new.

use super::problem::{Found, Problem};
use crate::error::Result;
use crate::table::cluster_columns;

pub fn agar(problem: &Problem) -> Result<Found> {
    let count = (problem.n_features() / 3).max(1);
    let group_of = cluster_columns(problem.space.run, problem.space.table, count, &mut problem.random())?;
    let mut open = vec![true; count];
    let mut subset = problem.start()?;
    while !subset.is_complete()? {
        let scores = subset.score_candidates()?;
        if !scores.candidates.iter().any(|&candidate| open[group_of[candidate]]) {
            open.fill(true);
        }
        let candidates = scores.candidates.iter().copied().filter(|&candidate| open[group_of[candidate]]);
        let best = scores.best_of(&candidates.collect::<Vec<_>>());
        open[group_of[best]] = false;
        subset.add(best)?;
    }
    subset.pruned()
}

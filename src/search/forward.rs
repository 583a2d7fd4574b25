//! Forward greedy search: on the whole table, class by class, or on more and more rows.

use rand::seq::SliceRandom;

use super::problem::{Found, Problem};
use super::subset::Subset;
use crate::error::Result;
use crate::tie;

const PARTS: usize = 5;

/// Adds the best candidate until the constraint holds.
pub fn fgs(problem: &Problem) -> Result<Found> {
    let mut subset = problem.start()?;
    subset.extend()?;
    subset.pruned()
}

/// Label-specific guidance: reduces the easiest class, then extends that set for each of the others.
pub fn lsg(problem: &Problem) -> Result<Found> {
    if problem.work.scope.is_some() {
        return fgs(problem);
    }
    problem.full_loss(None)?;
    let sizes = &problem.space.table.classes.sizes;
    let mut classes: Vec<u32> = (0..sizes.len() as u32).collect();
    let local_loss = |class| problem.known_full_loss(Some(class)).expect("measured above");
    tie::sort(&mut classes, local_loss, |tied| tied.sort_by_key(|&class| (sizes[class as usize], class)));

    let mut subset = problem.start()?;
    subset.focus_on(Some(classes[0]));
    subset.extend()?;
    let mut features = subset.features().to_vec();
    problem.prune(&mut features, |rest| problem.loss_if_met(rest, Some(classes[0])))?;
    if features != subset.features() {
        subset = Subset::of(problem, &features)?;
    }
    for class in classes[1..].iter().copied().map(Some).chain([None]) {
        subset.focus_on(class);
        subset.extend()?;
    }
    subset.pruned()
}

/// Reduces a random fifth of the rows, then extends that set as each further fifth joins.
pub fn qrsar(problem: &Problem) -> Result<Found> {
    let mut rows = problem.work.table.all_rows();
    rows.shuffle(&mut problem.random());
    let mut features = problem.start()?.features().to_vec();
    for parts in 1..PARTS {
        let seen = &rows[..(rows.len() * parts).div_ceil(PARTS)];
        let Some(part) = problem.on_rows(seen.to_vec())? else { continue };
        let mut subset = Subset::of(&part, &features)?;
        while !subset.is_full() && (subset.features().is_empty() || !subset.meets_constraint()?) {
            let best = subset.score_candidates()?.best();
            subset.add(best)?;
        }
        features = subset.features().to_vec();
        if parts == 1 {
            subset.measure_full()?;
            part.prune(&mut features, |rest| part.loss_if_met(rest, part.work.scope))?;
        }
    }
    let mut subset = Subset::of(problem, &features)?;
    subset.extend()?;
    subset.pruned()
}

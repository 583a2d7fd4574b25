//! FRIC: forward search on how many features a row shares with its likest row of another class.

use super::problem::{Found, Problem};
use super::subset::Subset;
use crate::error::Result;
use crate::tie;

pub fn fric(problem: &Problem) -> Result<Found> {
    let mut subset = problem.start()?;
    while !subset.is_complete_when(is_insignificant)? {
        let best = subset.score_candidates()?.best();
        subset.add(best)?;
    }
    subset.measure_full()?;
    let full_loss = problem.known_full_loss(None).expect("just measured");
    Ok(Found { loss: subset.loss()?, features: subset.features().to_vec(), full_loss })
}

/// Whether the best candidate's significance is at most delta.
fn is_insignificant(subset: &mut Subset) -> Result<bool> {
    // The loss is the mean number of shared features, over the size.
    let (size, scores) = (subset.features().len() as f64, subset.score_candidates()?);
    let rise = scores.loss(scores.best()) * (size + 1.0) - subset.loss()? * size;
    Ok(tie::at_most(rise / (size + 1.0), subset.problem.settings.delta))
}

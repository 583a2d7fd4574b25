//! `knn`: forward search on how well each row's nearest other rows predict its target.

mod additive;
mod axes;
mod candidate;
mod chance;
mod effect;
mod feature;
mod interactions;
mod judge;
mod linear;
mod merit;
mod neighbours;
mod pool;
mod relevance;
mod sample;
mod separation;
mod steps;
mod targets;

use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;

use self::merit::Gain;
use self::neighbours::{Predictor, Score};
use self::pool::{Move, Pool};
use self::sample::Sample;
use crate::error::Result;
use crate::run::Run;
use crate::search::{Action, Stopped, Trail, without};
use crate::settings::Settings;
use crate::table::{Dataset, Survey, Target};

pub const MEASURE: &str = "skill";

/// Steps taken past the best size before returning to it.
const PATIENCE: usize = 5;
/// In larger subsets no one swap matters.
const MOST_SWAPPED: usize = 32;
/// All features together were not chosen by luck, so they need less evidence than a subset does.
const EVIDENCE_OF_ALL: f64 = 2.5;

pub struct Verdict {
    pub value: f64,
    pub full_value: f64,
    pub predictive: bool,
}

/// Leaves the chosen features in `trail`.
pub fn select(
    run: &Run,
    settings: &Settings,
    data: &Dataset,
    survey: &Survey,
    target: &Target,
    included: &[usize],
    trail: &Trail,
) -> Result<Verdict> {
    let (sample, broad) =
        Sample::draw(run, data, survey, target, &mut ChaCha8Rng::seed_from_u64(settings.seed))?;
    let predictor = Predictor::new(run, &sample);
    let (width, limit) = (sample.features.len(), settings.size_limit().min(sample.features.len()));
    let exact = settings.options.n_features_to_select.is_some();
    let mut pool = Pool::new(
        run,
        &sample,
        broad.as_ref().unwrap_or(&sample),
        &predictor,
        included,
        if exact { limit } else { 0 },
    )?;
    drop(broad);
    let (path, mut best_size) = forward(&mut pool, included, limit, exact, trail)?;
    // Choosing each feature among `width` buys about this much evidence by chance.
    let beyond_chance = |(size, (_, score)): (usize, &(usize, Score))| {
        score.evidence > (2.0 * size as f64 * (width as f64).ln() + 6.0).sqrt()
    };
    let full = predictor.score(&(0..width).collect::<Vec<_>>())?;
    let predictive =
        pool.shows_signal() || full.evidence > EVIDENCE_OF_ALL || (1..).zip(&path).any(beyond_chance);
    if !predictive && !exact {
        best_size = included.len().max(1);
    } else if !exact && best_size == limit && limit < width {
        trail.stopped.set(Stopped::MaxFeatures);
    }
    trail.features.borrow_mut().truncate(best_size);
    trail.steps.borrow_mut().truncate(best_size);
    let mut score = path[best_size - 1].1;
    if predictive && (3..=MOST_SWAPPED).contains(&best_size) {
        pool.put_back(path[best_size..].iter().map(|&(feature, _)| feature));
        // An early pick may have a better stand-in now that its company is known.
        for &(feature, _) in path[..best_size - 1].iter().skip(included.len()) {
            let rest = without(&trail.features.borrow(), &[feature]);
            if let Some((better, new_score)) = pool.stand_in(&rest, feature)? {
                trail.record(Action::Drop, feature, None);
                trail.record(Action::Add, better, Some(new_score.skill));
                score = new_score;
            }
        }
    }
    Ok(Verdict { value: score.skill, full_value: full.skill, predictive })
}

/// Takes features until the size is right. Gives each with the score up to it, and the best size.
fn forward(
    pool: &mut Pool,
    included: &[usize],
    limit: usize,
    exact: bool,
    trail: &Trail,
) -> Result<(Vec<(usize, Score)>, usize)> {
    let mut path: Vec<(usize, Score)> = Vec::new();
    let mut planned: Vec<Move> =
        included.iter().rev().map(|&feature| (feature, Gain::BY_NEIGHBOURS)).collect();
    let (mut best_size, mut best_worth, mut worth) = (0, f64::NEG_INFINITY, 0.0);
    while path.len() < limit.min(best_size + PATIENCE) {
        let chosen: Vec<usize> = path.iter().map(|&(feature, _)| feature).collect();
        let before = path.last().map_or(0.0, |(_, score)| score.skill);
        if planned.is_empty() {
            planned = pool.next_moves(&chosen, before, limit - path.len(), exact)?;
        }
        let Some(next @ (feature, _)) = planned.pop() else { break };
        let score = pool.score_of(&chosen, feature)?;
        worth += pool.worth(next, [before, score.skill]);
        pool.take(feature)?;
        path.push((feature, score));
        trail.record(Action::Add, feature, Some(score.skill));
        if worth > best_worth || path.len() <= included.len() || exact {
            (best_size, best_worth) = (path.len(), worth);
        }
    }
    Ok((path, best_size))
}

//! `knn`: forward search on how well each row's nearest other rows predict its target.

mod interactions;
mod linear;
mod merit;
mod neighbours;
mod pool;
mod relevance;
mod sample;
mod separation;

use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;

use self::neighbours::{Predictor, Score};
use self::pool::Pool;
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
    let sample = Sample::new(run, data, survey, target, &mut ChaCha8Rng::seed_from_u64(settings.seed))?;
    let predictor = Predictor::new(run, &sample);
    let (width, limit) = (sample.features.len(), settings.size_limit().min(sample.features.len()));
    let exact = settings.options.n_features_to_select.is_some();
    let mut pool = Pool::new(run, &sample, &predictor, included, if exact { limit } else { 0 })?;
    let (path, mut best_size) = forward(&mut pool, included, limit, exact, trail)?;
    // Choosing each feature among `width` buys about this much evidence by chance.
    let beyond_chance = |(size, (_, score)): (usize, &(usize, Score))| {
        score.evidence > (2.0 * size as f64 * (width as f64).ln() + 6.0).sqrt()
    };
    let predictive = pool.shows_signal() || (1..).zip(&path).any(beyond_chance);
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
    let full_value = predictor.score(&(0..width).collect::<Vec<_>>())?.skill;
    Ok(Verdict { value: score.skill, full_value, predictive })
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
    let mut planned: Vec<usize> = included.iter().rev().copied().collect();
    let (mut best_size, mut best_merit, mut costs) = (0, f64::NEG_INFINITY, 0.0);
    while path.len() < limit.min(best_size + PATIENCE) {
        let chosen: Vec<usize> = path.iter().map(|&(feature, _)| feature).collect();
        if planned.is_empty() {
            let skill = path.last().map_or(0.0, |(_, score)| score.skill);
            planned = pool.next_move(&chosen, skill, limit - path.len(), exact)?;
        }
        let Some(feature) = planned.pop() else { break };
        let score = pool.score_of(&chosen, feature)?;
        costs += pool.cost(feature, score.skill);
        pool.take(feature)?;
        path.push((feature, score));
        trail.record(Action::Add, feature, Some(score.skill));
        if score.skill - costs > best_merit || path.len() <= included.len() || exact {
            (best_size, best_merit) = (path.len(), score.skill - costs);
        }
    }
    Ok((path, best_size))
}

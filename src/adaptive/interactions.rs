//! Features that matter only together.

use super::feature::Feature;
use super::linear::Direction;
use super::neighbours::{Predictor, Score};
use super::sample::Sample;
use crate::error::Result;
use crate::run::Run;

/// Targets beyond this many slots are left out of the search for pairs.
const MOST_PAIR_SLOTS: usize = 4;
/// Multiplications that the search for pairs may take.
const PAIR_BUDGET: usize = 1 << 31;
const PAIRS_TRIED: usize = 6;

/// Pairs of `features` that predict far better than their parts do `alone`.
pub fn interacting_pairs(
    run: &Run,
    sample: &Sample,
    predictor: &Predictor,
    features: &[usize],
    alone: &[Score],
) -> Result<Vec<[usize; 2]>> {
    let (mut pairs, chance) = (Vec::new(), (4.0 * (features.len() as f64).ln()).sqrt());
    let directions = run.map(features, |&feature| Ok(contrast(&sample.features[feature])))?;
    for [a, b] in correlated_products(run, sample, &directions)? {
        let together = predictor.score_with(&[features[a]], &[features[b]])?[0];
        let apart = alone[a].skill.max(0.0) + alone[b].skill.max(0.0);
        if together.skill > 2.0 * apart && together.evidence > chance {
            pairs.push([features[a], features[b]]);
        }
    }
    Ok(pairs)
}

/// A feature's values; a category stands for whether it is the commonest level.
fn contrast(feature: &Feature) -> Direction {
    if !feature.is_category() {
        return Direction::of(feature);
    }
    let mut levels = feature.values.clone();
    levels.sort_unstable_by(f32::total_cmp);
    let commonest = levels.chunk_by(|a, b| a == b).max_by_key(|equal| equal.len()).map(|equal| equal[0]);
    Direction::new(feature.values.iter().map(|&level| f32::from(Some(level) == commonest)))
}

/// A few pairs whose product correlates with the target beyond chance, the strongest first.
/// `directions` come best first, since only so many can be paired.
fn correlated_products(run: &Run, sample: &Sample, directions: &[Direction]) -> Result<Vec<[usize; 2]>> {
    let (targets, rows, squares) = (&sample.targets, sample.n_rows(), &sample.targets.squares);
    let mut slots: Vec<usize> = (0..squares.len()).collect();
    slots.sort_by(|&a, &b| squares[b].total_cmp(&squares[a]));
    slots.truncate(MOST_PAIR_SLOTS);
    let paired = directions.len().min((2 * PAIR_BUDGET / rows / slots.len().max(1)).isqrt());
    let chance = 2.0 * ((paired * paired * slots.len()) as f64).ln();
    let value = |row, slot| {
        targets.of(row).iter().find(|entry| entry.0 as usize == slot).map_or(0.0, |entry| entry.1)
    };
    let residuals: Vec<Direction> =
        slots.iter().map(|&slot| Direction::new((0..rows).map(|row| value(row, slot)))).collect();
    let found = run.map(0..paired, |a| {
        let mut found = Vec::new();
        for residual in &residuals {
            let weighted = directions[a].times(residual, rows as f32);
            let strengths = (0..a).map(|b| (weighted.dot(run, &directions[b]).powi(2), [b, a]));
            found.extend(
                strengths.filter(|(strength, _)| *strength > chance - 4.0).max_by(|x, y| x.0.total_cmp(&y.0)),
            );
        }
        Ok(found.into_iter().max_by(|x, y| x.0.total_cmp(&y.0)))
    })?;
    let mut found: Vec<_> = found.into_iter().flatten().collect();
    found.sort_by(|x, y| y.0.total_cmp(&x.0));
    Ok(found.into_iter().take(PAIRS_TRIED).map(|(_, pair)| pair).collect())
}

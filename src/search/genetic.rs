//! A genetic search whose fittest subsets are the smallest reducts.

use rand::RngExt;
use rand::seq::IndexedRandom;

use super::forward::fgs;
use super::problem::{Found, Problem};
use crate::error::{Result, ensure};
use crate::measure::Measure;
use crate::tie;

const POPULATION: usize = 20;
const GENERATIONS: usize = 25;

struct Individual {
    genes: Vec<bool>,
    fitness: f64,
}

/// Maximises `(m - size) / m + (size of a known reduct) * (rows in the positive region) / m`.
pub fn nfefr(problem: &Problem) -> Result<Found> {
    let measure = problem.settings.measure;
    ensure!(
        measure == Measure::Quality,
        "nfefr's fitness counts the rows in the positive region, so it needs measure 'quality', not '{}'",
        measure.name()
    );
    let (scope, width, mut random) = (problem.work.scope, problem.n_features(), problem.random());
    let mut best = fgs(problem)?.features;
    let (known, limit) = (best.len() as f64, problem.limit(scope)?);
    let rows = scope.map_or(problem.space.table.n_rows() as f64, |class| {
        problem.space.table.classes.sizes[class as usize].into()
    });

    let genes_of_best = (0..width).map(|feature| best.contains(&feature)).collect();
    let mut assess = |mut genes: Vec<bool>| -> Result<Individual> {
        problem.space.run.checkpoint()?;
        problem.work.included.iter().for_each(|&feature| genes[feature] = true);
        let features: Vec<usize> = (0..width).filter(|&feature| genes[feature]).collect();
        let loss = problem.loss(&features)?;
        if (1..best.len()).contains(&features.len()) && tie::at_most(loss, limit) {
            problem.settle_on(&features, loss);
            best.clone_from(&features);
        }
        // Rows beyond what the constraint asks for earn nothing.
        let positive = (1.0 - loss.max(limit)) * rows;
        Ok(Individual { genes, fitness: ((width - features.len()) as f64 + known * positive) / width as f64 })
    };
    let mut population = vec![assess(genes_of_best)?];
    while population.len() < POPULATION {
        population.push(assess((0..width).map(|_| random.random_bool(known / width as f64)).collect())?);
    }
    for _ in 0..GENERATIONS {
        let mut next = Vec::new();
        while next.len() < POPULATION - 1 {
            let [mother, father] = [(); 2].map(|()| fittest(population.sample(&mut random, 2)));
            let mut genes: Vec<bool> = (0..width)
                .map(|at| [mother, father][usize::from(random.random_bool(0.5))].genes[at])
                .collect();
            // One gene of each kind may flip, so that subsets neither swell nor shrink on wide tables.
            for kind in [true, false] {
                let places: Vec<usize> = (0..width).filter(|&at| genes[at] == kind).collect();
                if let Some(&at) = places.choose(&mut random).filter(|_| random.random_bool(0.5)) {
                    genes[at] = !kind;
                }
            }
            next.push(assess(genes)?);
        }
        next.push(assess(fittest(population.iter()).genes.clone())?);
        population = next;
    }
    problem.pruned(best)
}

fn fittest<'a>(individuals: impl Iterator<Item = &'a Individual>) -> &'a Individual {
    individuals.max_by(|a, b| a.fitness.total_cmp(&b.fitness)).expect("a population is never empty")
}

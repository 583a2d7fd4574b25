//! The candidates, and which to take next.

use super::linear::{Direction, interacting_pairs, squares};
use super::neighbours::{Predictor, Score};
use super::sample::Sample;
use crate::error::Result;
use crate::run::Run;
use crate::table::columns_per_task;

/// Wider tables are first screened by correlation.
const MOST_CANDIDATES: usize = 2048;
/// After this many steps, only the more promising half of a large pool goes on, at each step.
const STEPS_BEFORE_HALVING: usize = 2;
const LEAST_HALVED: usize = 192;
const PAIRS_TRIED: usize = 6;
/// A squared correlation above this makes a copy.
const COPY: f64 = 0.995;
const RELEVANCE: f64 = 0.55;
const DISCOUNT: f64 = 0.3;
const LUCK: f64 = 2.0;
/// Among this few candidates, luck gains no more than any feature costs.
const FEW_CHOICES: f64 = 40.0;
/// About how far below zero a useless feature's skill lies, since a few neighbours are a noisy guide.
const OWN_SKILL_BIAS: f64 = 0.05;
/// The gain that a swap must show, times the root of the rows.
const SWAP_MARGIN: f64 = 0.1;

struct Candidate {
    feature: usize,
    direction: Direction,
    /// Its skill on its own.
    alone: f64,
    /// Whether it goes with the target on its own, beyond chance.
    relevant: bool,
    /// Its highest squared correlation with a chosen feature.
    overlap: f64,
    /// With the chosen features, if it has been scored since the last was taken.
    score: Option<Score>,
}

pub struct Pool<'a> {
    run: &'a Run<'a>,
    sample: &'a Sample,
    predictor: &'a Predictor<'a>,
    candidates: Vec<Candidate>,
    taken: Vec<Candidate>,
    /// Pairs that predict far better than their parts.
    pairs: Vec<[usize; 2]>,
    least: usize,
    correlates: bool,
}

impl<'a> Pool<'a> {
    /// A pool that holds `included`, and never shrinks below `least` candidates.
    pub fn new(
        run: &'a Run<'a>,
        sample: &'a Sample,
        predictor: &'a Predictor<'a>,
        included: &[usize],
        least: usize,
    ) -> Result<Self> {
        let (targets, rows, squares) = (&sample.targets, sample.n_rows(), squares(&sample.targets));
        let screened = run.map(sample.features.chunks(columns_per_task(rows)), |features| {
            let screen = |feature| {
                let direction = Direction::of(feature);
                let bowl = Direction::new(feature.values.iter().map(|value| value.abs()));
                let explained =
                    direction.explained(targets, &squares) + 0.5 * bowl.explained(targets, &squares);
                (explained, direction.strongest(targets, &squares))
            };
            Ok(features.iter().map(screen).collect::<Vec<_>>())
        })?;
        let screened = screened.concat();
        let mut features: Vec<usize> =
            (0..screened.len()).filter(|feature| !included.contains(feature)).collect();
        features.sort_by(|&a, &b| screened[b].0.total_cmp(&screened[a].0));
        features.truncate(MOST_CANDIDATES.max(least));
        features.extend(included);

        let alone = predictor.score_with(&[], &features)?;
        let directions = run.map(&features, |&feature| Ok(Direction::of(&sample.features[feature])))?;
        let mut pairs = Vec::new();
        for [a, b] in interacting_pairs(run, sample, &directions, PAIRS_TRIED)? {
            let together = predictor.score_with(&[features[a]], &[features[b]])?[0];
            let apart = alone[a].skill.max(0.0) + alone[b].skill.max(0.0);
            if together.skill > 2.0 * apart && together.evidence > (4.0 * (features.len() as f64).ln()).sqrt()
            {
                pairs.push([features[a], features[b]]);
            }
        }
        // How far a squared correlation's chi-squared statistic is above that of the best by chance.
        let excess = |correlation: f64| {
            -(rows as f64 - 2.5) * (1.0 - correlation).max(1e-12).ln()
                - 2.0 * ((screened.len() * squares.len()) as f64).ln()
        };
        let chance = 2.0 * (screened.len() as f64).ln();
        let by_correlation: Vec<f64> = features.iter().map(|&feature| excess(screened[feature].1)).collect();
        let by_neighbours: Vec<f64> =
            alone.iter().map(|score| score.evidence.max(0.0).powi(2) - chance).collect();
        let [correlation_bar, neighbours_bar] =
            [&by_correlation, &by_neighbours].map(|excesses| discovery_bar(excesses));
        let candidate = |(at, direction): (usize, Direction)| Candidate {
            feature: features[at],

            direction,
            alone: alone[at].skill,
            relevant: by_correlation[at] >= correlation_bar || by_neighbours[at] >= neighbours_bar,
            overlap: 0.0,
            score: Some(alone[at]),
        };
        let candidates = directions.into_iter().enumerate().map(candidate).collect();
        // About the 1% level.
        let correlates = screened.iter().any(|&(_, strongest)| excess(strongest) > 5.0);
        Ok(Self { run, sample, predictor, candidates, taken: Vec::new(), pairs, least, correlates })
    }

    fn candidates(&self) -> Vec<usize> {
        self.candidates.iter().map(|candidate| candidate.feature).collect()
    }

    /// Whether some feature or pair goes with the target more than any of them would by chance.
    pub fn shows_signal(&self) -> bool {
        self.correlates || !self.pairs.is_empty()
    }

    /// What a candidate's own skill, the steadier sign, adds to its merit: more with many candidates and
    /// few rows, where luck sways the search, and less as it repeats a chosen feature.
    fn bonus(&self, candidate: &Candidate) -> f64 {
        let doubt = (self.sample.features.len() as f64).ln() / (self.sample.n_rows() as f64).sqrt();
        RELEVANCE * doubt * (candidate.alone + OWN_SKILL_BIAS) * (1.0 - candidate.overlap)
    }

    /// What to add to the cost of a feature that brings the skill to `skill`. With few rows skill soon
    /// saturates while relevant features still help a model, so those earn a discount. Any other must
    /// beat what the luckiest of so many useless ones would have gained.
    pub fn surcharge(&self, feature: usize, skill: f64) -> f64 {
        let candidate = &self.candidates[self.position(feature)];
        if candidate.relevant {
            return -DISCOUNT * self.bonus(candidate);
        }
        let choices = (self.sample.features.len() as f64 / FEW_CHOICES).ln().max(0.0);
        LUCK * choices / self.sample.n_rows() as f64 * (1.0 - skill).clamp(0.25, 1.0)
    }

    fn position(&self, feature: usize) -> usize {
        self.candidates
            .iter()
            .position(|candidate| candidate.feature == feature)
            .expect("a feature of the pool")
    }

    /// The next feature, or two that matter only together, last first. Copies come only if `exact` needs them.
    pub fn next_move(
        &mut self,
        chosen: &[usize],
        skill: f64,
        room: usize,
        exact: bool,
    ) -> Result<Vec<usize>> {
        if self.candidates.iter().any(|candidate| candidate.score.is_none()) {
            let scores = self.predictor.score_with(chosen, &self.candidates())?;
            self.candidates
                .iter_mut()
                .zip(scores)
                .for_each(|(candidate, score)| candidate.score = Some(score));
        }
        let mut candidates = std::mem::take(&mut self.candidates);
        let gain = |candidate: &Candidate| candidate.score.map_or(0.0, |score| score.skill) - skill;
        let merit = |candidate: &Candidate| {
            gain(candidate) + self.bonus(candidate) - if candidate.overlap > COPY { 1e3 } else { 0.0 }
        };
        candidates.sort_by(|a, b| merit(b).total_cmp(&merit(a)).then(a.feature.cmp(&b.feature)));
        if chosen.len() >= STEPS_BEFORE_HALVING {
            let (kept, mut rank) = ((candidates.len() / 2).max(LEAST_HALVED).max(self.least), 0);
            candidates.retain(|candidate| {
                rank += 1;
                rank <= kept || self.pairs.as_flattened().contains(&candidate.feature)
            });
        }
        self.candidates = candidates;
        let Some(first) = self.candidates.first().filter(|first| exact || first.overlap <= COPY) else {
            return Ok(Vec::new());
        };
        let mut best = (gain(first), vec![first.feature]);
        for &[a, b] in
            self.pairs.iter().filter(|pair| room >= 2 && !pair.iter().any(|feature| chosen.contains(feature)))
        {
            let each = (self.predictor.score_with(&[chosen, &[a]].concat(), &[b])?[0].skill - skill) / 2.0;
            if each > best.0.max(0.0) {
                best = (each, vec![b, a]);
            }
        }
        Ok(best.1)
    }

    /// The score of `chosen` with `feature`.
    pub fn score_of(&self, chosen: &[usize], feature: usize) -> Result<Score> {
        let known = self.candidates[self.position(feature)].score;
        known.map_or_else(|| Ok(self.predictor.score_with(chosen, &[feature])?[0]), Ok)
    }

    /// Moves `feature` from the pool to the chosen ones.
    pub fn take(&mut self, feature: usize) -> Result<()> {
        let (run, taken) = (self.run, self.candidates.remove(self.position(feature)));
        run.map(self.candidates.chunks_mut(columns_per_task(self.sample.n_rows())), |candidates| {
            for candidate in candidates {
                candidate.overlap =
                    candidate.overlap.max(candidate.direction.dot(run, &taken.direction).powi(2));
                candidate.score = None;
            }
            Ok(())
        })?;
        self.taken.push(taken);
        Ok(())
    }

    /// Makes chosen `features` candidates again.
    pub fn put_back(&mut self, features: impl Iterator<Item = usize>) {
        for feature in features {
            self.candidates.extend(self.taken.extract_if(.., |taken| taken.feature == feature));
        }
    }

    /// A candidate that does clearly better beside `rest` than the chosen `feature`, and takes its place.
    pub fn stand_in(&mut self, rest: &[usize], feature: usize) -> Result<Option<(usize, Score)>> {
        let (others, own): (Vec<_>, Vec<_>) = self.taken.iter().partition(|taken| taken.feature != feature);
        let is_copy = |candidate: &Candidate| {
            others.iter().any(|other| other.direction.dot(self.run, &candidate.direction).powi(2) > COPY)
        };
        let rivals: Vec<&Candidate> = own.into_iter().chain(&self.candidates).collect();
        let scores =
            self.predictor.score_with(rest, &rivals.iter().map(|rival| rival.feature).collect::<Vec<_>>())?;
        let margin = SWAP_MARGIN / (self.sample.n_rows() as f64).sqrt();
        let merit = |at: usize| scores[at].skill;
        let better = (1..rivals.len()).filter(|&at| merit(at) > merit(0) + margin && !is_copy(rivals[at]));
        let Some(at) = better.max_by(|&a, &b| merit(a).total_cmp(&merit(b))) else { return Ok(None) };
        let winner = self.candidates.remove(at - 1);
        let found = (winner.feature, scores[at]);
        self.taken.push(winner);
        self.put_back([feature].into_iter());
        Ok(Some(found))
    }
}

/// The least of `excesses` that counts as a discovery, after Benjamini and Hochberg: the more features
/// stand out, the less each has to. About one discovery in ten is false.
fn discovery_bar(excesses: &[f64]) -> f64 {
    let mut sorted = excesses.to_vec();
    sorted.sort_unstable_by(|a, b| b.total_cmp(a));
    let found = (1..).zip(sorted).filter(|&(rank, excess)| excess > 2.0 - 2.0 * f64::from(rank).ln());
    found.last().map_or(f64::INFINITY, |(_, excess)| excess)
}

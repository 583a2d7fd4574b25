//! The candidates, and which to take next.

use super::interactions::interacting_pairs;
use super::linear::Direction;
use super::merit::Merit;
use super::neighbours::{Predictor, Score};
use super::relevance::Screening;
use super::sample::Sample;
use super::separation::Separation;
use crate::error::Result;
use crate::run::Run;
use crate::table::columns_per_task;

/// Wider tables are first screened by correlation.
const MOST_CANDIDATES: usize = 2048;
/// After this many steps, only the more promising half of a large pool goes on, at each step.
const STEPS_BEFORE_HALVING: usize = 2;
const LEAST_HALVED: usize = 192;
/// A squared correlation above this makes a copy.
const COPY: f64 = 0.995;
const CANDIDATES_PER_TASK: usize = 64;

struct Candidate {
    feature: usize,
    direction: Direction,
    /// Its skill on its own.
    alone: f64,
    /// The probability that it goes with the target on its own.
    belief: f64,
    /// Its highest squared correlation with a chosen feature.
    overlap: f64,
    /// With the chosen features, if it has been scored since the last was taken.
    score: Option<Score>,
}

impl Candidate {
    fn skill(&self) -> f64 {
        self.score.map_or(0.0, |score| score.skill)
    }
}

pub struct Pool<'a> {
    run: &'a Run<'a>,
    sample: &'a Sample,
    predictor: &'a Predictor<'a>,
    merit: Merit,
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
        let screening = Screening::new(run, sample)?;
        let features = screening.best(MOST_CANDIDATES.max(least), included);
        let alone = predictor.score_with(&[], &features)?;
        let directions = run.map(&features, |&feature| Ok(Direction::of(&sample.features[feature])))?;
        let pairs = interacting_pairs(run, sample, predictor, &features, &directions, &alone)?;
        let beliefs = screening.beliefs(&features, &alone);
        let candidate = |(at, direction): (usize, Direction)| Candidate {
            feature: features[at],
            direction,
            alone: alone[at].skill,
            belief: beliefs[at],
            overlap: 0.0,
            score: Some(alone[at]),
        };
        let candidates = directions.into_iter().enumerate().map(candidate).collect();
        let (merit, correlates) = (Merit::new(sample), screening.shows_signal());
        Ok(Self { run, sample, predictor, merit, candidates, taken: Vec::new(), pairs, least, correlates })
    }

    fn candidates(&self) -> Vec<usize> {
        self.candidates.iter().map(|candidate| candidate.feature).collect()
    }

    /// Whether some feature or pair goes with the target more than any of them would by chance.
    pub fn shows_signal(&self) -> bool {
        self.correlates || !self.pairs.is_empty()
    }

    /// What the mixing of Gaussian classes takes from each of `candidates`, beside the `chosen`.
    fn penalties(&self, chosen: &[&Candidate], candidates: &[&Candidate]) -> Result<Vec<f64>> {
        let chosen: Vec<&Direction> = chosen.iter().map(|chosen| &chosen.direction).collect();
        let Some(separation) = Separation::new(self.run, &self.sample.targets, &chosen) else {
            return Ok(vec![0.0; candidates.len()]);
        };
        let penalty = |candidate: &&Candidate| {
            self.merit.penalty(separation.error_with(&candidate.direction), separation.classes())
        };
        let parts = self.run.map(candidates.chunks(CANDIDATES_PER_TASK), |part| {
            Ok(part.iter().map(penalty).collect::<Vec<_>>())
        })?;
        Ok(parts.concat())
    }

    /// See [`Merit::cost`]; `feature` is the next to be taken.
    pub fn cost(&self, feature: usize, skill: f64) -> f64 {
        self.merit.cost(self.taken.len() + 1, skill, self.candidates[self.position(feature)].belief)
    }

    fn position(&self, feature: usize) -> usize {
        self.candidates
            .iter()
            .position(|candidate| candidate.feature == feature)
            .expect("a feature of the pool")
    }

    /// Scores the candidates beside `chosen`, and puts the best first and copies last.
    fn rank(&mut self, chosen: &[usize]) -> Result<()> {
        if self.candidates.iter().any(|candidate| candidate.score.is_none()) {
            let scores = self.predictor.score_with(chosen, &self.candidates())?;
            self.candidates
                .iter_mut()
                .zip(scores)
                .for_each(|(candidate, score)| candidate.score = Some(score));
        }
        let penalties = self.penalties(&Vec::from_iter(&self.taken), &Vec::from_iter(&self.candidates))?;
        let merits = self.candidates.drain(..).zip(penalties).map(|(candidate, penalty)| {
            let Candidate { alone, belief, overlap, .. } = candidate;
            let merit = candidate.skill() + self.merit.bonus(alone, belief, overlap) - penalty;
            (merit - if overlap > COPY { 1e3 } else { 0.0 }, candidate)
        });
        let mut ranked: Vec<_> = merits.collect();
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.feature.cmp(&b.1.feature)));
        self.candidates.extend(ranked.into_iter().map(|(_, candidate)| candidate));
        Ok(())
    }

    /// The next feature, or two that matter only together, last first. Copies come only if `exact` needs them.
    pub fn next_move(
        &mut self,
        chosen: &[usize],
        skill: f64,
        room: usize,
        exact: bool,
    ) -> Result<Vec<usize>> {
        self.rank(chosen)?;
        if chosen.len() >= STEPS_BEFORE_HALVING {
            let (kept, mut rank) = ((self.candidates.len() / 2).max(LEAST_HALVED).max(self.least), 0);
            self.candidates.retain(|candidate| {
                rank += 1;
                rank <= kept || self.pairs.as_flattened().contains(&candidate.feature)
            });
        }
        let Some(first) = self.candidates.first().filter(|first| exact || first.overlap <= COPY) else {
            return Ok(Vec::new());
        };
        let mut best = (first.skill() - skill, vec![first.feature]);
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
        let (penalties, margin) = (self.penalties(&others, &rivals)?, self.merit.swap_margin());
        let merit = |at: usize| scores[at].skill - penalties[at];
        let better = (1..rivals.len()).filter(|&at| merit(at) > merit(0) + margin && !is_copy(rivals[at]));
        let Some(at) = better.max_by(|&a, &b| merit(a).total_cmp(&merit(b))) else { return Ok(None) };
        let winner = self.candidates.remove(at - 1);
        let found = (winner.feature, scores[at]);
        self.taken.push(winner);
        self.put_back([feature].into_iter());
        Ok(Some(found))
    }
}

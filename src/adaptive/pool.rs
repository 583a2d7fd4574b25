//! The candidates, and which to take next.

use super::candidate::Candidate;
use super::interactions::interacting_pairs;
use super::judge::Judge;
use super::merit::{Gain, Merit};
use super::neighbours::{Predictor, Score};
use super::relevance::Screening;
use super::sample::Sample;
use crate::error::Result;
use crate::run::{Run, reserve};
use crate::table::columns_per_task;

/// Wider tables are first screened by each feature's own effect.
const MOST_CANDIDATES: usize = 2048;
/// After this many steps, only the more promising half of a large pool goes on, at each step.
const STEPS_BEFORE_HALVING: usize = 2;
const LEAST_HALVED: usize = 192;

/// A feature to take, and how its gain is to be counted.
pub type Move = (usize, Gain);

pub struct Pool<'a> {
    run: &'a Run<'a>,
    predictor: &'a Predictor<'a>,
    judge: Judge,
    candidates: Vec<Candidate>,
    candidates_per_task: usize,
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
        sample: &Sample,
        broad: &Sample,
        predictor: &'a Predictor<'a>,
        included: &[usize],
        least: usize,
    ) -> Result<Self> {
        let screening = Screening::new(run, broad)?;
        let features = screening.best(MOST_CANDIDATES.max(least), included);
        reserve("the candidates", features.len() * (sample.n_rows() + broad.n_rows()) * size_of::<f32>())?;
        let alone = predictor.score_with(&[], &features)?;
        let pairs = interacting_pairs(run, sample, predictor, &features, &alone)?;
        let beliefs = screening.beliefs(&features, &alone);
        let candidates = run.map(features.iter().enumerate(), |(at, &feature)| {
            let effect = (&screening.effects[feature], &broad.features[feature]);
            Ok(Candidate::new(feature, &sample.features[feature], effect, alone[at], beliefs[at]))
        })?;
        Ok(Self {
            run,
            predictor,
            judge: Judge::new(Merit::new(sample, broad, predictor.noise()), &broad.targets),
            candidates,
            candidates_per_task: columns_per_task(broad.n_rows()),
            taken: Vec::new(),
            pairs,
            least,
            correlates: screening.shows_signal(),
        })
    }

    /// Whether some feature or pair goes with the target more than any of them would by chance.
    pub fn shows_signal(&self) -> bool {
        self.correlates || !self.pairs.is_empty()
    }

    /// See [`Merit::worth`]; the move is the next to be made.
    pub fn worth(&self, (feature, gain): Move, skills: [f64; 2]) -> f64 {
        self.judge.merit.worth(self.taken.len() + 1, skills, &self.candidates[self.position(feature)], gain)
    }

    fn position(&self, feature: usize) -> usize {
        self.candidates
            .iter()
            .position(|candidate| candidate.feature == feature)
            .expect("a feature of the pool")
    }

    /// Scores the candidates beside `chosen`, and puts the best first and copies last. Gives the first's gain.
    fn rank(&mut self, chosen: &[usize], skill: f64) -> Result<Option<Gain>> {
        if self.candidates.iter().any(|candidate| candidate.score.is_none()) {
            let features: Vec<usize> = self.candidates.iter().map(|candidate| candidate.feature).collect();
            let scores = self.predictor.score_with(chosen, &features)?;
            self.candidates
                .iter_mut()
                .zip(scores)
                .for_each(|(candidate, score)| candidate.score = Some(score));
        }
        let (taken, rivals) = (Vec::from_iter(&self.taken), Vec::from_iter(&self.candidates));
        let skills: Vec<f64> = self.candidates.iter().map(Candidate::skill).collect();
        let opinions = self.judge.weigh(self.run, &taken, skill, &rivals, &skills)?;
        let merits = self.candidates.drain(..).zip(opinions).map(|(candidate, opinion)| {
            let merit = opinion.merit + self.judge.merit.bonus(&candidate);
            (merit - if candidate.is_copy() { 1e3 } else { 0.0 }, candidate, opinion.gain)
        });
        let mut ranked: Vec<_> = merits.collect();
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.feature.cmp(&b.1.feature)));
        let gain = ranked.first().map(|&(_, _, gain)| gain);
        self.candidates.extend(ranked.into_iter().map(|(_, candidate, _)| candidate));
        Ok(gain)
    }

    /// The next feature, or two that matter only together, last first. Copies come only if `exact` needs them.
    pub fn next_moves(
        &mut self,
        chosen: &[usize],
        skill: f64,
        room: usize,
        exact: bool,
    ) -> Result<Vec<Move>> {
        let Some(gain) = self.rank(chosen, skill)?.filter(|_| exact || !self.candidates[0].is_copy()) else {
            return Ok(Vec::new());
        };
        if chosen.len() >= STEPS_BEFORE_HALVING {
            let (kept, mut rank) = ((self.candidates.len() / 2).max(LEAST_HALVED).max(self.least), 0);
            self.candidates.retain(|candidate| {
                rank += 1;
                rank <= kept || self.pairs.as_flattened().contains(&candidate.feature)
            });
        }
        let first = &self.candidates[0];
        let mut best = (first.skill() - skill, vec![(first.feature, gain)]);
        for &[a, b] in
            self.pairs.iter().filter(|pair| room >= 2 && !pair.iter().any(|feature| chosen.contains(feature)))
        {
            let each = (self.predictor.score_with(&[chosen, &[a]].concat(), &[b])?[0].skill - skill) / 2.0;
            if each > best.0.max(0.0) {
                best = (each, vec![(b, Gain::BY_NEIGHBOURS), (a, Gain::BY_NEIGHBOURS)]);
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
        let (run, mut taken) = (self.run, self.candidates.remove(self.position(feature)));
        taken.choose();
        let others = [&mut self.candidates, &mut self.taken];
        run.map(
            others.into_iter().flat_map(|others| others.chunks_mut(self.candidates_per_task)),
            |others| {
                others.iter_mut().for_each(|other| other.meet(run, &taken));
                Ok(())
            },
        )?;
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
        let rivals: Vec<&Candidate> = own.into_iter().chain(&self.candidates).collect();
        let scores =
            self.predictor.score_with(rest, &rivals.iter().map(|rival| rival.feature).collect::<Vec<_>>())?;
        let skills: Vec<f64> = scores.iter().map(|score| score.skill).collect();
        let opinions = self.judge.weigh(self.run, &others, 1.0, &rivals, &skills)?;
        let (merit, margin) = (|at: usize| opinions[at].merit, self.judge.merit.swap_margin());
        let is_copy = |at: usize| others.iter().any(|other| rivals[at].copies(self.run, other));
        let better = (1..rivals.len()).filter(|&at| merit(at) > merit(0) + margin && !is_copy(at));
        let Some(at) = better.max_by(|&a, &b| merit(a).total_cmp(&merit(b))) else { return Ok(None) };
        let winner = rivals[at].feature;
        self.take(winner)?;
        self.put_back([feature].into_iter());
        Ok(Some((winner, scores[at])))
    }
}

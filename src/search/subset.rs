//! A subset that grows one feature at a time.

use std::rc::Rc;

use super::problem::{Found, Problem};
use super::trail::{Action, Stopped};
use crate::error::Result;
use crate::relation::{Centres, Frontier, Ladder, Tally, Totals};
use crate::tie;

/// After this many features with no gain, check that there is any to be had.
const PATIENCE_WITHOUT_GAIN: usize = 4;

pub struct Subset<'a> {
    pub problem: &'a Problem<'a>,
    frontier: Frontier<'a>,
    /// The class whose local loss and constraint count, or none for the whole table.
    focus: Option<u32>,
    scores: Option<Rc<Scores<'a>>>,
}

/// What each candidate would make of a subset.
pub struct Scores<'a> {
    problem: &'a Problem<'a>,
    /// Ascending.
    pub candidates: Vec<usize>,
    totals: Totals,
    focus: Option<u32>,
    size: usize,
}

impl Scores<'_> {
    pub fn loss(&self, candidate: usize) -> f64 {
        self.local_loss(candidate, self.focus)
    }

    pub fn local_loss(&self, candidate: usize, class: Option<u32>) -> f64 {
        let at = self.candidates.binary_search(&candidate).expect("a candidate that was scored");
        self.problem.loss_of(self.totals.of(at), class, self.size)
    }

    pub fn best(&self) -> usize {
        self.best_of(&self.candidates)
    }

    pub fn best_of(&self, candidates: &[usize]) -> usize {
        self.problem.break_tie(&tie::lowest(candidates, |candidate| self.loss(candidate)))
    }
}

impl<'a> Subset<'a> {
    /// A subset of `features`, which are not recorded as steps.
    pub fn of(problem: &'a Problem<'a>, features: &[usize]) -> Result<Self> {
        Ok(Self {
            problem,
            frontier: problem.frontier().with(features)?,
            focus: problem.work.scope,
            scores: None,
        })
    }

    pub fn features(&self) -> &[usize] {
        self.frontier.chosen()
    }

    pub fn focus_on(&mut self, class: Option<u32>) {
        if self.focus != class {
            (self.focus, self.scores) = (class, None);
        }
    }

    fn centres(&self) -> Centres {
        Centres { class: self.focus, ..Centres::default() }
    }

    pub fn loss(&mut self) -> Result<f64> {
        if let Some(loss) = self.problem.recall(self.features(), self.focus) {
            return Ok(loss);
        }
        self.problem.space.run.count_evaluations(1);
        let totals = self.frontier.totals(self.centres(), &self.problem.scorer)?;
        let loss = self.problem.loss_of(totals.of(0), self.focus, self.features().len());
        self.problem.remember(self.features(), self.focus, loss);
        Ok(loss)
    }

    /// Scores every feature that is not in the subset.
    pub fn score_candidates(&mut self) -> Result<Rc<Scores<'a>>> {
        if self.scores.is_none() {
            self.scores = Some(self.score(self.problem.others(self.features()))?);
        }
        Ok(self.scores.clone().expect("just scored"))
    }

    /// Scores some `candidates`, which ascend.
    pub fn score(&mut self, candidates: Vec<usize>) -> Result<Rc<Scores<'a>>> {
        let totals = self.scoring(&candidates, None)()?;
        Ok(self.scores_from(candidates, totals))
    }

    /// [`Self::score`] for `subsets` at the next radii of a `ladder`, side by side where it allows.
    pub fn score_each(
        subsets: &mut [Self],
        candidates: &[usize],
        ladder: &mut Ladder,
    ) -> Result<Vec<Rc<Scores<'a>>>> {
        subsets.iter_mut().try_for_each(|subset| subset.frontier.share_index(&mut ladder.index))?;
        let run = subsets[0].problem.space.run;
        let jobs = subsets.iter_mut().map(|subset| subset.scoring(candidates, Some(ladder)));
        let totals = match ladder.is_sequential() {
            true => jobs.map(|job| job()).collect(),
            false => run.map(jobs, |job| job()),
        }?;
        Ok(subsets
            .iter()
            .zip(totals)
            .map(|(subset, totals)| subset.scores_from(candidates.to_vec(), totals))
            .collect())
    }

    /// The work of scoring `candidates`, which any thread can do.
    fn scoring(
        &mut self,
        candidates: &[usize],
        ladder: Option<&Ladder>,
    ) -> impl FnOnce() -> Result<Totals> + Send {
        let (scorer, run, centres) = (&self.problem.scorer, self.problem.space.run, self.centres());
        let (singles, frontier) =
            (self.problem.singles.filter(|_| self.features().is_empty()), &mut self.frontier);
        move || match singles {
            Some(singles) => Ok(singles.select(candidates.iter().copied(), 0..scorer.slots())),
            None => {
                run.count_evaluations(candidates.len());
                frontier.totals_with(candidates, centres, scorer, ladder)
            }
        }
    }

    fn scores_from(&self, candidates: Vec<usize>, totals: Totals) -> Rc<Scores<'a>> {
        Rc::new(Scores {
            problem: self.problem,
            candidates,
            totals,
            focus: self.focus,
            size: self.features().len() + 1,
        })
    }

    /// A loss that no `count` more of `allowed` can get below, for a monotone measure.
    pub fn best_case(&self, allowed: &[usize], count: usize) -> Result<f64> {
        let totals = self.frontier.best_case(allowed, count, self.centres(), &self.problem.scorer)?;
        Ok(self.problem.loss_of(totals.of(0), self.focus, self.features().len() + count))
    }

    /// This subset and `feature`, leaving this one as it is.
    pub fn with(&self, feature: usize) -> Result<Self> {
        Ok(Self { frontier: self.frontier.with(&[feature])?, scores: None, ..*self })
    }

    pub fn add(&mut self, feature: usize) -> Result<()> {
        let known = self.scores.as_ref().map(|scores| scores.loss(feature));
        *self = self.with(feature)?;
        if let Some(loss) = known {
            self.problem.remember(self.features(), self.focus, loss);
        }
        if self.problem.records {
            self.problem.record(Action::Add, feature, self.loss()?);
        }
        Ok(())
    }

    /// Adds the best of `candidates`, which ascend, without scoring any other.
    pub fn add_best_of(&mut self, candidates: Vec<usize>) -> Result<usize> {
        let scores = self.score(candidates)?;
        let best = self.scores.insert(scores).best();
        self.add(best).map(|()| best)
    }

    /// Adds the best candidate until the subset is complete.
    pub fn extend(&mut self) -> Result<()> {
        while !self.is_complete()? {
            let best = self.score_candidates()?.best();
            self.add(best)?;
        }
        Ok(())
    }

    /// Whether a forward search should stop: the constraint holds, or a size is reached.
    pub fn is_complete(&mut self) -> Result<bool> {
        self.is_complete_when(Self::meets_constraint)
    }

    /// As [`Self::is_complete`], with another reason to stop in place of the constraint.
    pub fn is_complete_when(&mut self, enough: impl FnOnce(&mut Self) -> Result<bool>) -> Result<bool> {
        let (problem, size) = (self.problem, self.features().len());
        problem.space.run.checkpoint()?;
        let exact_size = problem.settings.options.n_features_to_select;
        if size == problem.n_features() || exact_size.is_some_and(|wanted| size >= wanted) {
            return Ok(true);
        }
        // A class that `lsg` passes through stops at its own constraint even so.
        if exact_size.is_some() && self.focus == problem.work.scope {
            return Ok(false);
        }
        if size > 0 && enough(self)? {
            return Ok(true);
        }
        if self.is_full() {
            problem.trail.stopped.set(Stopped::MaxFeatures);
        }
        Ok(self.is_full())
    }

    /// Whether there is no room or no candidate for another feature.
    pub fn is_full(&self) -> bool {
        self.features().len() >= self.problem.settings.size_limit().min(self.problem.n_features())
    }

    pub fn meets_constraint(&mut self) -> Result<bool> {
        let (problem, loss) = (self.problem, self.loss()?);
        // Scoring all features is dear until the subset has ruled most pairs out, so put it off.
        if problem.known_full_loss(None).is_none() && problem.settings.is_monotone() && self.focus.is_none() {
            let empty = problem.empty_loss(None);
            if tie::at_most(empty, loss) {
                if self.features().len() < PATIENCE_WITHOUT_GAIN && empty > 0.0 {
                    return Ok(false);
                }
            } else if loss != 0.0 && !self.is_full() {
                let scores = self.score_candidates()?;
                if !tie::at_most(loss, problem.limit_given(empty, scores.loss(scores.best()))) {
                    return Ok(false);
                }
            }
        }
        self.measure_full()?;
        Ok(tie::at_most(loss, problem.limit(self.focus)?))
    }

    /// Has the problem learn the loss on all features from where this subset stands.
    pub fn measure_full(&mut self) -> Result<()> {
        let (problem, measure) = (self.problem, self.problem.scorer.measure);
        let at_floor =
            problem.settings.is_monotone() && measure.needs_labels() && self.focus == problem.work.scope;
        if problem.known_full_loss(None).is_none() && at_floor && self.loss()? == 0.0 {
            problem.note_no_loss();
        }
        problem.measure_full(&self.frontier)
    }

    pub fn pruned(mut self) -> Result<Found> {
        self.measure_full()?;
        let (problem, features) = (self.problem, self.features().to_vec());
        drop(self);
        problem.pruned(features)
    }
}

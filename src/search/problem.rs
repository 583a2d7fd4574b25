//! A table, a measure and a constraint: what a search may ask about any subset.

use std::cell::{OnceCell, RefCell};

use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;

use super::memo::Memo;
use super::subset::Subset;
use super::trail::{Action, Trail};
use super::workspace::{Singles, Workspace};
use crate::error::{Error, Result};
use crate::measure::{Measure, Scorer};
use crate::relation::{BATCHES, Centres, Frontier, SharedIndex, Space, Sum, Tally, Totals, add_sums};
use crate::settings::Settings;
use crate::tie;

/// A search's answer.
pub struct Found {
    pub features: Vec<usize>,
    pub loss: f64,
    pub full_loss: f64,
}

/// The sums on all features, whole and for each batch of rows.
pub(super) struct Full {
    sums: Vec<Sum>,
    pub batches: Vec<Sum>,
}

pub struct Problem<'a> {
    pub work: &'a Workspace<'a>,
    pub settings: &'a Settings,
    pub space: Space<'a>,
    pub trail: &'a Trail<'a>,
    /// Whether subsets write their steps to the trail.
    pub records: bool,
    /// Whether it is an error for all features to be no better than none.
    strict: bool,
    pub(super) scorer: Scorer<'a>,
    entropies: &'a [f64],
    pub(super) singles: Option<&'a Totals>,
    pub(super) rows: Vec<u32>,
    empty: Vec<Sum>,
    pub(super) full: OnceCell<Full>,
    memo: RefCell<Memo>,
    /// The last index that was built afresh to test a subset.
    pub(super) index: RefCell<Option<SharedIndex>>,
}

impl<'a> Problem<'a> {
    pub fn new(
        work: &'a Workspace<'a>,
        radius: f64,
        singles: &'a Singles,
        trail: &'a Trail<'a>,
    ) -> Result<Self> {
        let problem = Self::among(work, work.table.all_rows(), radius, &singles.entropies, trail)?;
        Ok(Self { records: true, strict: work.scope.is_none(), singles: singles.totals.as_ref(), ..problem })
    }

    /// A problem that only reports losses.
    pub fn for_scoring(work: &'a Workspace<'a>, trail: &'a Trail<'a>) -> Result<Self> {
        Self::among(work, work.table.all_rows(), work.settings.radius, &[], trail)
    }

    /// The same problem at another radius, to advise this one.
    pub fn at_radius(&self, radius: f64, singles: Option<&'a Totals>) -> Result<Self> {
        Ok(Self { singles, ..Self::among(self.work, self.rows.clone(), radius, self.entropies, self.trail)? })
    }

    /// The same problem on some of the rows, unless none of them is to be judged.
    pub fn on_rows(&self, rows: Vec<u32>) -> Result<Option<Self>> {
        let holds = |class: Option<u32>| {
            rows.iter().any(|&row| class.is_none_or(|class| self.space.table.class(row) == class))
        };
        if !holds(self.work.scope) {
            return Ok(None);
        }
        let problem = Self::among(self.work, rows, self.space.radius, self.entropies, self.trail)?;
        Ok(Some(Self { records: true, ..problem }))
    }

    fn among(
        work: &'a Workspace<'a>,
        rows: Vec<u32>,
        radius: f64,
        entropies: &'a [f64],
        trail: &'a Trail<'a>,
    ) -> Result<Self> {
        let mut sizes = vec![0; work.table.classes.count()];
        rows.iter().for_each(|&row| sizes[work.table.class(row) as usize] += 1);
        let scorer = work.scorer(&sizes);
        let problem = Self {
            work,
            settings: work.settings,
            space: work.space(radius),
            trail,
            records: false,
            strict: false,
            empty: scorer.of_no_features(&work.table, &rows),
            scorer,
            entropies,
            singles: None,
            rows,
            full: OnceCell::new(),
            memo: RefCell::default(),
            index: RefCell::default(),
        };
        if work.settings.measure == Measure::KnowledgeChange {
            problem.measure_full(&problem.frontier())?;
        }
        Ok(problem)
    }

    /// A subset of the included features.
    pub fn start(&self) -> Result<Subset<'_>> {
        let mut subset = Subset::of(self, &[])?;
        self.work.included.iter().try_for_each(|&feature| subset.add(feature))?;
        Ok(subset)
    }

    pub fn n_features(&self) -> usize {
        self.space.table.n_features()
    }

    /// The features that are not in `features`, ascending.
    pub fn others(&self, features: &[usize]) -> Vec<usize> {
        let mut taken = vec![false; self.n_features()];
        features.iter().for_each(|&feature| taken[feature] = true);
        (0..taken.len()).filter(|&feature| !taken[feature]).collect()
    }

    pub fn random(&self) -> ChaCha8Rng {
        ChaCha8Rng::seed_from_u64(self.settings.seed)
    }

    /// The tie rule: the lowest entropy on its own, then the first.
    pub fn break_tie(&self, tied: &[usize]) -> usize {
        tie::lowest(tied, |feature| self.entropies[feature])[0]
    }

    /// Puts `features` in the order of the tie rule.
    pub fn sort_by_merit(&self, features: &mut [usize]) {
        tie::sort(features, |feature| self.entropies[feature], <[usize]>::sort_unstable);
    }

    pub fn record(&self, action: Action, feature: usize, loss: f64) {
        if self.records {
            self.trail.record(action, feature, Some(self.scorer.measure.value_of(loss)));
        }
    }

    pub(super) fn frontier(&self) -> Frontier<'a> {
        Frontier::new(self.space, self.rows.clone(), self.scorer.need(), self.scorer.measure.settles())
    }

    pub(super) fn loss_of(&self, sums: &[Sum], class: Option<u32>, size: usize) -> f64 {
        self.scorer.loss(sums, class, size, self.full.get().map_or(&[], |full| &full.sums))
    }

    pub fn empty_loss(&self, class: Option<u32>) -> f64 {
        self.loss_of(&self.empty, class, 0)
    }

    /// The loss on all features, if it has been measured.
    pub fn known_full_loss(&self, class: Option<u32>) -> Option<f64> {
        self.full.get().map(|full| self.loss_of(&full.sums, class, self.n_features()))
    }

    pub fn full_loss(&self, class: Option<u32>) -> Result<f64> {
        if self.full.get().is_none() {
            self.measure_full(&self.frontier())?;
        }
        let full = self.known_full_loss(class).expect("just measured");
        if self.strict && class.is_none() && tie::at_most(self.empty_loss(None), full) {
            return Err(Error::NoBetterThanNone {
                measure: self.scorer.measure.name(),
                radius: self.space.radius,
            });
        }
        Ok(full)
    }

    /// Measures all features, going on from what `frontier` has already ruled out.
    pub(super) fn measure_full(&self, frontier: &Frontier) -> Result<()> {
        if self.full.get().is_none() {
            let centres = Centres { class: self.work.scope, ..Centres::default() };
            let totals =
                frontier.with(&self.others(frontier.chosen()))?.totals(centres, &self.scorer.batched())?;
            self.set_full(totals.of(0).to_vec());
        }
        Ok(())
    }

    /// Where a subset leaves no loss, all features leave none.
    pub(super) fn note_no_loss(&self) {
        self.set_full(vec![[0.0; 2]; BATCHES * self.scorer.slots()]);
    }

    fn set_full(&self, batches: Vec<Sum>) {
        let mut sums = vec![[0.0; 2]; self.scorer.slots()];
        batches.chunks(sums.len()).for_each(|batch| add_sums(&mut sums, batch));
        self.full.get_or_init(|| Full { sums, batches });
    }

    /// The highest loss that would meet the constraint if all features had the loss `full`.
    pub fn limit_given(&self, empty: f64, full: f64) -> f64 {
        full + (1.0 - self.settings.threshold) * (empty - full).max(0.0)
    }

    pub fn limit(&self, class: Option<u32>) -> Result<f64> {
        Ok(self.limit_given(self.empty_loss(class), self.full_loss(class)?))
    }

    pub fn recall(&self, features: &[usize], class: Option<u32>) -> Option<f64> {
        match features.len() {
            0 => Some(self.empty_loss(class)),
            size if size == self.n_features() && self.full.get().is_some() => self.known_full_loss(class),
            _ => self.memo.borrow().get(features, class),
        }
    }

    pub(super) fn remember(&self, features: &[usize], class: Option<u32>, loss: f64) {
        self.memo.borrow_mut().insert(features, class, loss);
    }

    pub fn loss(&self, features: &[usize]) -> Result<f64> {
        let loss = self.loss_within(features, self.work.scope, f64::INFINITY)?;
        Ok(loss.expect("every loss is within no limit"))
    }

    /// Makes `features` the answer so far.
    pub fn settle_on(&self, features: &[usize], loss: f64) {
        self.trail.replace(features, Some(self.scorer.measure.value_of(loss)));
    }
}

pub fn without(features: &[usize], unwanted: &[usize]) -> Vec<usize> {
    features.iter().copied().filter(|feature| !unwanted.contains(feature)).collect()
}

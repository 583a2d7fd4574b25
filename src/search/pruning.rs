//! Testing whole subsets against a limit, and dropping the features that they can do without.

use super::problem::{Found, Problem, without};
use super::trail::{Action, Stopped};
use crate::error::Result;
use crate::relation::{BATCHES, Centres, Need, Tally, add_sums};
use crate::tie;

/// Smaller tables are scored sooner whole than batch by batch.
const LEAST_BATCHED_CELLS: usize = 4000;

impl Problem<'_> {
    /// The loss of `features`, unless it is above `limit`. That often shows after a few rows.
    pub fn loss_within(&self, features: &[usize], class: Option<u32>, limit: f64) -> Result<Option<f64>> {
        if let Some(loss) = self.recall(features, class) {
            return Ok(tie::at_most(loss, limit).then_some(loss));
        }
        self.space.run.count_evaluations(1);
        let mut frontier = self.frontier().with(features)?;

        let in_stages = self.settings.is_monotone() && limit.is_finite() && frontier.scores_by_centre();
        let floor =
            self.full.get().filter(|_| in_stages && self.rows.len() * features.len() >= LEAST_BATCHED_CELLS);
        let stages: &[usize] = match (floor, self.scorer.need()) {
            (None, _) => &[BATCHES],
            // Counting all rows together costs about as much as a quarter of them one by one.
            (_, Need::Counts) => &[1, 4, 10, BATCHES],
            _ => &[1, 4, 12, 32, BATCHES],
        };
        let (mut seen, mut done) = (vec![[0.0; 2]; self.scorer.slots()], 0);
        let mut loss = 0.0;
        if floor.is_some() {
            frontier.share_index(&mut self.index.borrow_mut())?;
        }
        for &end in stages {
            let totals = frontier.totals(Centres::in_batches(class, done..end), &self.scorer)?;
            add_sums(&mut seen, totals.of(0));
            done = end;
            // The rows not yet seen do at best as well as on all features.
            let mut sums = seen.clone();
            let unseen = floor.iter().flat_map(|full| full.batches.chunks(seen.len())).skip(done);
            unseen.for_each(|batch| add_sums(&mut sums, batch));
            loss = self.loss_of(&sums, class, features.len());
            if done < BATCHES && !tie::at_most(loss, limit) {
                return Ok(None);
            }
        }
        self.remember(features, class, loss);
        Ok(tie::at_most(loss, limit).then_some(loss))
    }

    /// The loss of `features`, if they meet the constraint.
    pub fn loss_if_met(&self, features: &[usize], class: Option<u32>) -> Result<Option<f64>> {
        if features.is_empty() { Ok(None) } else { self.loss_within(features, class, self.limit(class)?) }
    }

    /// Drops, in their order, the features without which `loss_if_met` still gives a loss.
    pub fn prune(
        &self,
        features: &mut Vec<usize>,
        loss_if_met: impl Fn(&[usize]) -> Result<Option<f64>>,
    ) -> Result<()> {
        let mut again = self.settings.prune && self.trail.stopped.get() == Stopped::Done;
        self.space.run.enter("prune");
        while std::mem::take(&mut again) {
            for feature in without(features, &self.work.included) {
                let rest = without(features, &[feature]);
                if let Some(loss) = loss_if_met(&rest)? {
                    self.record(Action::Drop, feature, loss);
                    // Under a monotone measure, what could not be dropped never can be.
                    (*features, again) = (rest, !self.settings.is_monotone());
                }
            }
        }
        self.space.run.enter("search");
        Ok(())
    }

    /// The answer that `features` give after pruning.
    pub fn pruned(&self, mut features: Vec<usize>) -> Result<Found> {
        let full_loss = self.full_loss(self.work.scope)?;
        self.prune(&mut features, |rest| self.loss_if_met(rest, self.work.scope))?;
        Ok(Found { loss: self.loss(&features)?, features, full_loss })
    }
}

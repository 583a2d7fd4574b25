//! The relation on a growing set of features, keeping only what can still matter.

use super::centres::Centres;
use super::difference::Space;
use super::groups::Groups;
use super::pairs::Pairs;
use super::shared::{Ladder, SharedIndex};
use super::tally::{Need, Tally, Totals};
use crate::error::Result;
use crate::table::Shape;

/// The relation on some features, and what is asked of it.
pub struct Relation<'a> {
    pub space: Space<'a>,
    pub chosen: Vec<usize>,
    pub need: Need,
    /// Whether a row with no other class in reach adds nothing, now or later.
    pub settles: bool,
}

pub struct Frontier<'a> {
    relation: Relation<'a>,
    state: State,
}

enum State {
    Grouped(Groups),
    Paired(Box<Pairs>),
}

impl<'a> Frontier<'a> {
    /// The relation on no features, among `rows`.
    pub fn new(space: Space<'a>, rows: Vec<u32>, need: Need, settles: bool) -> Self {
        let state = match need.is_swept(space.table.shape == Shape::Wide) {
            true => State::Grouped(Groups::whole(rows)),
            false => State::Paired(Pairs::all_open(space.table, rows)),
        };
        Self { relation: Relation { space, chosen: Vec::new(), need, settles }, state }
    }

    pub fn chosen(&self) -> &[usize] {
        &self.relation.chosen
    }

    /// The relation after adding `features`.
    pub fn with(&self, features: &[usize]) -> Result<Self> {
        let Relation { space, settles, .. } = &self.relation;
        let state = match &self.state {
            State::Grouped(groups) => {
                let splits = |feature: &usize| Groups::can_split_on(space, *feature);
                let splitting: Vec<usize> = features.iter().copied().filter(splits).collect();
                let groups = groups.split(space, &splitting, *settles)?;
                match splitting.len() == features.len() {
                    true => State::Grouped(groups),
                    false => State::Paired(Pairs::all_open(space.table, groups.rows)),
                }
            }
            State::Paired(pairs) => State::Paired(pairs.with(&self.relation, features)?.into()),
        };
        Ok(Self { relation: Relation { chosen: [self.chosen(), features].concat(), ..self.relation }, state })
    }

    /// Whether scoring some centres costs less than scoring all.
    pub fn scores_by_centre(&self) -> bool {
        matches!(self.state, State::Paired(_))
    }

    /// See [`Pairs::share_index`].
    pub fn share_index(&mut self, shared: &mut Option<SharedIndex>) -> Result<()> {
        match &mut self.state {
            State::Grouped(_) => Ok(()),
            State::Paired(pairs) => pairs.share_index(&self.relation, shared),
        }
    }

    /// The totals of the chosen features alone.
    pub fn totals(&mut self, centres: Centres, tally: &impl Tally) -> Result<Totals> {
        self.totals_with(&[self.relation.space.table.blank()], centres, tally, None)
    }

    /// The totals of the chosen features with each of `candidates`, which ascend.
    pub fn totals_with(
        &mut self,
        candidates: &[usize],
        centres: Centres,
        tally: &impl Tally,
        ladder: Option<&Ladder>,
    ) -> Result<Totals> {
        let Relation { space, need, .. } = self.relation;
        if need == Need::Nearest && self.chosen().is_empty() && candidates != [space.table.blank()] {
            // With nothing chosen an index prunes nothing, but one on the candidate does.
            let each =
                space.run.map(candidates, |&candidate| self.with(&[candidate])?.totals(centres, tally))?;
            return Ok(Totals::concat(tally.slots(), each));
        }
        match &mut self.state {
            State::Grouped(groups) => groups.tally(&space, candidates, centres, tally),
            State::Paired(pairs) => pairs.tally(&self.relation, candidates, centres, tally, ladder),
        }
    }

    /// Totals that no way of adding `count` of `allowed` can improve on, for a monotone tally.
    pub fn best_case(
        &self,
        allowed: &[usize],
        count: usize,
        centres: Centres,
        tally: &impl Tally,
    ) -> Result<Totals> {
        let Relation { space, settles, .. } = &self.relation;
        let lists = match &self.state {
            State::Paired(pairs) if count < allowed.len() => pairs.complete_lists(space, centres),
            _ => None,
        };
        let Some(lists) = lists else { return self.with(allowed)?.totals(centres, tally) };
        let mut totals = Totals::new(1, tally.slots());
        totals.add_parts(space.run, lists, 1, |lists, totals| {
            for lists in lists {
                lists.with_best(space, *settles, allowed, count).tally(
                    space,
                    &[space.table.blank()],
                    centres,
                    tally,
                    totals,
                );
            }
            Ok(())
        })?;
        Ok(totals)
    }
}

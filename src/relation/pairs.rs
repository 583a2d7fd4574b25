//! The general case: each row is open, listed or settled, and the loop that suits it scores it.

use std::sync::Arc;

use super::centres::Centres;
use super::difference::Space;
use super::frontier::Relation;
use super::index::Index;
use super::lists::{Listing, Lists};
use super::scan::Scan;
use super::tally::{Need, Tally, Totals, WINDOW};
use crate::error::Result;
use crate::table::Table;

/// Centres that are tried before the rest, to see whether lists are worth gathering.
const TRIAL: usize = 24;
/// With more classes than this, a tree for each has boxes too large to prune.
const MOST_CLASSES_APART: usize = 5;

/// All rows, in the order of an index on some features.
pub struct Order {
    features: Vec<usize>,
    rows: Vec<u32>,
}

pub struct Pairs {
    /// The rows that can be neighbours.
    rows: Arc<Vec<u32>>,
    open: Vec<bool>,
    lists: Vec<Lists>,
    index: Option<Index>,
    /// Where listing has been tried since the last feature was added.
    listed: Vec<Centres>,
}

/// Beyond this many neighbours, walking the index again is quicker than keeping them.
fn longest_list(need: Need, rows: usize) -> usize {
    match need {
        Need::Nearest => 0,
        // This is summed in `f64`, from a list in any case.
        Need::Closeness => usize::MAX,
        // A walk to one witness is short, unless rows are so few that building the index is the greater cost.
        Need::Witness if rows > 1000 => 16,
        _ => 64,
    }
}

impl Pairs {
    pub fn all_open(table: &Table, rows: Vec<u32>) -> Box<Self> {
        let mut open = vec![false; table.n_rows()];
        rows.iter().for_each(|&row| open[row as usize] = true);
        Box::new(Self { rows: Arc::new(rows), open, lists: Vec::new(), index: None, listed: Vec::new() })
    }

    /// The state after adding `features`.
    pub fn with(&self, relation: &Relation, features: &[usize]) -> Result<Self> {
        let space = &relation.space;
        let lists = self.lists.iter().filter(|lists| lists.pairs() > 0);
        let lists = space.run.map(lists, |lists| Ok(lists.with(space, relation.settles, features)))?;
        let rows = match relation.need {
            // Nor can a settled row be a witness, since the relation is symmetric.
            Need::Witness => {
                let listed = lists.iter().flat_map(|lists| lists.iter().map(|(row, _)| row));
                let open = self.rows.iter().copied().filter(|&row| self.open[row as usize]);
                Arc::new(open.chain(listed).collect())
            }
            _ => self.rows.clone(),
        };
        Ok(Self { rows, open: self.open.clone(), lists, index: None, listed: Vec::new() })
    }

    /// Builds the index in `order` if that was made for nearly the same features, as when they are
    /// dropped in turn. Otherwise builds it afresh, and leaves its order there.
    pub fn share_order(&mut self, relation: &Relation, order: &mut Option<Order>) -> Result<()> {
        let Relation { space, chosen, need, .. } = relation;
        let suits = |order: &&Order| {
            let shared = chosen.iter().filter(|feature| order.features.contains(feature)).count();
            shared >= 4 && order.features.len().max(chosen.len()) <= shared + 1
        };
        if self.rows.len() < space.table.n_rows() {
            return Ok(());
        }
        if let Some(order) = order.as_ref().filter(suits) {
            self.index = Some(Index::in_order(space, chosen, |_| order.rows.clone())?);
        } else {
            self.open_positions(space, chosen, *need, Centres::default())?;
            *order =
                self.index.as_ref().map(|index| Order { features: chosen.clone(), rows: index.rows.clone() });
        }
        Ok(())
    }

    /// The lists, if they hold every wanted centre that is not settled.
    pub fn complete_lists(&self, space: &Space, centres: Centres) -> Option<&[Lists]> {
        (!self.rows.iter().any(|&row| self.is_open(space, row, centres))).then_some(&self.lists)
    }

    pub fn tally(
        &mut self,
        relation: &Relation,
        candidates: &[usize],
        centres: Centres,
        tally: &impl Tally,
    ) -> Result<Totals> {
        let Relation { space, ref chosen, need, settles } = *relation;
        let listing = Listing { need, settles, longest: longest_list(need, space.table.n_rows()) };
        let mut open = self.open_positions(&space, chosen, need, centres)?;
        // Lists pay only in later rounds, which scoring a subset on its own does not lead to.
        let looks_ahead = candidates != [space.table.blank()];
        if looks_ahead && listing.longest > 0 && !open.is_empty() && !self.listed.contains(&centres) {
            self.listed.push(centres);
            self.list(&space, chosen, &mut open, listing)?;
        }
        let windows = candidates.chunk_by(|a, b| a / WINDOW == b / WINDOW);
        let parts = space.run.map(windows, |window| {
            let mut totals = Totals::new(window.len(), tally.slots());
            totals.add_parts(space.run, &self.lists, 1, |lists, totals| {
                lists.iter().for_each(|lists| lists.tally(&space, window, centres, tally, totals));
                Ok(())
            })?;
            if let (Some(index), Some(&last)) = (&self.index, open.last()) {
                match need {
                    Need::Closeness => totals.add_parts(space.run, &open, 16, |positions, totals| {
                        for position in positions.chunks(1) {
                            let (lists, _) =
                                Lists::gather(&space, index, chosen, position, listing, usize::MAX)?;
                            lists.tally(&space, window, centres, tally, totals);
                        }
                        Ok(())
                    }),
                    Need::Counts if 2 * open.len() > last as usize => {
                        Scan::new(space, index, chosen, window)?.tally_dense(&open, tally, &mut totals)
                    }
                    _ => Scan::new(space, index, chosen, window)?.tally(&open, tally, &mut totals),
                }?;
            }
            Ok(totals)
        })?;
        Ok(Totals::concat(tally.slots(), parts))
    }

    fn is_open(&self, space: &Space, row: u32, centres: Centres) -> bool {
        self.open[row as usize] && centres.hold(space.table, row)
    }

    /// Where the open centres are in the index, which is built only if there are any.
    fn open_positions(
        &mut self,
        space: &Space,
        chosen: &[usize],
        need: Need,
        centres: Centres,
    ) -> Result<Vec<u32>> {
        if self.index.is_none() && self.rows.iter().any(|&row| self.is_open(space, row, centres)) {
            let table = space.table;
            let by_class = table.classes.count() <= MOST_CLASSES_APART;
            let group = |row: u32| match need {
                // The dense loop starts only from the leading leaves.
                Need::Counts => u16::from(!self.open[row as usize]),
                // Whole leaves of the centre's own class can then be passed over.
                Need::Witness | Need::Nearest if by_class => table.class(row) as u16,
                _ => 0,
            };
            self.index = Some(Index::new(space, &self.rows, chosen, group)?);
        }
        let rows = self.index.iter().flat_map(|index| &index.rows);
        Ok((0..).zip(rows).filter(|&(_, &row)| self.is_open(space, row, centres)).map(|(at, _)| at).collect())
    }

    /// Lists or settles those of the centres at the `open` positions that allow it, and removes them.
    fn list(
        &mut self,
        space: &Space,
        chosen: &[usize],
        open: &mut Vec<u32>,
        mut listing: Listing,
    ) -> Result<()> {
        let index = self.index.as_ref().expect("open positions come from the index");
        if open.len() > 16 * TRIAL {
            let trial: Vec<u32> = open.iter().copied().step_by(open.len() / TRIAL).collect();
            let (lists, crowded) = Lists::gather(space, index, chosen, &trial, listing, usize::MAX)?;
            // A crowded centre's walk is wasted, and the dense loop gains nothing from losing a few centres.
            if crowded.len() * if listing.need == Need::Counts { 3 } else { 2 } > trial.len() {
                let settled = trial.len() - crowded.len() - lists.iter().count();
                if 3 * settled < trial.len() {
                    return Ok(());
                }
                listing.longest = 0;
            }
        }
        // Lists may take about half the table's memory, or 32 MB.
        let budget = (space.table.n_rows() * space.table.n_features() / 5).max(2 << 20);
        let spare = budget.saturating_sub(self.lists.iter().map(Lists::pairs).sum());
        let per_part = open.len().div_ceil(512).max(64);
        let room = spare / open.len().div_ceil(per_part);
        let parts = space
            .run
            .map(open.chunks(per_part), |part| Lists::gather(space, index, chosen, part, listing, room))?;
        open.iter().for_each(|&position| self.open[index.rows[position as usize] as usize] = false);
        for (lists, crowded) in parts {
            crowded.into_iter().for_each(|row| self.open[row as usize] = true);
            self.lists.extend(Some(lists).filter(|lists| lists.pairs() > 0));
        }
        open.retain(|&position| self.open[index.rows[position as usize] as usize]);
        Ok(())
    }
}

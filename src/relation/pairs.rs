//! The general case: each row is open, listed or settled, and the loop that suits it scores it.

use std::sync::Arc;

use super::centres::Centres;
use super::difference::Space;
use super::frontier::Relation;
use super::index::Index;
use super::lists::{Listing, Lists};
use super::scan::Scan;
use super::shared::{Ladder, SharedIndex};
use super::tally::{Need, Tally, Totals, windows};
use super::tiles::LEAF;
use crate::error::Result;
use crate::table::Table;

/// Centres that are tried before the rest, to see whether lists are worth gathering.
const TRIAL: usize = 24;
/// Fewer crowded centres are walked one by one, wherever they lie in the index.
const LEAST_REORDERED: usize = 128;
/// With more classes than this, a tree for each has boxes too large to prune.
const MOST_CLASSES_APART: usize = 5;

pub struct Pairs {
    /// The rows that can be neighbours.
    rows: Arc<Vec<u32>>,
    open: Vec<bool>,
    lists: Vec<Lists>,
    index: Option<Arc<Index>>,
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

    /// Takes the `shared` index if it is on the same features, as at another radius, or its order of rows if
    /// they are nearly the same, as when they are dropped in turn. Otherwise builds one, and shares that.
    pub fn share_index(&mut self, relation: &Relation, shared: &mut Option<SharedIndex>) -> Result<()> {
        let Relation { space, chosen, .. } = relation;
        let is_near = |features: &[usize]| {
            let common = chosen.iter().filter(|feature| features.contains(feature)).count();
            common >= 4 && features.len().max(chosen.len()) <= common + 1
        };
        let (open, rows) = (self.open.iter().filter(|&&open| open).count(), space.table.n_rows());
        // A few centres lose less to an order that was not made for them than a new one would cost.
        let few = relation.need == Need::Counts && (1..=rows / LEAF).contains(&open);
        if self.rows.len() < rows || open < rows && !few {
            return Ok(());
        }
        match shared {
            Some(SharedIndex { features, index }) if features == chosen => self.index = Some(index.clone()),
            Some(SharedIndex { features, index }) if is_near(features) => {
                self.index = Some(Index::in_order(space, chosen, |_| index.rows.clone())?.into());
            }
            _ => {
                self.open_positions(relation, Centres::default())?;
                *shared = self.index.clone().map(|index| SharedIndex { features: chosen.clone(), index });
            }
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
        ladder: Option<&Ladder>,
    ) -> Result<Totals> {
        let Relation { space, ref chosen, need, settles } = *relation;
        let listing = Listing { need, settles, longest: longest_list(need, space.table.n_rows()) };
        // Lists pay only in later rounds, which scoring a subset on its own does not lead to.
        let looks_ahead = candidates != [space.table.blank()];
        let mut open = self.open_positions(relation, centres)?;
        if looks_ahead && listing.longest > 0 && !open.is_empty() && !self.listed.contains(&centres) {
            self.listed.push(centres);
            if self.list(relation, centres, &open, listing)? {
                open = self.open_positions(relation, centres)?;
            }
        }
        let parts = space.run.map(windows(candidates).enumerate(), |(at, window)| {
            let mut totals = Totals::new(window.len(), tally.slots());
            totals.add_parts(space.run, &self.lists, 1, |lists, totals| {
                lists.iter().for_each(|lists| lists.tally(&space, window, centres, tally, totals));
                Ok(())
            })?;
            let (Some(index), Some(&last)) = (&self.index, open.last()) else { return Ok(totals) };
            let scan = || match ladder {
                Some(ladder) => ladder.scan(relation, index, at, window),
                None => Scan::new(space, index, chosen, window),
            };
            match need {
                Need::Closeness => totals.add_parts(space.run, &open, 16, |positions, totals| {
                    for position in positions.chunks(1) {
                        let (lists, _) = Lists::gather(&space, index, chosen, position, listing, usize::MAX)?;
                        lists.tally(&space, window, centres, tally, totals);
                    }
                    Ok(())
                }),
                Need::Counts if 4 * open.len() > last as usize => {
                    scan()?.tally_dense(&open, tally, &mut totals)
                }
                _ => scan()?.tally(&open, tally, &mut totals),
            }?;
            Ok(totals)
        })?;
        Ok(Totals::concat(tally.slots(), parts))
    }

    fn is_open(&self, space: &Space, row: u32, centres: Centres) -> bool {
        self.open[row as usize] && centres.hold(space.table, row)
    }

    /// Where the open centres are in the index, which is built only if there are any.
    fn open_positions(&mut self, relation: &Relation, centres: Centres) -> Result<Vec<u32>> {
        let Relation { ref space, ref chosen, need, .. } = *relation;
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
            self.index = Some(Index::new(space, &self.rows, chosen, group)?.into());
        }
        let rows = self.index.iter().flat_map(|index| &index.rows);
        Ok((0..).zip(rows).filter(|&(_, &row)| self.is_open(space, row, centres)).map(|(at, _)| at).collect())
    }

    /// Lists or settles those of the centres at the `open` positions that allow it, unless a trial shows that
    /// too few do. Says whether it went ahead, which outdates the positions.
    fn list(
        &mut self,
        relation: &Relation,
        centres: Centres,
        open: &[u32],
        mut listing: Listing,
    ) -> Result<bool> {
        let Relation { space, chosen, .. } = relation;
        let index = self.index.as_ref().expect("open positions come from the index");
        if open.len() > 16 * TRIAL {
            let trial: Vec<u32> = open.iter().copied().step_by(open.len() / TRIAL).collect();
            let (lists, crowded) = Lists::gather(space, index, chosen, &trial, listing, usize::MAX)?;
            // A crowded centre's walk is wasted, and the dense loop gains nothing from losing a few centres.
            if crowded.len() * if listing.need == Need::Counts { 8 } else { 2 } > trial.len() {
                let settled = trial.len() - crowded.len() - lists.iter().count();
                if 3 * settled < trial.len() {
                    return Ok(false);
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
        let mut still_open = 0;
        for (lists, crowded) in parts {
            still_open += crowded.len();
            crowded.into_iter().for_each(|row| self.open[row as usize] = true);
            self.lists.extend(Some(lists).filter(|lists| lists.pairs() > 0));
        }
        if listing.need == Need::Counts
            && centres.class.is_none()
            && (LEAST_REORDERED..open.len()).contains(&still_open)
        {
            // A new index puts the crowded centres first, which costs less than the dense loop then saves.
            self.index = None;
        }
        Ok(true)
    }
}

//! The relation on a growing set of features, keeping only what can still matter.

use std::sync::Arc;

use super::difference::{Norm, Space};
use super::groups::Groups;
use super::index::Index;
use super::lists::{Listing, Lists};
use super::scan::Scan;
use super::tally::{Need, Tally, Totals, WINDOW};
use crate::error::Result;
use crate::table::{Shape, Table};

/// Rows fall into this many interleaved batches, so that a caller can stop after some.
pub const BATCHES: usize = 16;
/// Centres that are tried before the rest, to see whether lists are worth gathering.
const TRIAL: usize = 24;
/// With more classes than this, a tree for each has boxes too large to prune.
const MOST_CLASSES_APART: usize = 5;

/// The rows whose neighbourhoods are wanted. Their neighbours come from all rows.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Centres {
    pub class: Option<u32>,
    /// A bit for each batch to leave out.
    pub skipped_batches: u32,
}

impl Centres {
    #[inline(always)]
    pub fn batch_of(row: u32) -> usize {
        row as usize % BATCHES
    }

    #[inline(always)]
    pub fn hold(self, table: &Table, row: u32) -> bool {
        self.skipped_batches >> Self::batch_of(row) & 1 == 0
            && self.class.is_none_or(|class| table.class(row) == class)
    }
}

pub struct Frontier<'a> {
    space: Space<'a>,
    need: Need,
    /// Whether a row with no other class in reach adds nothing, now or later.
    settles: bool,
    chosen: Vec<usize>,
    state: State,
}

/// All rows, in the order of an index on some features.
pub struct Order {
    features: Vec<usize>,
    rows: Vec<u32>,
}

enum State {
    Grouped(Groups),
    Paired(Pairs),
}

/// Each row is open, listed or settled.
struct Pairs {
    /// The rows that can be neighbours.
    rows: Arc<Vec<u32>>,
    open: Vec<bool>,
    lists: Vec<Lists>,
    index: Option<Index>,
    /// Where listing has been tried since the last feature was added.
    listed: Vec<Centres>,
}

impl<'a> Frontier<'a> {
    /// The relation on no features, among `rows`.
    pub fn new(space: Space<'a>, rows: Vec<u32>, need: Need, settles: bool) -> Self {
        let state = match need.is_swept(space.table.shape == Shape::Wide) {
            true => State::Grouped(Groups::whole(rows)),
            false => State::Paired(Pairs::all_open(space.table, rows)),
        };
        Self { space, need, settles, chosen: Vec::new(), state }
    }

    pub fn chosen(&self) -> &[usize] {
        &self.chosen
    }

    /// The relation after adding `features`.
    pub fn with(&self, features: &[usize]) -> Result<Self> {
        let space = &self.space;
        let state = match &self.state {
            State::Grouped(groups) => {
                let splitting =
                    features.iter().copied().filter(|&feature| Groups::can_split_on(space, feature));
                let splitting: Vec<usize> = splitting.collect();
                let groups = if splitting.is_empty() {
                    groups.clone()
                } else {
                    groups.split(space, &splitting, self.settles)?
                };
                match splitting.len() == features.len() {
                    true => State::Grouped(groups),
                    false => State::Paired(Pairs::all_open(space.table, groups.rows)),
                }
            }
            State::Paired(pairs) => {
                let lists = space.run.map(pairs.lists.iter().filter(|lists| lists.pairs() > 0), |lists| {
                    Ok(lists.with(space, self.settles, features))
                })?;
                let rows = match self.need {
                    // Nor can a settled row be a witness, since the relation is symmetric.
                    Need::Witness => {
                        let listed = lists.iter().flat_map(|lists| lists.iter().map(|(row, _)| row));
                        let open = pairs.rows.iter().copied().filter(|&row| pairs.open[row as usize]);
                        Arc::new(open.chain(listed).collect())
                    }
                    _ => pairs.rows.clone(),
                };
                State::Paired(Pairs {
                    rows,
                    open: pairs.open.clone(),
                    lists,
                    index: None,
                    listed: Vec::new(),
                })
            }
        };
        Ok(Self { chosen: [&self.chosen, features].concat(), state, ..*self })
    }

    /// Whether scoring some centres costs less than scoring all.
    pub fn scores_by_centre(&self) -> bool {
        matches!(self.state, State::Paired(_))
    }

    /// Builds the index in `order` if that was made for nearly the same features, as when they are
    /// dropped in turn. Otherwise builds it afresh, and leaves its order there.
    pub fn share_order(&mut self, order: &mut Option<Order>) -> Result<()> {
        let State::Paired(pairs) = &mut self.state else { return Ok(()) };
        let suits = |order: &&Order| {
            let shared = self.chosen.iter().filter(|feature| order.features.contains(feature)).count();
            shared >= 4 && order.features.len().max(self.chosen.len()) <= shared + 1
        };
        if pairs.rows.len() < self.space.table.n_rows() {
            return Ok(());
        } else if let Some(order) = order.as_ref().filter(suits) {
            pairs.index = Some(Index::in_order(&self.space, &self.chosen, |_| order.rows.clone())?);
        } else {
            pairs.open_positions(&self.space, &self.chosen, self.need, Centres::default())?;
            *order = pairs
                .index
                .as_ref()
                .map(|index| Order { features: self.chosen.clone(), rows: index.rows.clone() });
        }
        Ok(())
    }

    /// The totals of the chosen features alone.
    pub fn totals(&mut self, centres: Centres, tally: &impl Tally) -> Result<Totals> {
        self.totals_with(&[self.space.table.blank()], centres, tally)
    }

    /// The totals of the chosen features with each of `candidates`, which ascend.
    pub fn totals_with(
        &mut self,
        candidates: &[usize],
        centres: Centres,
        tally: &impl Tally,
    ) -> Result<Totals> {
        let (space, looks_ahead) = (self.space, candidates != [self.space.table.blank()]);
        if self.need == Need::Nearest && self.chosen.is_empty() && looks_ahead {
            // With nothing chosen an index prunes nothing, but one on the candidate does.
            let each =
                space.run.map(candidates, |&candidate| self.with(&[candidate])?.totals(centres, tally))?;
            return Ok(Totals::concat(tally.slots(), each));
        }
        let pairs = match &mut self.state {
            State::Grouped(groups) => return groups.tally(&space, candidates, centres, tally),
            State::Paired(pairs) => pairs,
        };
        let listing = Listing {
            need: self.need,
            settles: self.settles,
            longest: longest_list(self.need, space.table.n_rows()),
        };
        let mut open = pairs.open_positions(&space, &self.chosen, self.need, centres)?;
        if looks_ahead && listing.longest > 0 && !open.is_empty() && !pairs.listed.contains(&centres) {
            pairs.listed.push(centres);
            pairs.list(&space, &self.chosen, &mut open, listing)?;
        }
        let (pairs, chosen) = (&*pairs, &self.chosen);
        let windows = candidates.chunk_by(|a, b| a / WINDOW == b / WINDOW);
        let parts = space.run.map(windows, |window| {
            let mut totals = Totals::new(window.len(), tally.slots());
            totals.add_parts(space.run, &pairs.lists, 1, |lists, totals| {
                lists.iter().for_each(|lists| lists.tally(&space, window, centres, tally, totals));
                Ok(())
            })?;
            if let (Some(index), Some(&last)) = (&pairs.index, open.last()) {
                match listing.need {
                    Need::Closeness => totals.add_parts(space.run, &open, 16, |positions, totals| {
                        for position in positions.chunks(1) {
                            let whole = Listing { longest: usize::MAX, ..listing };
                            let (lists, _) =
                                Lists::gather(&space, index, chosen, position, whole, usize::MAX)?;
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

    /// Totals that no way of adding `count` of `allowed` can improve on, for a monotone tally.
    pub fn best_case(
        &mut self,
        allowed: &[usize],
        count: usize,
        centres: Centres,
        tally: &impl Tally,
    ) -> Result<Totals> {
        let (space, blank) = (self.space, [self.space.table.blank()]);
        let lists = match &self.state {
            State::Paired(pairs)
                if count < allowed.len()
                    && !pairs.rows.iter().any(|&row| pairs.is_open(&space, row, centres)) =>
            {
                &pairs.lists
            }
            _ => return self.with(allowed)?.totals(centres, tally),
        };
        // Each pair gets the features that suit it best.
        let mut totals = Totals::new(1, tally.slots());
        totals.add_parts(space.run, lists, 1, |lists, totals| {
            let (mut terms, limit) = (Vec::new(), space.limit());
            let mut farthest = |a, b, distance: f64| {
                terms.clear();
                for feature in allowed.chunks(1) {
                    let term = space.extend(0.0, a, b, feature);
                    if term > limit || space.norm != Norm::Largest && distance + term > limit {
                        return f64::INFINITY;
                    }
                    terms.push(term);
                }
                terms.select_nth_unstable_by(count, |a, b| b.total_cmp(a));
                // The excess covers the rounding of another order of addition.
                if space.norm == Norm::Largest {
                    distance
                } else {
                    (distance + terms[..count].iter().sum::<f64>()) * (1.0 + 1e-13)
                }
            };
            for lists in lists {
                lists
                    .regrown(&space, self.settles, &mut farthest)
                    .tally(&space, &blank, centres, tally, totals);
            }
            Ok(())
        })?;
        Ok(totals)
    }
}

/// Beyond this many neighbours, walking the index again is quicker than keeping them.
fn longest_list(need: Need, rows: usize) -> usize {
    match need {
        Need::Nearest => 0,
        // This is summed in `f64`, from a list in any case.
        Need::Closeness => usize::MAX,
        // On so few rows, building an index is the greater cost.
        _ if rows <= 1000 => 128,
        Need::Witness => 16,
        _ => 64,
    }
}

impl Pairs {
    fn all_open(table: &Table, rows: Vec<u32>) -> Self {
        let mut open = vec![false; table.n_rows()];
        rows.iter().for_each(|&row| open[row as usize] = true);
        Self { rows: Arc::new(rows), open, lists: Vec::new(), index: None, listed: Vec::new() }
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
            let crowded = Lists::gather(space, index, chosen, &trial, listing, usize::MAX)?.1.len();
            if crowded == trial.len() {
                return Ok(());
            }
            // The dense loop gains nothing from losing a minority of its centres, so only settle them.
            if listing.need == Need::Counts && 3 * crowded >= trial.len() {
                listing.longest = 0;
            }
        }
        // Lists may take about half the table's memory, or 32 MB.
        let budget = (space.table.n_rows() * space.table.n_features() / 5).max(2 << 20);
        let spare = budget.saturating_sub(self.lists.iter().map(Lists::pairs).sum());
        let per_part = open.len().div_ceil(512).max(128);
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

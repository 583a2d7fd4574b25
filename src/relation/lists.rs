//! Centres with few neighbours keep them in a list, in `f64`. Candidates are the vector lanes.

use fearless_simd::prelude::*;
use fearless_simd::{f64x8, mask32x16, u32x16};

use super::band::Rounding;
use super::difference::{Rule, Space, vectorised};
use super::frontier::Centres;
use super::index::{Index, Walk, Wanted};
use super::tally::{Counter, Hood, Need, Tally, Totals, WINDOW};
use super::tiles::{LEAF, bits};
use crate::error::Result;

#[derive(Debug, Clone, Copy)]
pub struct Neighbour {
    pub row: u32,
    class: u32,
    distance: f64,
}

/// The whole neighbourhoods of some centres; for a witness, only their rows of other classes.
#[derive(Debug, Default)]
pub struct Lists {
    /// Each centre, and where its neighbours end.
    centres: Vec<(u32, usize)>,
    neighbours: Vec<Neighbour>,
}

/// What to list.
#[derive(Clone, Copy)]
pub struct Listing {
    pub need: Need,
    /// Whether a centre with no other class in reach can be forgotten.
    pub settles: bool,
    pub longest: usize,
}

impl Lists {
    /// Lists the rows at `positions` that have few enough neighbours, up to `room` in all.
    /// Also gives the rows left with too many.
    pub fn gather(
        space: &Space,
        index: &Index,
        chosen: &[usize],
        positions: &[u32],
        listing: Listing,
        room: usize,
    ) -> Result<(Self, Vec<u32>)> {
        let maybe = Rounding::new(space, chosen, &[]).band(space.limit()).maybe;
        let (mut lists, mut crowded) = (Self::default(), Vec::new());
        let (mut walk, mut hits) = (Walk::new(index), Vec::new());
        for &position in positions {
            space.run.check()?;
            let (position, row) = (position as usize, index.rows[position as usize]);
            let others = Wanted::OtherThan(space.table.class(row));
            let longest = listing.longest.min(room.saturating_sub(lists.neighbours.len()));
            let mut collect = |wanted, most| {
                vectorised!(space, |simd, rule| {
                    walk.start(simd, rule, position, wanted, maybe);
                    collect(simd, rule, &mut walk, most, &mut hits)
                })
            };
            if collect(if listing.need == Need::Witness { others } else { Wanted::All }, longest) {
                let rows =
                    hits.iter().flat_map(|&(leaf, lanes)| bits(lanes).map(move |lane| leaf * LEAF + lane));
                let neighbours = rows.map(|at| index.rows[at]).map(|other| Neighbour {
                    row: other,
                    class: space.table.class(other),
                    distance: space.extend(0.0, row, other, chosen),
                });
                lists.push(space, row, neighbours, listing.settles);
            } else if listing.need == Need::Witness || !listing.settles || !collect(others, 0) {
                crowded.push(row);
            }
        }
        lists.neighbours.shrink_to_fit();
        Ok((lists, crowded))
    }

    /// Adds `centre` with those of `neighbours` that are in reach, unless that settles it.
    #[inline]
    fn push(
        &mut self,
        space: &Space,
        centre: u32,
        neighbours: impl Iterator<Item = Neighbour>,
        settles: bool,
    ) {
        let (start, limit, class) = (self.neighbours.len(), space.limit(), space.table.class(centre));
        let mut end = start;
        for neighbour in neighbours {
            // Written before it is judged, since a branch here would be a coin toss.
            self.neighbours.truncate(end);
            self.neighbours.push(neighbour);
            end += usize::from(neighbour.distance <= limit);
        }
        if settles && self.neighbours[start..end].iter().all(|neighbour| neighbour.class == class) {
            end = start;
        } else {
            self.centres.push((centre, end));
        }
        self.neighbours.truncate(end);
    }

    pub fn iter(&self) -> impl Iterator<Item = (u32, &[Neighbour])> {
        let mut start = 0;
        self.centres
            .iter()
            .map(move |&(row, end)| (row, &self.neighbours[std::mem::replace(&mut start, end)..end]))
    }

    pub fn pairs(&self) -> usize {
        self.neighbours.len()
    }

    /// These lists, with each distance replaced by `grown(centre, neighbour, distance)`.
    pub fn regrown(&self, space: &Space, settles: bool, mut grown: impl FnMut(u32, u32, f64) -> f64) -> Self {
        let mut lists = Self { centres: Vec::new(), neighbours: Vec::with_capacity(self.pairs()) };
        for (centre, neighbours) in self.iter() {
            let neighbours = neighbours
                .iter()
                .map(|&old| Neighbour { distance: grown(centre, old.row, old.distance), ..old });
            lists.push(space, centre, neighbours, settles);
        }
        lists.neighbours.shrink_to_fit();
        lists
    }

    /// Adds the wanted centres to `totals`, for ascending `candidates` from one window.
    pub fn tally(
        &self,
        space: &Space,
        candidates: &[usize],
        centres: Centres,
        tally: &impl Tally,
        totals: &mut Totals,
    ) {
        vectorised!(space, |simd, rule| self
            .tally_with(simd, rule, space, candidates, centres, tally, totals));
    }

    #[inline(always)]
    #[expect(clippy::too_many_arguments)]
    fn tally_with<S: Simd>(
        &self,
        simd: S,
        rule: Rule,
        space: &Space,
        candidates: &[usize],
        centres: Centres,
        tally: &impl Tally,
        totals: &mut Totals,
    ) {
        let first = candidates[0];
        let lanes: Vec<usize> = candidates.iter().map(|candidate| candidate - first).collect();
        let vectors = lanes[lanes.len() - 1] / 8 + 1;
        let (need, limit) = (tally.need(), space.limit());
        let mut counter = Counter::new(need, space.table.classes.count());
        for (row, neighbours) in self.iter().filter(|&(row, _)| centres.hold(space.table, row)) {
            let class = space.table.class(row);
            let (mut witnessed, mut closeness) = (0u64, [f64x8::splat(simd, 0.0); WINDOW / 8]);
            for neighbour in neighbours {
                let mut kept = 0;
                for (vector, closeness) in closeness[..vectors].iter_mut().enumerate() {
                    let distances = with_candidates(simd, rule, space, row, neighbour, first + 8 * vector);
                    let within = distances.simd_le(limit);
                    kept |= within.to_bitmask() << (8 * vector);
                    if need == Need::Closeness {
                        *closeness = within.select(*closeness + (-distances + 1.0), *closeness);
                    }
                }
                witnessed |= kept;
                if matches!(need, Need::Counts | Need::Classes) {
                    let counts = counter.counts(class, neighbour.class).as_chunks_mut::<16>().0;
                    for (part, counts) in counts[..vectors.div_ceil(2)].iter_mut().enumerate() {
                        let kept = mask32x16::from_bitmask(simd, kept >> (16 * part) & 0xffff);
                        let before = u32x16::from_slice(simd, counts);
                        kept.select(before + 1, before).store_slice(counts);
                    }
                }
            }
            for (candidate, &lane) in lanes.iter().enumerate() {
                let hood = match need {
                    Need::Witness => Hood::counts(row, class, 1, 1 + (witnessed >> lane & 1) as u32),
                    Need::Closeness => Hood::amount(row, class, closeness[lane / 8][lane % 8]),
                    _ => break,
                };
                tally.add(totals.of_mut(candidate), hood);
            }
            if matches!(need, Need::Counts | Need::Classes) {
                counter.flush(row, class, &lanes, tally, totals);
            }
        }
    }
}

/// Whether the walk ends within `most` rows, whose leaves and lanes are then in `hits`.
#[inline(always)]
fn collect<S: Simd>(simd: S, rule: Rule, walk: &mut Walk, most: usize, hits: &mut Vec<(usize, u32)>) -> bool {
    hits.clear();
    let mut found = 0;
    while let Some(hit) = walk.next(simd, rule) {
        found += hit.lanes.count_ones() as usize;
        if found > most {
            return false;
        }
        hits.push((hit.leaf, hit.lanes));
    }
    true
}

/// The distance to `neighbour` with each of the eight features from `first` added.
#[inline(always)]
fn with_candidates<S: Simd>(
    simd: S,
    rule: Rule,
    space: &Space,
    row: u32,
    neighbour: &Neighbour,
    first: usize,
) -> f64x8<S> {
    let (table, eight) = (space.table, first..first + 8);
    let gaps = f64x8::from_slice(simd, &table.values(row)[eight.clone()])
        - f64x8::from_slice(simd, &table.values(neighbour.row)[eight.clone()]);
    let widths = match rule.is_wide() {
        true => {
            f64x8::from_slice(simd, &table.widths(row)[eight.clone()])
                + f64x8::from_slice(simd, &table.widths(neighbour.row)[eight.clone()])
        }
        false => gaps,
    };
    rule.extend(
        simd,
        f64x8::splat(simd, neighbour.distance),
        gaps,
        widths,
        f64x8::from_slice(simd, &table.caps[eight]),
    )
}

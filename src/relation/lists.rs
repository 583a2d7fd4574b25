//! Centres with few neighbours keep them in a list, in `f64`. Candidates are the vector lanes.

use fearless_simd::prelude::*;
use fearless_simd::{f64x8, mask32x8, u32x8};

use super::band::Rounding;
use super::centres::Centres;
use super::difference::{Norm, Rule, Space, vectorised};
use super::index::{Index, Walk, Wanted};
use super::tally::{Counter, Hood, Need, Tally, Totals, WINDOW};
use super::tiles::{LEAF, bits};
use crate::error::Result;

/// One sum counts all neighbours in its low half, and those of the centre's class in units of this.
const SAME: f64 = (1u64 << 32) as f64;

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
        vectorised!(space, |simd, rule| {
            for &position in positions {
                space.run.check()?;
                let (position, row) = (position as usize, index.rows[position as usize]);
                let others = Wanted::OtherThan(space.table.class(row));
                let longest = listing.longest.min(room.saturating_sub(lists.pairs()));
                let only_others = listing.need == Need::Witness;
                walk.start(simd, rule, position, if only_others { others } else { Wanted::All }, maybe);
                if collect(simd, rule, &mut walk, longest, &mut hits) {
                    for &(leaf, lanes) in &hits {
                        for lane in bits(lanes) {
                            let (other, class) = (index.rows[leaf * LEAF + lane], index.classes[leaf][lane]);
                            let distance = space.extend_by(rule, 0.0, row, other, chosen);
                            if distance <= space.limit() {
                                lists.neighbours.push(Neighbour { row: other, class, distance });
                            }
                        }
                    }
                    lists.close(space, row, lists.pairs(), listing.settles);
                    lists.neighbours.truncate(lists.end());
                    continue;
                }
                if listing.settles && !only_others {
                    walk.start(simd, rule, position, others, maybe);
                    if collect(simd, rule, &mut walk, 0, &mut hits) {
                        continue;
                    }
                }
                crowded.push(row);
            }
            Ok::<(), crate::Error>(())
        })?;
        lists.neighbours.shrink_to_fit();
        Ok((lists, crowded))
    }

    /// Where the last centre's neighbours end.
    #[inline(always)]
    fn end(&self) -> usize {
        self.centres.last().map_or(0, |&(_, end)| end)
    }

    /// Gives `centre` the neighbours written since, up to `end`, unless they settle it.
    #[inline(always)]
    fn close(&mut self, space: &Space, centre: u32, end: usize, settles: bool) {
        let class = space.table.class(centre);
        if !settles || self.neighbours[self.end()..end].iter().any(|neighbour| neighbour.class != class) {
            self.centres.push((centre, end));
        }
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
    #[inline(always)]
    fn regrown(&self, space: &Space, settles: bool, mut grown: impl FnMut(u32, u32, f64) -> f64) -> Self {
        let mut lists =
            Self { centres: Vec::with_capacity(self.centres.len()), neighbours: self.neighbours.clone() };
        let limit = space.limit();
        for (centre, neighbours) in self.iter() {
            let mut end = lists.end();
            for old in neighbours {
                // Written before it is judged, since a branch here would be a coin toss.
                let distance = grown(centre, old.row, old.distance);
                lists.neighbours[end] = Neighbour { distance, ..*old };
                end += usize::from(distance <= limit);
            }
            lists.close(space, centre, end, settles);
        }
        lists.neighbours.truncate(lists.end());
        lists.neighbours.shrink_to_fit();
        lists
    }

    /// These lists after adding `features`.
    pub fn with(&self, space: &Space, settles: bool, features: &[usize]) -> Self {
        match (space.rule(), features) {
            (Rule::USUAL, &[one]) => self
                .regrown(space, settles, |a, b, so_far| space.extend_by(Rule::USUAL, so_far, a, b, &[one])),
            _ => self.regrown(space, settles, |a, b, so_far| space.extend(so_far, a, b, features)),
        }
    }

    /// These lists after each pair has taken the `count` of `allowed` that part it most.
    pub fn with_best(&self, space: &Space, settles: bool, allowed: &[usize], count: usize) -> Self {
        let (mut terms, limit) = (Vec::new(), space.limit());
        let add = |distance: f64, term: f64| {
            if space.norm == Norm::Largest { distance.max(term) } else { distance + term }
        };
        self.regrown(space, settles, |a, b, distance| {
            terms.clear();
            for feature in allowed.chunks(1) {
                let term = space.extend(0.0, a, b, feature);
                if add(distance, term) > limit {
                    return f64::INFINITY;
                }
                terms.push(term);
            }
            terms.select_nth_unstable_by(count, |a, b| b.total_cmp(a));
            // The excess covers the rounding of another order of addition.
            terms[..count].iter().copied().fold(distance, add) * (1.0 + 1e-13)
        })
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
        let lanes: Vec<usize> = candidates.iter().map(|candidate| candidate - candidates[0]).collect();
        let firsts = (candidates[0]..=candidates[candidates.len() - 1]).step_by(8);
        let (need, limit) = (tally.need(), space.limit());
        let mut counter = Counter::new(need, space.table.classes.count());
        let mut sums = [[0.0; 8]; WINDOW / 8];
        // `fsrar` scores nothing but lists.
        vectorised!(
            space,
            space.rule(),
            [(Plain, Squares), (Capped, Squares), (Capped, Largest)],
            |simd, rule| {
                for (row, neighbours) in self.iter() {
                    if !centres.hold(space.table, row) {
                        continue;
                    }
                    let class = space.table.class(row);
                    for (vector, first) in firsts.clone().enumerate() {
                        let (centre, mut sum) =
                            (Eight::new(simd, rule, space, row, first), f64x8::splat(simd, 0.0));
                        if need == Need::Classes {
                            for neighbour in neighbours {
                                let kept = centre
                                    .distances(simd, rule, space, neighbour)
                                    .simd_le(limit)
                                    .to_bitmask();
                                let counts = &mut counter.counts(class, neighbour.class)[8 * vector..][..8];
                                let before = u32x8::from_slice(simd, counts);
                                mask32x8::from_bitmask(simd, kept)
                                    .select(before + 1, before)
                                    .store_slice(counts);
                            }
                        } else if need == Need::Closeness {
                            for neighbour in neighbours {
                                let distances = centre.distances(simd, rule, space, neighbour);
                                sum = distances.simd_le(limit).select(sum + (-distances + 1.0), sum);
                            }
                        } else {
                            for neighbour in neighbours {
                                let weight = [1.0, 1.0 + SAME][usize::from(neighbour.class == class)];
                                sum = centre
                                    .distances(simd, rule, space, neighbour)
                                    .simd_le(limit)
                                    .select(sum + weight, sum);
                            }
                        }
                        sum.store_array(&mut sums[vector]);
                    }
                    if need == Need::Classes {
                        counter.flush(row, class, &lanes, tally, totals);
                        continue;
                    }
                    for (candidate, &lane) in lanes.iter().enumerate() {
                        let sum = sums.as_flattened()[lane % WINDOW];
                        let hood = match need {
                            Need::Witness => Hood::counts(row, class, 1, 1 + u32::from(sum > 0.0)),
                            Need::Closeness => Hood::amount(row, class, sum),
                            _ => Hood::counts(row, class, (sum as i64 >> 32) as u32, sum as i64 as u32),
                        };
                        tally.add(totals.of_mut(candidate), hood);
                    }
                }
            }
        );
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

/// One centre's cells on the eight features from `first`.
#[derive(Clone, Copy)]
struct Eight<S: Simd> {
    first: usize,
    values: f64x8<S>,
    widths: f64x8<S>,
    caps: f64x8<S>,
}

impl<S: Simd> Eight<S> {
    #[inline(always)]
    fn new(simd: S, rule: Rule, space: &Space, row: u32, first: usize) -> Self {
        let values = f64x8::from_slice(simd, &space.table.values(row)[first..first + 8]);
        let widths = if rule.is_wide() {
            f64x8::from_slice(simd, &space.table.widths(row)[first..first + 8])
        } else {
            values
        };
        Self { first, values, widths, caps: f64x8::from_slice(simd, &space.table.caps[first..first + 8]) }
    }

    /// The distance to `neighbour` with each of these features added.
    #[inline(always)]
    fn distances(self, simd: S, rule: Rule, space: &Space, neighbour: &Neighbour) -> f64x8<S> {
        let theirs = Self::new(simd, rule, space, neighbour.row, self.first);
        let so_far = f64x8::splat(simd, neighbour.distance);
        rule.extend(simd, so_far, self.values - theirs.values, self.widths + theirs.widths, self.caps)
    }
}

//! Who is near whom.
//!
//! A column's difference is in [`difference`], the loops over pairs are in [`sweep`], [`lists`], [`scan`],
//! [`dense`] and [`census`], and what is counted is a [`Tally`]. A [`Frontier`] picks the loop. The filters
//! rely only on distance growing as features are added, never on the triangle inequality.

mod band;
mod block;
mod census;
mod centres;
mod dense;
mod difference;
mod frontier;
mod gains;
mod groups;
mod index;
mod lists;
mod nearest;
mod order;
mod pairs;
mod rows;
mod scan;
mod shared;
mod sweep;
mod tally;
mod tiles;
mod unlike;

pub(crate) use census::pairs_within;
pub(crate) use centres::{BATCHES, Centres};
pub use difference::Metric;
pub(crate) use difference::{Norm, Space};
pub(crate) use frontier::Frontier;
pub(crate) use rows::{distances_between, nearest_by_class, neighbours_of_rows};
pub(crate) use shared::{Ladder, SharedIndex};
pub(crate) use sweep::single_features;
pub(crate) use tally::{Hood, Need, Sum, Tally, Totals, add_sums};
pub(crate) use tiles::bits;
pub(crate) use unlike::unlikeness;

//! Choosing the rows to judge.

use std::ops::Range;

use super::tiles::low_bits;
use crate::table::Table;

/// Rows fall into this many interleaved batches, so that a caller can stop after some.
pub const BATCHES: usize = 64;

/// The rows whose neighbourhoods are wanted. Their neighbours come from all rows.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Centres {
    pub class: Option<u32>,
    /// A bit for each batch to leave out.
    pub skipped_batches: u64,
}

impl Centres {
    pub fn in_batches(class: Option<u32>, batches: Range<usize>) -> Self {
        Self { class, skipped_batches: low_bits(batches.start) | !low_bits(batches.end) }
    }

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

//! Work that one relation can take over from another.

use std::sync::atomic::AtomicU64;
use std::sync::{Arc, OnceLock};

use super::frontier::Relation;
use super::index::Index;
use super::scan::Scan;
use super::tally::{Need, windows};
use super::tiles::Tiles;
use crate::error::Result;

/// An index of all rows, for relations on the same features, or nearly the same, to start from.
pub struct SharedIndex {
    pub(super) features: Vec<usize>,
    pub(super) index: Arc<Index>,
}

/// What scoring the same features and candidates at ever wider radii passes on.
pub struct Ladder {
    pub index: Option<SharedIndex>,
    windows: Vec<Window>,
}

struct Window {
    /// The candidates in the order of the shared index.
    tiles: OnceLock<Arc<Tiles>>,
    /// For each row, the candidates that left another class in reach at a narrower radius, and so still do.
    witnessed: Vec<AtomicU64>,
}

impl Ladder {
    pub fn new(need: Need, rows: usize, candidates: &[usize]) -> Self {
        let unknown =
            || (0..if need == Need::Witness { rows } else { 0 }).map(|_| AtomicU64::new(0)).collect();
        let windows = windows(candidates).map(|_| Window { tiles: OnceLock::new(), witnessed: unknown() });
        Self { index: None, windows: windows.collect() }
    }

    /// Whether each radius must wait for the narrower ones, whose witnesses it takes over.
    pub fn is_sequential(&self) -> bool {
        self.windows.iter().any(|window| !window.witnessed.is_empty())
    }

    /// A scan of the `candidates` in one `window` that starts from what narrower radii have done.
    pub(super) fn scan<'a>(
        &'a self,
        relation: &'a Relation,
        index: &'a Arc<Index>,
        window: usize,
        candidates: &[usize],
    ) -> Result<Scan<'a>> {
        let (Relation { space, chosen, .. }, Window { tiles, witnessed }) = (relation, &self.windows[window]);
        let is_shared = self.index.as_ref().is_some_and(|shared| Arc::ptr_eq(&shared.index, index));
        let scan = match tiles.get().filter(|_| is_shared) {
            Some(tiles) => Scan::of_tiles(*space, index, chosen, tiles.clone()),
            None => Scan::new(*space, index, chosen, candidates)?,
        };
        if is_shared {
            tiles.get_or_init(|| scan.candidates.clone());
        }
        Ok(Scan { witnessed, ..scan })
    }
}

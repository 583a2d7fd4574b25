//! The losses of subsets that have been scored.

use rustc_hash::FxHashMap;

/// All is forgotten once the subsets hold this many features in all.
const MOST_FEATURES: usize = 1 << 21;

#[derive(Default)]
pub struct Memo {
    losses: FxHashMap<(Option<u32>, Vec<usize>), f64>,
    features: usize,
}

impl Memo {
    pub fn get(&self, features: &[usize], class: Option<u32>) -> Option<f64> {
        self.losses.get(&key(features, class)).copied()
    }

    pub fn insert(&mut self, features: &[usize], class: Option<u32>, loss: f64) {
        if self.features > MOST_FEATURES {
            *self = Self::default();
        }
        self.features += features.len();
        self.losses.insert(key(features, class), loss);
    }
}

fn key(features: &[usize], class: Option<u32>) -> (Option<u32>, Vec<usize>) {
    let mut features = features.to_vec();
    features.sort_unstable();
    (class, features)
}

//! Putting rows in k-d order, so that each leaf and each run of 32 leaves fills a small box.

use super::difference::Space;
use super::tiles::LEAF;

/// Rows that show how far a feature is spread.
const SAMPLE: usize = 12;
const LEAST_PARALLEL_ROWS: usize = 2048;

/// The range of each feature in a sample of `rows`, as a difference.
pub fn spread(space: &Space, rows: impl Iterator<Item = u32>, feature: usize) -> f64 {
    let (mut low, mut high, mut widths) = (f64::INFINITY, f64::NEG_INFINITY, 1.0);
    for row in rows {
        let value = space.table.values(row)[feature];
        (low, high) = (if value < low { value } else { low }, if value > high { value } else { high });
        if space.table.traits[feature].wide {
            widths = 2.0 * space.table.widths(row)[feature];
        }
    }
    ((high - low) / widths).max(0.0).min(space.table.caps[feature])
}

/// Orders `rows` by `group`, and each group by `features`.
pub fn arrange(space: &Space, rows: &[u32], features: &[usize], group: impl Fn(u32) -> u16) -> Vec<u32> {
    let table = space.table;
    // A gap is near everything, so rows with the same gaps go together and spare the other boxes.
    let with_gaps: Vec<usize> = features.iter().copied().filter(|&f| table.traits[f].gaps).take(16).collect();
    let key = |row: u32| {
        let gaps = with_gaps.iter().fold(0, |gaps, &f| gaps << 1 | u64::from(table.values(row)[f].is_nan()));
        u64::from(group(row)) << 48 | gaps << 32 | u64::from(row)
    };
    let mut keys: Vec<u64> = rows.iter().map(|&row| key(row)).collect();
    keys.sort_by_key(|key| key >> 32);
    let mut start = 0;
    let groups = keys.chunk_by_mut(|a, b| a >> 32 == b >> 32).map(|keys| {
        start += keys.len();
        (start - keys.len(), keys)
    });
    // An interruption leaves a valid order, and is noticed by the next step.
    let _ = space.run.map(groups, |(start, keys)| {
        split(space, keys, start, features);
        Ok(())
    });
    keys.into_iter().map(|key| key as u32).collect()
}

/// `keys` hold rows in their low halves, and begin at position `start` of the whole order.
fn split(space: &Space, keys: &mut [u64], start: usize, features: &[usize]) {
    let Some(cut) = aligned_cut(start, start + keys.len()) else { return };
    if space.run.check().is_err() {
        return;
    }
    let sample = keys.iter().step_by(keys.len().div_ceil(SAMPLE)).map(|&key| key as u32);
    let spreads = features.iter().map(|&feature| (spread(space, sample.clone(), feature), feature));
    let Some((_, widest)) = spreads.max_by(|a, b| a.0.total_cmp(&b.0)) else { return };
    let origin = space.table.traits[widest].origin;
    for key in keys.iter_mut() {
        // Not negative, so the bits sort as the values do.
        let value = (space.table.values(*key as u32)[widest] - origin) as f32;
        *key = u64::from(value.to_bits()) << 32 | u64::from(*key as u32);
    }
    keys.select_nth_unstable(cut - start);
    let parallel = keys.len() >= LEAST_PARALLEL_ROWS;
    let (left, right) = keys.split_at_mut(cut - start);
    if parallel {
        space.run.join(|| split(space, left, start, features), || split(space, right, cut, features));
    } else {
        split(space, left, start, features);
        split(space, right, cut, features);
    }
}

/// The edge of the largest kind of node that lies inside the range, nearest its middle.
fn aligned_cut(start: usize, end: usize) -> Option<usize> {
    (1..=5).rev().map(|level| LEAF.pow(level)).find_map(|node| {
        let (first, last) = (start / node + 1, end.saturating_sub(1) / node);
        (first <= last).then(|| (((start + end) / 2 + node / 2) / node).clamp(first, last) * node)
    })
}

//! Sorting a column by spreading it over buckets, which takes about linear time on real data.

/// A known value, with where it came from.
#[derive(Debug, Clone, Copy, Default)]
pub struct Cell {
    pub value: f64,
    pub row: u32,
    pub class: u32,
}

/// Buckets up to this size are left to one last pass of insertion sort.
const FEW: usize = 24;
/// Longer inputs are first cut into parts that fit in cache.
const CACHED: usize = 1 << 16;
const MOST_PASSES: u32 = 4;

/// The values that are not NaN, ascending. `origin` gives the row and class of each position.
pub fn sorted(values: &[f64], origin: impl Fn(usize) -> (u32, u32)) -> Vec<Cell> {
    let known = values.iter().enumerate().filter(|(_, value)| !value.is_nan());
    let cells = known.map(|(at, &value)| {
        let (row, class) = origin(at);
        Cell { value, row, class }
    });
    let mut sorted = vec![Cell::default(); values.iter().filter(|value| !value.is_nan()).count()];
    spread(cells, &mut sorted, MOST_PASSES);
    for end in 1..sorted.len() {
        let (cell, mut at) = (sorted[end], end);
        while at > 0 && sorted[at - 1].value > cell.value {
            sorted[at] = sorted[at - 1];
            at -= 1;
        }
        sorted[at] = cell;
    }
    sorted
}

/// Writes `cells` to `into`, each within `FEW` places of its sorted position.
fn spread(cells: impl Iterator<Item = Cell> + Clone, into: &mut [Cell], passes: u32) {
    let widen = |(min, max): (f64, f64), Cell { value, .. }| {
        (if value < min { value } else { min }, if value > max { value } else { max })
    };
    let (min, max) = cells.clone().fold((f64::INFINITY, f64::NEG_INFINITY), widen);
    let buckets = if into.len() > CACHED { 1024 } else { 2 * into.len() };
    let scale = (buckets as f64 - 1.0) / (max - min);
    if into.len() <= FEW || passes == 0 || !scale.is_normal() {
        into.iter_mut().zip(cells).for_each(|(slot, cell)| *slot = cell);
        if into.len() > FEW && min < max {
            into.sort_unstable_by(|a, b| a.value.total_cmp(&b.value));
        }
        return;
    }
    let bucket = |cell: Cell| ((cell.value - min) * scale) as i32 as usize;
    let mut starts = vec![0u32; buckets];
    cells.clone().for_each(|cell| starts[bucket(cell)] += 1);
    let (mut start, mut crowded) = (0, Vec::new());
    for slot in &mut starts {
        let size = std::mem::replace(slot, start);
        if size as usize > FEW {
            crowded.push(start as usize..(start + size) as usize);
        }
        start += size;
    }
    cells.for_each(|cell| {
        let next = &mut starts[bucket(cell)];
        into[*next as usize] = cell;
        *next += 1;
    });
    for range in crowded {
        let part = &mut into[range];
        if !part.is_sorted_by(|a, b| a.value <= b.value) {
            respread(part, passes - 1);
        }
    }
}

fn respread(part: &mut [Cell], passes: u32) {
    let copy = part.to_vec();
    spread(copy.iter().copied(), part, passes);
}

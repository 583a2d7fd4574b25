//! Comparisons that ignore rounding.

pub fn tied(a: f64, b: f64) -> bool {
    a == b || (a - b).abs() <= 1e-12 * a.abs().max(b.abs()).clamp(1.0, f64::MAX)
}

pub fn at_most(a: f64, b: f64) -> bool {
    a <= b || tied(a, b)
}

/// The items whose key is tied with the lowest, in their order.
pub fn lowest<T: Copy>(items: &[T], key: impl Fn(T) -> f64) -> Vec<T> {
    let least = items.iter().map(|&item| key(item)).fold(f64::INFINITY, f64::min);
    items.iter().copied().filter(|&item| at_most(key(item), least)).collect()
}

/// Sorts by ascending key, and hands each run of tied keys to `break_tie`.
pub fn sort<T: Copy>(items: &mut [T], key: impl Fn(T) -> f64, break_tie: impl Fn(&mut [T])) {
    items.sort_unstable_by(|&a, &b| key(a).total_cmp(&key(b)));
    items.chunk_by_mut(|&a, &b| tied(key(a), key(b))).for_each(break_tie);
}

//! Every method and measure, without Python. `cargo bench -- fgs` runs those whose name holds "fgs".

use divan::Bencher;
use ndarray::{Array1, Array2};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use reducts::{Control, Dataset, METHODS, Measure, Options, reduce, sweep};

fn main() {
    divan::main();
}

/// Three bell-shaped classes whose means differ on every other column.
fn table(rows: usize, columns: usize) -> (Array2<f64>, Array1<f64>) {
    let mut random = ChaCha8Rng::seed_from_u64(0);
    let y = Array1::from_shape_fn(rows, |row| (row % 3) as f64);
    let cell = |(row, column): (usize, usize)| {
        let shift = if column % 2 == 0 { 0.4 * ((row + column / 2) % 3) as f64 } else { 0.0 };
        shift + (0..3).map(|_| random.random::<f64>()).sum::<f64>()
    };
    (Array2::from_shape_fn((rows, columns), cell), y)
}

fn bench_reduce(bencher: Bencher, (rows, columns): (usize, usize), method: &str, options: Options) {
    let (x, y) = table(rows, columns);
    let data = Dataset::new(x.view(), y.view());
    bencher.bench_local(|| {
        let reduct = reduce(&data, method, &options, Control::default()).unwrap();
        assert!(!reduct.features.is_empty());
    });
}

#[divan::bench(args = METHODS.iter().map(|method| method.name), sample_count = 3)]
fn method(bencher: Bencher, method: &str) {
    // The search for a smallest reduct is exponential in the columns.
    bench_reduce(bencher, if method == "exact" { (500, 16) } else { (5000, 20) }, method, Options::default());
}

#[divan::bench(args = Measure::ALL, sample_count = 3)]
fn fgs_by_measure(bencher: Bencher, measure: &Measure) {
    bench_reduce(bencher, (5000, 20), "fgs", Options { measure: Some(*measure), ..Options::default() });
}

#[divan::bench(args = [200, 10_000, 100_000], sample_count = 3)]
fn fgs_by_rows(bencher: Bencher, rows: usize) {
    bench_reduce(bencher, (rows, 20), "fgs", Options::default());
}

#[divan::bench(args = ["irffr", "fgs"], sample_count = 3)]
fn sweep_of_20_radii(bencher: Bencher, method: &str) {
    let ((x, y), radii) = (table(5000, 20), (1..=20).map(|step| f64::from(step) * 0.02).collect::<Vec<_>>());
    let data = Dataset::new(x.view(), y.view());
    bencher.bench_local(|| sweep(&data, &radii, method, &Options::default(), Control::default()).unwrap());
}

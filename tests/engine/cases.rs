//! Seeded tables that are awkward on purpose.

use std::ops::Range;

use fearless_simd::Level;
use ndarray::{Array1, Array2};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rand::rngs::ChaCha8Rng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use reducts::{Control, Dataset, Measure, Method, Metric, Options};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Kind {
    Real,
    /// Whole numbers from 0 to 10, many of whose pairs lie exactly on the radius.
    Whole,
    /// As `Whole`, but in tenths and nudged by less than `f32` can see.
    NearGrid,
    Skewed,
    Categorical,
    Interval,
}

#[derive(Clone)]
pub struct Case {
    pub seed: u64,
    pub kinds: Vec<Kind>,
    pub lower: Array2<f64>,
    pub upper: Array2<f64>,
    pub y: Array1<f64>,
    pub radius: f64,
    pub metric: Metric,
    pub threshold: f64,
    pub precision: Option<f64>,
}

impl std::fmt::Debug for Case {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let Self { seed, kinds, radius, metric, threshold, precision, .. } = self;
        write!(f, "{:?}", (seed, self.y.len(), kinds, radius, metric, threshold, precision))
    }
}

pub fn config(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(0),
        max_shrink_iters: 0,
        failure_persistence: None,
        ..Default::default()
    }
}

pub fn cases(rows: Range<usize>, columns: Range<usize>) -> impl Strategy<Value = Case> {
    (any::<u64>(), rows, columns).prop_map(|(seed, rows, columns)| Case::new(seed, rows, columns))
}

impl Case {
    pub fn new(seed: u64, rows: usize, columns: usize) -> Self {
        use Kind::*;
        let random = &mut ChaCha8Rng::seed_from_u64(seed);
        let mixes: [&[Kind]; 7] = [
            &[Real],
            &[Whole],
            &[NearGrid],
            &[Real, Whole, Skewed],
            &[Categorical],
            &[Real, Whole, Categorical],
            &[Real, Categorical, Interval, Interval],
        ];
        let mix = mixes.choose(random).unwrap();
        let kinds: Vec<Kind> = (0..columns).map(|_| *mix.choose(random).unwrap()).collect();
        let classes = *[2, 2, 3, 6].choose(random).unwrap();
        let mut y = Array1::from_shape_fn(rows, |_| f64::from(random.random_range(0..classes)));
        // A class of one row.
        y[0] = f64::from(classes);
        let (mut lower, mut upper) = (Array2::zeros((rows, columns)), Array2::zeros((rows, columns)));
        let gaps = *[0.0, 0.0, 0.1].choose(random).unwrap();
        for row in 0..rows {
            let copied = (row > 0 && random.random_bool(0.1)).then(|| random.random_range(0..row));
            for (column, kind) in kinds.iter().enumerate() {
                let signal = if column % 2 == 0 { 0.4 * y[row] / f64::from(classes) } else { 0.2 };
                let share = signal + 0.6 * random.random::<f64>();
                let (value, width) = match kind {
                    Real => (share, 0.0),
                    Whole | NearGrid if row < 2 => (10.0 * row as f64, 0.0),
                    Whole => ((10.0 * share).round(), 0.0),
                    NearGrid => ((10.0 * share).round() + [0.0, 0.0, 3e-8][random.random_range(0..3)], 0.0),
                    Skewed => (share.powi(9), 0.0),
                    Categorical => ((4.0 * share).floor(), 0.0),
                    Interval => ((64.0 * share).round(), f64::from(random.random_range(0..24))),
                };
                // Gaps in only half of the columns leave no row blank.
                let value = if column % 2 == 1 && random.random_bool(gaps) { f64::NAN } else { value };
                let ends = copied
                    .map_or((value, value + width), |other| (lower[[other, column]], upper[[other, column]]));
                (lower[[row, column]], upper[[row, column]]) = ends;
            }
        }
        Self {
            seed,
            kinds,
            lower,
            upper,
            y,
            radius: *[0.0, 0.05, 0.1, 0.2, 0.3, 0.5, 1.0].choose(random).unwrap(),
            metric: *[Metric::Euclidean, Metric::Euclidean, Metric::Manhattan, Metric::Chebyshev]
                .choose(random)
                .unwrap(),
            threshold: *[1.0, 1.0, 0.9].choose(random).unwrap(),
            precision: None,
        }
    }

    pub fn theta(&self) -> f64 {
        1.0 - self.radius / 2.0
    }

    pub fn data(&self) -> Dataset<'_> {
        let of_kind = |kind| (0..self.kinds.len()).filter(|&column| self.kinds[column] == kind).collect();
        let plain = Dataset::new(self.lower.view(), self.y.view());
        Dataset {
            upper: Some(self.upper.view()),
            intervals: of_kind(Kind::Interval),
            categorical: of_kind(Kind::Categorical),
            ..plain
        }
    }

    /// This case's settings, as far as `method` takes them with `measure`.
    pub fn options(&self, method: &str, measure: Measure) -> Options {
        let taken = Method::named(method).unwrap().options(Some(measure));
        let takes = |option| taken.contains(&option);
        Options {
            measure: takes("measure").then_some(measure),
            radius: takes("radius").then_some(self.radius),
            metric: takes("metric").then_some(self.metric),
            theta: takes("theta").then_some(self.theta()),
            threshold: takes("threshold").then_some(self.threshold),
            precision: self.precision.filter(|_| takes("precision")),
            detect_identifiers: Some(false),
            ..Options::default()
        }
    }
}

/// Every vector back end that this CPU has, each at 1, 2 and 7 threads.
pub fn engines() -> Vec<(Control<'static>, Option<i64>)> {
    let best = Level::new();
    let mut levels = vec![best];
    #[cfg(target_arch = "x86_64")]
    levels.extend(
        [
            best.as_sse2().map(Level::Sse2),
            best.as_sse4_2().map(Level::Sse4_2),
            best.as_avx2().map(Level::Avx2),
        ]
        .into_iter()
        .flatten(),
    );
    let control = |level| Control { vectors: Some(level), ..Control::default() };
    levels.into_iter().flat_map(|level| [1, 2, 7].map(|threads| (control(level), Some(threads)))).collect()
}

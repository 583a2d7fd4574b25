//! What each row adds to a measure, and the loss that the sums give.

use super::Measure;
use crate::relation::{BATCHES, Centres, Hood, Need, Sum, Tally};
use crate::table::Table;

/// Natural logarithms of the whole numbers up to the number of rows.
pub struct Logs(Vec<f64>);

impl Logs {
    pub fn new(rows: usize) -> Self {
        Self((0..=rows).map(|count| (count.max(1) as f64).ln()).collect())
    }

    #[inline(always)]
    fn of(&self, count: u32) -> f64 {
        self.0[count as usize]
    }
}

#[derive(Clone)]
pub struct Scorer<'a> {
    pub measure: Measure,
    precision: f64,
    /// The sums that one batch takes: one, or one for each class.
    width: usize,
    /// One, or `BATCHES` to keep their sums apart.
    batches: usize,
    sizes: Vec<u32>,
    rows: f64,
    logs: &'a Logs,
}

impl<'a> Scorer<'a> {
    /// For rows whose classes have these `sizes`. Local losses need `by_class`.
    pub fn new(measure: Measure, precision: f64, by_class: bool, sizes: &[u32], logs: &'a Logs) -> Self {
        let rows = sizes.iter().map(|&size| f64::from(size)).sum();
        let width = if by_class || !measure.has_local_form() { sizes.len() } else { 1 };
        Self { measure, precision, width, batches: 1, sizes: sizes.to_vec(), rows, logs }
    }

    /// The same, with the sums of one batch of rows after another.
    pub fn batched(&self) -> Self {
        Self { batches: BATCHES, ..self.clone() }
    }

    /// The sums of the empty set, on which all `rows` are neighbours.
    pub fn of_no_features(&self, table: &Table, rows: &[u32]) -> Vec<Sum> {
        let present: Vec<(u32, u32)> =
            (0..).zip(self.sizes.iter().copied()).filter(|&(_, size)| size > 0).collect();
        let amount = if self.need() == Need::Closeness { self.rows } else { 0.0 };
        let mut sums = vec![[0.0; 2]; self.slots()];
        for &row in rows {
            let class = table.class(row);
            let hood = Hood::counts(row, class, self.sizes[class as usize], rows.len() as u32);
            self.add(&mut sums, Hood { classes: &present, amount, ..hood });
        }
        sums
    }

    /// The loss of a subset of `size` features, over one class or all. Only `knowledge_change` reads
    /// `full`, the sums on all features.
    pub fn loss(&self, sums: &[Sum], class: Option<u32>, size: usize, full: &[Sum]) -> f64 {
        let ([first, second], rows) = match class {
            Some(class) => (sums[class as usize], f64::from(self.sizes[class as usize])),
            None => (sums.iter().fold([0.0; 2], |all, sum| [all[0] + sum[0], all[1] + sum[1]]), self.rows),
        };
        let classes = || (0..sums.len()).filter(|&class| self.sizes[class] > 0);
        match self.measure {
            Measure::Granularity => first / self.rows / rows,
            Measure::Discrimination => (first / second).ln(),
            Measure::Fric => (1.0 - first / rows / size.max(1) as f64).max(0.0),
            Measure::Dai | Measure::Fsrar => (first / rows - self.rows.ln()) / std::f64::consts::LN_2,
            Measure::SelfInformation => {
                let sizes = classes().map(|class| self.approximations(sums, class));
                sizes
                    .map(|[lower, upper]| (1.0 - lower / upper) * ((upper + 1e-5) / (lower + 1e-5)).ln())
                    .sum()
            }
            Measure::KnowledgeChange => {
                let change = |class| {
                    let [lower, upper] = self.approximations(sums, class);
                    let [full_lower, full_upper] = self.approximations(full, class);
                    let lost = if full_lower > 0.0 { 1.0 - lower / full_lower } else { 0.0 };
                    f64::from(self.sizes[class]) / rows * (lost + 1.0 - full_upper / upper) / 2.0
                };
                classes().map(change).sum()
            }
            _ => first / rows,
        }
    }

    /// The sizes of a class's lower and upper approximation.
    fn approximations(&self, sums: &[Sum], class: usize) -> [f64; 2] {
        let ([mixed, touching], size) = (sums[class], f64::from(self.sizes[class]));
        [size - mixed, size + touching]
    }
}

impl Tally for Scorer<'_> {
    fn need(&self) -> Need {
        self.measure.need(self.precision, self.sizes.len())
    }

    fn slots(&self) -> usize {
        self.batches * self.width
    }

    #[inline(always)]
    fn add(&self, sums: &mut [Sum], hood: Hood) {
        let (Hood { same, total, .. }, ln) = (hood, |count| self.logs.of(count));
        let first = (Centres::batch_of(hood.row) & (self.batches - 1)) * self.width;
        let slot = first + (hood.class as usize).min(self.width - 1);
        let both = [(hood.class, same), (hood.class ^ 1, total - same)];
        let classes = || {
            if self.sizes.len() == 2 { &both[..1 + usize::from(same < total)] } else { hood.classes }.iter()
        };
        let others = || classes().filter(|(class, _)| *class != hood.class);
        sums[slot][0] += match self.measure {
            Measure::Quality => f64::from(f64::from(same) < (self.precision - 1e-12) * f64::from(total)),
            Measure::Entropy => f64::from(same) * (ln(total) - ln(same)),
            Measure::Granularity => f64::from(total),
            Measure::Discrimination => {
                sums[slot][1] += f64::from(same);
                f64::from(total)
            }
            Measure::Error => f64::from(others().any(|&(_, count)| count >= same)),
            Measure::SelfInformation | Measure::KnowledgeChange => {
                others().for_each(|&(class, _)| sums[first + class as usize][1] += 1.0);
                f64::from(same < total)
            }
            Measure::Shannon => {
                let nats: f64 = classes().map(|&(_, count)| f64::from(count) * (ln(total) - ln(count))).sum();
                nats / f64::from(total) / std::f64::consts::LN_2
            }
            Measure::Fuzzy => 1.0 - hood.amount,
            Measure::Fric => hood.amount,
            Measure::Dai => ln(total),
            Measure::Fsrar => hood.amount.ln(),
        };
    }
}

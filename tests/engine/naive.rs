//! The definitions, written as plainly as possible, with every pair of rows.

use std::collections::BTreeSet;
use std::rc::Rc;

use reducts::{Measure, Metric};

use crate::cases::{Case, Kind};

pub fn tied(a: f64, b: f64) -> bool {
    (a - b).abs() <= 1e-12 * a.abs().max(b.abs()).max(1.0)
}

pub fn at_most(a: f64, b: f64) -> bool {
    a <= b || tied(a, b)
}

fn lowest(items: &[usize], key: impl Fn(usize) -> f64) -> Vec<usize> {
    let keys: Vec<f64> = items.iter().map(|&item| key(item)).collect();
    let least = keys.iter().copied().fold(f64::INFINITY, f64::min);
    items.iter().zip(keys).filter(|(_, key)| at_most(*key, least)).map(|(&item, _)| item).collect()
}

pub fn with(features: &[usize], more: usize) -> Vec<usize> {
    [features, &[more]].concat()
}

pub fn without(features: &[usize], less: usize) -> Vec<usize> {
    features.iter().copied().filter(|&feature| feature != less).collect()
}

#[derive(Clone)]
pub struct Naive<'a> {
    case: &'a Case,
    pub measure: Measure,
    radius: f64,
    metric: Metric,
    /// By feature, then row, then row.
    differences: Rc<[Vec<Vec<f64>>]>,
    entropies: Vec<f64>,
    pub all: Vec<usize>,
    pub classes: Vec<usize>,
}

impl<'a> Naive<'a> {
    pub fn new(case: &'a Case, measure: Measure) -> Self {
        let as_intervals = matches!(measure, Measure::Fric | Measure::Fsrar);
        let differences: Rc<[_]> =
            (0..case.kinds.len()).map(|column| differences(case, column, as_intervals)).collect();
        let all =
            (0..differences.len()).filter(|&f| differences[f].iter().flatten().any(|&d| d > 0.0)).collect();
        let classes =
            case.y.iter().map(|&label| label as usize).collect::<BTreeSet<_>>().into_iter().collect();
        let (radius, metric) = match measure {
            Measure::Fuzzy => (0.15, Metric::Manhattan),
            _ if as_intervals => (1.0 - case.theta(), Metric::Chebyshev),
            _ => (case.radius, case.metric),
        };
        let mut naive =
            Self { case, measure, radius, metric, differences, entropies: Vec::new(), all, classes };
        naive.entropies =
            (0..case.kinds.len()).map(|f| naive.loss_by(Measure::Entropy, &[f], None)).collect();
        naive
    }

    fn rows(&self) -> std::ops::Range<usize> {
        0..self.case.y.len()
    }

    fn class(&self, row: usize) -> usize {
        self.case.y[row] as usize
    }

    fn distance(&self, features: &[usize], i: usize, j: usize) -> f64 {
        let differences = features.iter().map(|&f| self.differences[f][i][j]);
        match self.metric {
            Metric::Euclidean => differences.map(|d| d * d).sum::<f64>().sqrt(),
            Metric::Manhattan => differences.sum(),
            Metric::Chebyshev => differences.fold(0.0, f64::max),
        }
    }

    fn near(&self, features: &[usize], i: usize, j: usize) -> bool {
        self.distance(features, i, j) <= self.radius * (1.0 + 1e-9)
    }

    pub fn neighbours(&self, features: &[usize], i: usize) -> Vec<usize> {
        self.rows().filter(|&j| self.near(features, i, j)).collect()
    }

    /// The sizes of each class's lower and upper approximation.
    pub fn approximation_sizes(&self, features: &[usize]) -> Vec<(f64, f64)> {
        let hoods: Vec<_> = self.rows().map(|i| self.neighbours(features, i)).collect();
        let sizes = |&class: &usize| {
            let lower = hoods.iter().filter(|hood| hood.iter().all(|&j| self.class(j) == class)).count();
            let upper = hoods.iter().filter(|hood| hood.iter().any(|&j| self.class(j) == class)).count();
            (lower as f64, upper as f64)
        };
        self.classes.iter().map(sizes).collect()
    }

    pub fn loss(&self, features: &[usize], class: Option<usize>) -> f64 {
        self.loss_by(self.measure, features, class)
    }

    fn loss_by(&self, measure: Measure, features: &[usize], class: Option<usize>) -> f64 {
        let n = self.rows().len() as f64;
        let centres: Vec<usize> =
            self.rows().filter(|&i| class.is_none_or(|class| self.class(i) == class)).collect();
        let mean = |term: &dyn Fn(usize) -> f64| {
            centres.iter().map(|&i| term(i)).sum::<f64>() / centres.len() as f64
        };
        let of_counts = |term: &dyn Fn(f64, f64, &[f64]) -> f64| {
            mean(&|i| {
                let mut counts = vec![0.0; self.classes[self.classes.len() - 1] + 1];
                self.neighbours(features, i).into_iter().for_each(|j| counts[self.class(j)] += 1.0);
                term(counts[self.class(i)], counts.iter().sum(), &counts)
            })
        };
        let others = |i| self.rows().filter(move |&j| self.class(j) != self.class(i));
        match measure {
            Measure::Quality => {
                of_counts(&|s, t, _| f64::from(!at_most(self.case.precision.unwrap_or(1.0), s / t)))
            }
            Measure::Entropy => of_counts(&|s, t, _| s * (t / s).ln()),
            Measure::Granularity => of_counts(&|_, t, _| t / n),
            Measure::Discrimination => (of_counts(&|_, t, _| t) / of_counts(&|s, _, _| s)).ln(),
            Measure::Error => {
                of_counts(&|s, _, counts| f64::from(counts.iter().filter(|&&c| c >= s).count() > 1))
            }
            Measure::Shannon => of_counts(&|_, t, counts| {
                counts.iter().filter(|&&c| c > 0.0).map(|c| c / t * (t / c).log2()).sum()
            }),
            Measure::Dai => of_counts(&|_, t, _| (t / n).log2()),
            Measure::SelfInformation => {
                let sizes = self.approximation_sizes(features).into_iter();
                sizes.map(|(l, u)| -(1.0 - l / u) * ((l + 1e-5) / (u + 1e-5)).ln()).sum()
            }
            Measure::KnowledgeChange => {
                let sizes =
                    self.approximation_sizes(features).into_iter().zip(self.approximation_sizes(&self.all));
                let changes = self.classes.iter().zip(sizes).map(|(&class, ((l, u), (full_l, full_u)))| {
                    let lost = if full_l == 0.0 { 0.0 } else { 1.0 - l / full_l };
                    self.size(class) as f64 / n * (lost + 1.0 - full_u / u) / 2.0
                });
                changes.sum()
            }
            Measure::Fuzzy => {
                1.0 - mean(&|i| others(i).map(|j| self.distance(features, i, j)).fold(1.0, f64::min))
            }
            Measure::Fric if features.is_empty() => 1.0,
            Measure::Fric => {
                let alike = |i, j| features.iter().filter(|&&f| self.near(&[f], i, j)).count();
                mean(&|i| others(i).map(|j| alike(i, j)).max().unwrap() as f64) / features.len() as f64
            }
            Measure::Fsrar => mean(&|i| {
                let similarities =
                    self.neighbours(features, i).into_iter().map(|j| 1.0 - self.distance(features, i, j));
                (similarities.sum::<f64>() / n).log2()
            }),
        }
    }

    fn size(&self, class: usize) -> usize {
        self.rows().filter(|&i| self.class(i) == class).count()
    }

    pub fn is_hopeless(&self) -> bool {
        at_most(self.loss(&[], None), self.loss(&self.all, None))
    }

    /// The constraint, as a test of subsets.
    pub fn constraint(&self, class: Option<usize>) -> impl Fn(&[usize]) -> bool {
        let full = self.loss(&self.all, class);
        let limit = full + (1.0 - self.case.threshold) * (self.loss(&[], class) - full).max(0.0);
        move |features| !features.is_empty() && at_most(self.loss(features, class), limit)
    }

    fn candidates(&self, features: &[usize]) -> Vec<usize> {
        self.all.iter().copied().filter(|feature| !features.contains(feature)).collect()
    }

    fn best(&self, candidates: &[usize], loss: impl Fn(usize) -> f64) -> usize {
        lowest(&lowest(candidates, loss), |feature| self.entropies[feature])[0]
    }

    fn greedy_pick(&self, features: &[usize], class: Option<usize>) -> usize {
        self.best(&self.candidates(features), |candidate| self.loss(&with(features, candidate), class))
    }

    fn voted_pick(&self, features: &[usize]) -> usize {
        self.elected(features, &self.classes, |&class, subset| self.loss(subset, Some(class)))
    }

    fn elected<V>(&self, features: &[usize], voters: &[V], loss: impl Fn(&V, &[usize]) -> f64) -> usize {
        let candidates = self.candidates(features);
        let favourites = voters.iter().map(|voter| lowest(&candidates, |c| loss(voter, &with(features, c))));
        let ballots: Vec<_> = favourites
            .filter(|tied| tied.len() < candidates.len())
            .map(|tied| self.best(&tied, |_| 0.0))
            .collect();
        let leaders =
            lowest(&candidates, |c| -(ballots.iter().filter(|&&ballot| ballot == c).count() as f64));
        self.best(&leaders, |candidate| self.loss(&with(features, candidate), None))
    }

    fn grow(
        &self,
        mut features: Vec<usize>,
        class: Option<usize>,
        batch: usize,
        pick: impl Fn(&[usize]) -> usize,
    ) -> Vec<usize> {
        let meets = self.constraint(class);
        while !meets(&features) {
            let pivot = pick(&features);
            features.push(pivot);
            for _ in 1..batch.min(self.candidates(&features).len() + 1) {
                let pairs = || self.rows().flat_map(|i| self.rows().map(move |j| (i, j)));
                let unlikeness =
                    |c| pairs().filter(|&(i, j)| self.near(&[pivot], i, j) != self.near(&[c], i, j)).count();
                features.push(
                    self.best(&self.candidates(&features), |candidate| -(unlikeness(candidate) as f64)),
                );
            }
        }
        features
    }

    fn forward(&self, features: Vec<usize>, class: Option<usize>) -> Vec<usize> {
        self.grow(features, class, 1, |features| self.greedy_pick(features, class))
    }

    fn pruned(&self, mut features: Vec<usize>, class: Option<usize>) -> Vec<usize> {
        let meets = self.constraint(class);
        loop {
            let before = features.clone();
            for &feature in &before {
                if meets(&without(&features, feature)) {
                    features = without(&features, feature);
                }
            }
            if features == before {
                return features;
            }
        }
    }

    fn backward(&self) -> Vec<usize> {
        let (mut features, meets) = (self.all.clone(), self.constraint(None));
        loop {
            let tied = lowest(&features, |feature| self.loss(&without(&features, feature), None));
            let rest = without(&features, *lowest(&tied, |feature| -self.entropies[feature]).last().unwrap());
            if !meets(&rest) {
                return features;
            }
            features = rest;
        }
    }

    fn label_specific(&self) -> Vec<usize> {
        let (mut classes, mut features) = (self.classes.clone(), Vec::new());
        while !classes.is_empty() {
            let class = lowest(&lowest(&classes, |class| self.loss(&self.all, Some(class))), |class| {
                self.size(class) as f64
            })[0];
            features = self.forward(features, Some(class));
            if classes.len() == self.classes.len() {
                features = self.pruned(features, Some(class));
            }
            classes = without(&classes, class);
        }
        self.forward(features, None)
    }

    fn voted_by_radii(&self) -> Vec<usize> {
        let at = |radius| Self { radius, ..self.clone() };
        let pairs = |radius| {
            let naive = at(radius);
            self.rows().map(|i| naive.neighbours(&self.all, i).len()).sum::<usize>()
        };
        let (base, mut radii) =
            (pairs(self.radius), (1..=20).map(|step| 0.02 * f64::from(step)).collect::<Vec<_>>());
        radii.sort_by_cached_key(|&radius| {
            (pairs(radius).abs_diff(base), ((radius - self.radius).abs() * 1e6).round() as u64)
        });
        let voters: Vec<_> = radii[..10].iter().map(|&radius| at(radius)).collect();
        self.grow(Vec::new(), None, 1, |features| {
            self.elected(features, &voters, |voter, subset| voter.loss(subset, None))
        })
    }

    pub fn fric(&self, delta: f64) -> Vec<usize> {
        let shared = |features: &[usize]| self.loss(features, None) * features.len() as f64;
        let mut features = vec![self.greedy_pick(&[], None)];
        while features.len() < self.all.len() {
            let next = with(&features, self.greedy_pick(&features, None));
            if at_most((shared(&next) - shared(&features)) / next.len() as f64, delta) {
                break;
            }
            features = next;
        }
        features
    }

    pub fn search(&self, method: &str, class: Option<usize>) -> Vec<usize> {
        let features = match method {
            "fgs" => self.forward(Vec::new(), class),
            "bgs" => self.backward(),
            "lsg" => self.label_specific(),
            "dgar" => self.voted_by_radii(),
            "esar" => self.grow(Vec::new(), None, 1, |features| self.voted_pick(features)),
            "dar" => self.grow(Vec::new(), None, 2, |features| self.greedy_pick(features, None)),
            "hmar" => self.grow(Vec::new(), None, 2, |features| self.voted_pick(features)),
            _ => unreachable!("{method} has no naive version"),
        };
        self.pruned(features, class)
    }
}

fn differences(case: &Case, column: usize, as_intervals: bool) -> Vec<Vec<f64>> {
    let (lower, upper) = (case.lower.column(column), case.upper.column(column));
    let known: Vec<f64> = lower.iter().copied().filter(|value| !value.is_nan()).collect();
    let (min, max) =
        known.iter().fold((f64::INFINITY, f64::NEG_INFINITY), |(min, max), &v| (min.min(v), max.max(v)));
    let mean = known.iter().sum::<f64>() / known.len() as f64;
    let deviation =
        (known.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / (known.len() as f64 - 1.0)).sqrt();
    let difference = |i: usize, j: usize| {
        let gap = ((lower[i] + upper[i]) / 2.0 - (lower[j] + upper[j]) / 2.0).abs();
        match case.kinds[column] {
            _ if gap.is_nan() || gap == 0.0 => 0.0,
            Kind::Categorical => 1.0,
            Kind::Interval => (gap / ((upper[i] - lower[i]) / 2.0 + (upper[j] - lower[j]) / 2.0)).min(1.0),
            _ if as_intervals => (gap / (4.0 * deviation)).min(1.0),
            _ => ((lower[i] - min) / (max - min) - (lower[j] - min) / (max - min)).abs(),
        }
    };
    (0..lower.len()).map(|i| (0..lower.len()).map(|j| difference(i, j)).collect()).collect()
}

//! The difference between two cells, and the distance over several features.

use fearless_simd::prelude::*;

use crate::named::named;
use crate::run::Run;
use crate::table::{Shape, Table};

named! {
    /// How differences add up to a distance.
    Metric, "metric" {
        Euclidean = "euclidean": "the root of the sum of squares",
        Manhattan = "manhattan": "the sum",
        Chebyshev = "chebyshev": "the largest",
    }
}

/// Keeps pairs that lie exactly on the radius from depending on rounding.
pub const MARGIN: f64 = 1.0 + 1e-9;

/// Inside the engine a Euclidean distance stays squared.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Norm {
    Squares,
    Sum,
    Largest,
    /// The number of differences above this.
    Above(f64),
}

impl From<Metric> for Norm {
    fn from(metric: Metric) -> Self {
        match metric {
            Metric::Euclidean => Self::Squares,
            Metric::Manhattan => Self::Sum,
            Metric::Chebyshev => Self::Largest,
        }
    }
}

impl Norm {
    /// The number of features on which two rows are not within `radius`.
    pub fn unlike(radius: f64) -> Self {
        Self::Above(radius * MARGIN)
    }

    /// `distance` after one more `difference`.
    #[inline(always)]
    pub fn add(self, distance: f64, difference: f64) -> f64 {
        match self {
            Self::Squares => distance + difference * difference,
            Self::Sum => distance + difference,
            Self::Largest => {
                if difference > distance {
                    difference
                } else {
                    distance
                }
            }
            Self::Above(bound) => distance + f64::from(difference > bound),
        }
    }

    pub fn distance_of(self, length: f64) -> f64 {
        if self == Self::Squares { length * length } else { length }
    }

    pub fn length_of(self, distance: f64) -> f64 {
        if self == Self::Squares { distance.sqrt() } else { distance }
    }
}

/// A table with a norm and a radius: one neighbourhood relation for each set of features.
#[derive(Clone, Copy)]
pub struct Space<'a> {
    pub run: &'a Run<'a>,
    pub table: &'a Table,
    pub norm: Norm,
    pub radius: f64,
}

impl Space<'_> {
    pub fn reach(&self) -> f64 {
        self.radius * MARGIN
    }

    /// The largest distance between neighbours.
    pub fn limit(&self) -> f64 {
        self.norm.distance_of(self.reach())
    }

    pub fn rule(&self) -> Rule {
        Rule { shape: self.table.shape, norm: self.norm }
    }

    /// `distance` between rows `a` and `b` after adding `features`. This is the definition.
    #[inline]
    pub fn extend(&self, distance: f64, a: u32, b: u32, features: &[usize]) -> f64 {
        self.extend_by(self.rule(), distance, a, b, features)
    }

    /// [`Self::extend`], for loops that know the rule in advance.
    #[inline(always)]
    pub fn extend_by(&self, rule: Rule, mut distance: f64, a: u32, b: u32, features: &[usize]) -> f64 {
        let table = self.table;
        let (ours, theirs) = (table.values(a), table.values(b));
        for &feature in features {
            let mut difference = (ours[feature] - theirs[feature]).abs();
            if rule.is_wide() {
                difference /= table.widths(a)[feature] + table.widths(b)[feature];
            }
            if rule.shape != Shape::Plain {
                difference = if difference > 0.0 { difference } else { 0.0 };
                difference = if difference < table.caps[feature] { difference } else { table.caps[feature] };
            }
            distance = rule.norm.add(distance, difference);
        }
        distance
    }

    /// Whether `a` and `b` are neighbours on `features` and then `last`.
    #[cold]
    pub fn are_neighbours(&self, a: u32, b: u32, features: &[usize], last: usize) -> bool {
        self.extend(self.extend(0.0, a, b, features), a, b, &[last]) <= self.limit()
    }
}

/// One step of [`Space::extend`], for vectors.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Rule {
    pub shape: Shape,
    pub norm: Norm,
}

/// The vectors that a [`Rule`] works on.
pub trait Floats<S: Simd>: SimdFloat<S> {
    fn filled(simd: S, value: f64) -> Self;
    fn plus_square(self, root: Self) -> Self;
}

impl<S: Simd> Floats<S> for fearless_simd::f32x16<S> {
    #[inline(always)]
    fn filled(simd: S, value: f64) -> Self {
        Self::splat(simd, value as f32)
    }

    #[inline(always)]
    fn plus_square(self, root: Self) -> Self {
        root.mul_add(root, self)
    }
}

impl<S: Simd> Floats<S> for fearless_simd::f64x8<S> {
    #[inline(always)]
    fn filled(simd: S, value: f64) -> Self {
        Self::splat(simd, value)
    }

    /// Not fused: `f64` decides, and must round alike on every CPU.
    #[inline(always)]
    fn plus_square(self, root: Self) -> Self {
        self + root * root
    }
}

impl Rule {
    pub const USUAL: Self = Self { shape: Shape::Plain, norm: Norm::Squares };

    #[inline(always)]
    pub fn is_wide(self) -> bool {
        matches!(self.shape, Shape::Wide)
    }

    /// `distance` after one more feature, on which the cells lie `gap` apart and have `widths` in sum.
    #[inline(always)]
    pub fn extend<S: Simd, V: Floats<S>>(self, simd: S, distance: V, gap: V, widths: V, cap: V) -> V {
        let zero = V::filled(simd, 0.0);
        let difference = match (self.shape, self.norm) {
            (Shape::Plain, Norm::Squares) => gap,
            (Shape::Plain, _) => gap.abs(),
            _ => {
                let ratio = if self.is_wide() { gap.abs() / widths } else { gap.abs() };
                ratio.simd_gt(zero).select(ratio.min(cap), zero)
            }
        };
        match self.norm {
            Norm::Squares => distance.plus_square(difference),
            Norm::Sum => distance + difference,
            Norm::Largest => distance.max(difference),
            Norm::Above(bound) => {
                difference.simd_gt(V::filled(simd, bound)).select(distance + V::filled(simd, 1.0), distance)
            }
        }
    }
}

/// Runs a kernel on the CPU's vectors. It is compiled once for any rule, and once for each of the common
/// ones, which takes the choice of shape and norm out of its loops.
macro_rules! vectorised {
    ($space:expr, |$simd:ident, $rule:ident| $kernel:expr) => {
        vectorised!($space, $space.rule(), [(Plain, Squares), (Capped, Squares)], |$simd, $rule| $kernel)
    };
    ($space:expr, $given:expr, [$(($shape:ident, $norm:ident $(($bound:ident))?)),+], |$simd:ident, $rule:ident| $kernel:expr) => {{
        use $crate::relation::difference::{Norm, Rule};
        use $crate::table::Shape;
        match $given {
            $(Rule { shape: Shape::$shape, norm: Norm::$norm $(($bound))? } => {
                fearless_simd::dispatch!($space.run.level, $simd => {
                    let $rule = Rule { shape: Shape::$shape, norm: Norm::$norm $(($bound))? };
                    $kernel
                })
            })+
            $rule => fearless_simd::dispatch!($space.run.level, $simd => $kernel),
        }
    }};
}
pub(super) use vectorised;

//! What one pass over a column shows.

use rustc_hash::FxHashSet;

use super::Dataset;
use crate::error::{Result, ensure};
use crate::run::Run;

/// Rows read at a time, which bounds memory and the wait for a cancellation.
pub const READ_BLOCK: usize = 1 << 14;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Kind {
    Numeric,
    Categorical,
    Interval,
}

#[derive(Debug, Clone, Copy)]
pub struct Profile {
    /// The column's position in the caller's table.
    pub column: usize,
    pub kind: Kind,
    /// The range of known values, or of the centres of intervals.
    pub min: f64,
    pub max: f64,
    pub missing: usize,
    pub whole: bool,
}

impl Profile {
    pub fn new(run: &Run, data: &Dataset, column: usize, kind: Kind, rows: &[u32]) -> Result<Self> {
        let mut profile =
            Self { column, kind, min: f64::INFINITY, max: f64::NEG_INFINITY, missing: 0, whole: true };
        for rows in rows.chunks(READ_BLOCK) {
            run.check()?;
            let mut values = data.read(column, rows);
            if kind == Kind::Interval {
                for ((lower, upper), row) in values.iter_mut().zip(data.read_upper(column, rows)).zip(rows) {
                    let name = || data.name(column);
                    let reversed = *lower > upper;
                    ensure!(
                        !reversed,
                        "column '{}', row {row}: the lower end {lower} is above the upper end {upper}",
                        name()
                    );
                    *lower = if lower.is_infinite() { *lower } else { lower.midpoint(upper) };
                }
            }
            profile.observe(&values);
            if profile.min == f64::NEG_INFINITY || profile.max == f64::INFINITY {
                let row = rows[values.iter().position(|value| value.is_infinite()).unwrap_or(0)];
                let name = data.name(column);
                ensure!(false, "column '{name}', row {row}: an infinite value; use NaN for a missing one");
            }
        }
        Ok(profile)
    }

    fn observe(&mut self, values: &[f64]) {
        // Four independent lanes, with comparisons that skip NaN, so that this vectorises.
        let (mut min, mut max) = ([self.min; 4], [self.max; 4]);
        let mut widen = |values: &[f64]| {
            for (lane, &value) in values.iter().enumerate() {
                min[lane] = if value < min[lane] { value } else { min[lane] };
                max[lane] = if value > max[lane] { value } else { max[lane] };
            }
        };
        let (quads, rest) = values.as_chunks::<4>();
        quads.iter().for_each(|quad| widen(quad));
        widen(rest);
        self.min = min.into_iter().fold(self.min, f64::min);
        self.max = max.into_iter().fold(self.max, f64::max);
        self.missing += values.iter().filter(|value| value.is_nan()).count();
        self.whole = self.whole && values.iter().all(|&value| is_whole(value) || value.is_nan());
    }

    pub fn is_empty(&self) -> bool {
        self.min > self.max
    }

    pub fn is_constant(&self) -> bool {
        self.min == self.max
    }
}

pub fn is_whole(value: f64) -> bool {
    value as i64 as f64 == value || value.abs() > 1e18
}

/// Among the profiled columns, those that only number the rows.
pub fn identifiers(run: &Run, data: &Dataset, profiles: &[Profile], rows: &[u32]) -> Result<Vec<usize>> {
    enum Sign {
        Certain,
        /// Distinct whole numbers in no order.
        Distinct {
            dense: bool,
        },
    }
    let known = |profile: &Profile| rows.len() - profile.missing;
    let suspects = profiles.iter().filter(|profile| match profile.kind {
        Kind::Categorical => rows.len() >= 20,
        Kind::Numeric => {
            let room = profile.max - profile.min + 1.0;
            profile.whole && known(profile) >= (rows.len() / 2).max(20) && room >= known(profile) as f64
        }
        Kind::Interval => false,
    });
    let signs = run.map(suspects, |profile| {
        let values = || {
            let blocks = rows.chunks(READ_BLOCK).take_while(|_| run.check().is_ok());
            blocks.flat_map(|rows| data.read(profile.column, rows)).filter(|value| !value.is_nan())
        };
        let mut seen = FxHashSet::default();
        let sign = if profile.kind == Kind::Categorical {
            seen.extend(values().map(f64::to_bits));
            (seen.len() > 20 && known(profile) < 5 * seen.len()).then_some(Sign::Certain)
        } else if values().is_sorted_by(|a, b| a < b) || values().is_sorted_by(|a, b| a > b) {
            Some(Sign::Certain)
        } else {
            let dense = 3.0 * known(profile) as f64 > profile.max - profile.min + 1.0;
            values().all(|value| seen.insert(value.to_bits())).then_some(Sign::Distinct { dense })
        };
        run.check()?;
        Ok(sign.map(|sign| (profile, sign)))
    })?;
    let signs: Vec<_> = signs.into_iter().flatten().collect();
    let alone = signs.iter().filter(|(profile, _)| profile.kind == Kind::Numeric).count() == 1;
    let found = signs.into_iter().filter(|(_, sign)| match sign {
        Sign::Certain => true,
        Sign::Distinct { dense } => *dense && alone,
    });
    Ok(found.map(|(profile, _)| profile.column).collect())
}

//! Which rows and columns take part, and why the others do not.

use serde::Serialize;

use super::Dataset;
use super::profile::{self, Kind, Profile, READ_BLOCK};
use crate::error::{Result, ensure};
use crate::run::{Run, reserve};

/// Why a column was set aside.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Reason {
    Constant,
    Empty,
    Identifier,
    Excluded,
}

/// The caller's wishes about columns, by position.
#[derive(Default)]
pub struct Wishes<'a> {
    pub include: &'a [usize],
    pub exclude: &'a [usize],
    pub categorical: &'a [usize],
    pub detect_identifiers: bool,
}

pub struct Survey {
    /// The rows that take part.
    pub rows: Vec<u32>,
    pub dropped_rows: Vec<usize>,
    /// The columns that take part. A *feature* is a position in this list.
    pub features: Vec<Profile>,
    pub ignored: Vec<(usize, Reason)>,
}

impl Survey {
    pub fn new(run: &Run, data: &Dataset, wishes: &Wishes) -> Result<Self> {
        let kinds = kinds(data, wishes)?;
        let (n_rows, n_columns) = data.shape();
        reserve("surveying the table", n_rows.saturating_mul(48).saturating_add(n_columns * 200))?;
        let mut reasons = vec![None; n_columns];
        for &column in wishes.exclude {
            reasons[column] = Some(Reason::Excluded);
        }
        let columns: Vec<usize> = (0..n_columns).filter(|&column| reasons[column].is_none()).collect();
        let profile_all = |rows: &[u32]| -> Result<Vec<Profile>> {
            let blocks = run.map(columns.chunks(columns_per_task(rows.len())), |columns| {
                let profiles =
                    columns.iter().map(|&column| Profile::new(run, data, column, kinds[column], rows));
                profiles.collect::<Result<Vec<_>>>()
            })?;
            Ok(blocks.concat())
        };

        let mut rows: Vec<u32> = (0..n_rows as u32).collect();
        let mut features = profile_all(&rows)?;
        let dropped_rows = blank_rows(run, data, &features, &rows)?;
        if !dropped_rows.is_empty() {
            rows.retain(|&row| dropped_rows.binary_search(&(row as usize)).is_err());
            ensure!(!rows.is_empty(), "every row of X is missing over half of its features");
            features = profile_all(&rows)?;
        }
        for profile in features.iter().filter(|profile| profile.is_empty() || profile.is_constant()) {
            reasons[profile.column] = Some(if profile.is_empty() { Reason::Empty } else { Reason::Constant });
        }
        if wishes.detect_identifiers {
            for column in profile::identifiers(run, data, &features, &rows)? {
                if !wishes.include.contains(&column) {
                    reasons[column] = Some(Reason::Identifier);
                }
            }
        }
        features.retain(|profile| reasons[profile.column].is_none());
        let ignored = reasons.into_iter().enumerate().filter_map(|(column, reason)| Some((column, reason?)));
        Ok(Self { rows, dropped_rows, features, ignored: ignored.collect() })
    }

    /// Keeps every row and column, for callers that compare rows rather than choose features.
    pub fn of_everything(run: &Run, data: &Dataset) -> Result<Self> {
        let rows: Vec<u32> = (0..data.shape().0 as u32).collect();
        let kinds = kinds(data, &Wishes::default())?.into_iter().enumerate();
        let mut features = run.map(kinds, |(column, kind)| Profile::new(run, data, column, kind, &rows))?;
        features.retain(|profile| !profile.is_empty() && !profile.is_constant());
        Ok(Self { rows, dropped_rows: Vec::new(), features, ignored: Vec::new() })
    }

    pub fn require_features(&self) -> Result<()> {
        let count = |reason| self.ignored.iter().filter(|(_, found)| *found == reason).count();
        ensure!(
            !self.features.is_empty(),
            "X has no usable feature: {} constant, {} empty, {} excluded and {} taken for identifiers \
             (detect_identifiers=False keeps those)",
            count(Reason::Constant),
            count(Reason::Empty),
            count(Reason::Excluded),
            count(Reason::Identifier)
        );
        Ok(())
    }

    /// The features that stand for those of `columns` that take part.
    pub fn features_of(&self, columns: &[usize]) -> Vec<usize> {
        let find = |column| self.features.binary_search_by_key(column, |profile| profile.column).ok();
        columns.iter().filter_map(find).collect()
    }

    pub fn columns_of(&self, features: &[usize]) -> Vec<usize> {
        features.iter().map(|&feature| self.features[feature].column).collect()
    }
}

/// Short columns are handed out in groups, so that a task outweighs its scheduling.
pub fn columns_per_task(rows: usize) -> usize {
    (4096 / rows.max(1)).max(1)
}

fn kinds(data: &Dataset, wishes: &Wishes) -> Result<Vec<Kind>> {
    data.check_shapes()?;
    let n_columns = data.shape().1;
    for (option, columns) in [
        ("include", wishes.include),
        ("exclude", wishes.exclude),
        ("categorical", wishes.categorical),
        ("categorical", &data.categorical),
        ("intervals", &data.intervals),
    ] {
        for column in columns {
            ensure!(*column < n_columns, "{option} names column {column}, but X has {n_columns} columns");
        }
    }
    for &column in wishes.include {
        ensure!(
            !wishes.exclude.contains(&column),
            "column '{}' is both included and excluded",
            data.name(column)
        );
    }
    let mut kinds = vec![Kind::Numeric; n_columns];
    data.intervals.iter().for_each(|&column| kinds[column] = Kind::Interval);
    for &column in data.categorical.iter().chain(wishes.categorical) {
        ensure!(
            kinds[column] != Kind::Interval,
            "column '{}' holds intervals, not categories",
            data.name(column)
        );
        kinds[column] = Kind::Categorical;
    }
    Ok(kinds)
}

/// Rows that miss over half of the columns that hold anything.
fn blank_rows(run: &Run, data: &Dataset, profiles: &[Profile], rows: &[u32]) -> Result<Vec<usize>> {
    let filled = profiles.iter().filter(|profile| !profile.is_empty());
    let half = filled.clone().count() / 2;
    let with_gaps: Vec<&Profile> = filled.filter(|profile| profile.missing > 0).collect();
    if with_gaps.len() <= half {
        return Ok(Vec::new());
    }
    let blocks = run.map(rows.chunks(READ_BLOCK), |rows| {
        let mut gaps = vec![0; rows.len()];
        for profile in &with_gaps {
            run.check()?;
            let values = super::column::read_centres(data, profile, rows);
            gaps.iter_mut().zip(values).for_each(|(count, value)| *count += usize::from(value.is_nan()));
        }
        let blank = rows.iter().zip(gaps).filter(|(_, count)| *count > half);
        Ok(blank.map(|(&row, _)| row as usize).collect::<Vec<_>>())
    })?;
    Ok(blocks.concat())
}

//! From the caller's arrays to validated, scaled columns and a target.

mod cluster;
pub(crate) mod column;
mod dataset;
mod profile;
mod sort;
mod survey;
mod target;

pub(crate) use cluster::{cluster_columns, fold_lanes};
pub use column::Scale;
pub(crate) use column::{Column, Numbers, Traits};
pub use dataset::{Dataset, Matrix};
pub(crate) use profile::Kind;
pub(crate) use sort::{Cell, sorted};
pub use survey::Reason;
pub(crate) use survey::{Survey, Wishes, columns_per_task};
pub use target::Task;
pub(crate) use target::{Classes, Output, Target};

use crate::error::Result;
use crate::run::{Run, reserve};

/// Cells after the last row, so that a vector can be loaded from anywhere in a row.
const OVERHANG: usize = 8;
/// Cells scaled at a time while the table is laid out.
const BLOCK_CELLS: usize = 1 << 20;
/// Indexes, pair lists and counts, on top of the cells.
const WORK_BYTES_PER_ROW: usize = 160;

/// The least general difference that serves all of a table's columns.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Shape {
    Plain,
    Capped,
    Wide,
}

/// Scaled cells, row by row. After the features comes one *blank* feature on which no rows differ:
/// scoring it as a candidate scores the subset itself.
pub(crate) struct Table {
    values: Vec<f64>,
    /// Half-widths, laid out as `values`; empty unless the shape is wide.
    widths: Vec<f64>,
    /// Each feature's cap, padded like a row.
    pub caps: Vec<f64>,
    pub traits: Vec<Traits>,
    pub shape: Shape,
    pub classes: Classes,
}

impl Table {
    pub fn new(
        run: &Run,
        data: &Dataset,
        survey: &Survey,
        classes: Classes,
        numbers: Numbers,
    ) -> Result<Self> {
        let (rows, stride) = (survey.rows.len(), survey.features.len() + 1);
        let wide = survey.features.iter().any(|profile| profile.kind == Kind::Interval);
        let bytes_per_row = stride * if wide { 32 } else { 16 } + WORK_BYTES_PER_ROW;
        reserve("the scaled table", rows.saturating_mul(bytes_per_row))?;
        let mut values = vec![0.0; rows * stride + OVERHANG];
        // Two halves make a divisor of one for the columns that have no widths.
        let mut widths = vec![0.5; if wide { values.len() } else { 0 }];
        let mut traits = Vec::with_capacity(stride);
        for profiles in survey.features.chunks((BLOCK_CELLS / rows).max(4)) {
            let columns = run.map(profiles.chunks(columns_per_task(rows)), |profiles| {
                Ok(profiles.iter().map(|profile| Column::new(data, profile, &survey.rows, numbers)).collect())
            })?;
            let columns: Vec<Column> = columns.into_iter().flat_map(|block: Vec<_>| block).collect();
            lay_out(run, &mut values, stride, traits.len(), columns.iter().map(|column| &column.values[..]))?;
            lay_out(run, &mut widths, stride, traits.len(), columns.iter().map(|column| &column.widths[..]))?;
            traits.extend(columns.iter().map(|column| column.traits));
        }
        traits.push(Traits::ZERO);
        let caps = traits.iter().map(|traits| traits.cap).chain([0.0; OVERHANG]).collect();
        let shape = match traits.iter().all(|traits| traits.plain) {
            true => Shape::Plain,
            false if wide => Shape::Wide,
            false => Shape::Capped,
        };
        Ok(Self { values, widths, caps, traits, shape, classes })
    }

    pub fn n_rows(&self) -> usize {
        self.classes.of_row.len()
    }

    pub fn all_rows(&self) -> Vec<u32> {
        (0..self.n_rows() as u32).collect()
    }

    pub fn n_features(&self) -> usize {
        self.traits.len() - 1
    }

    pub fn blank(&self) -> usize {
        self.n_features()
    }

    #[inline(always)]
    pub fn class(&self, row: u32) -> u32 {
        self.classes.of_row[row as usize]
    }

    /// A row's values, followed by at least a vector's worth of other cells.
    #[inline(always)]
    pub fn values(&self, row: u32) -> &[f64] {
        &self.values[row as usize * self.traits.len()..]
    }

    /// A row's half-widths, like [`Self::values`]. Only a wide table has them.
    #[inline(always)]
    pub fn widths(&self, row: u32) -> &[f64] {
        &self.widths[row as usize * self.traits.len()..]
    }

    /// One feature in the given rows.
    pub fn column(&self, feature: usize, rows: &[u32]) -> Column {
        let traits = self.traits[feature];
        let read = |cells: &[f64]| {
            rows.iter().map(|&row| cells[row as usize * self.traits.len() + feature]).collect()
        };
        Column {
            values: read(&self.values),
            widths: if traits.wide { read(&self.widths) } else { Vec::new() },
            traits,
        }
    }
}

/// Writes `columns` into the rows of `cells`, from feature `first` on. Empty columns are skipped.
fn lay_out<'a>(
    run: &Run,
    cells: &mut [f64],
    stride: usize,
    first: usize,
    columns: impl Iterator<Item = &'a [f64]> + Clone + Sync,
) -> Result<()> {
    let rows_per_task = (8192 / stride).max(8);
    run.map(cells.chunks_mut(rows_per_task * stride).enumerate(), |(task, cells)| {
        for (feature, column) in (first..).zip(columns.clone()) {
            let values = column.get(task * rows_per_task..).unwrap_or_default();
            cells.chunks_exact_mut(stride).zip(values).for_each(|(row, &value)| row[feature] = value);
        }
        Ok(())
    })?;
    Ok(())
}

//! The caller's data, borrowed as it lies in memory.

use ndarray::{ArrayView1, ArrayView2, Axis};

use crate::error::{Result, ensure};

/// A matrix of rows by columns, in any memory order. NaN is a missing value.
#[derive(Debug, Clone, Copy)]
pub enum Matrix<'a> {
    F64(ArrayView2<'a, f64>),
    F32(ArrayView2<'a, f32>),
}

impl<'a> From<ArrayView2<'a, f64>> for Matrix<'a> {
    fn from(view: ArrayView2<'a, f64>) -> Self {
        Self::F64(view)
    }
}

impl<'a> From<ArrayView2<'a, f32>> for Matrix<'a> {
    fn from(view: ArrayView2<'a, f32>) -> Self {
        Self::F32(view)
    }
}

/// A table and what is to be predicted from it.
#[derive(Debug, Clone)]
pub struct Dataset<'a> {
    /// Numbers, category codes, and the lower ends of intervals.
    pub values: Matrix<'a>,
    /// The upper ends of intervals, in the shape of `values`.
    pub upper: Option<ArrayView2<'a, f64>>,
    /// Which columns are intervals.
    pub intervals: Vec<usize>,
    /// Which columns hold category codes.
    pub categorical: Vec<usize>,
    /// Column names for error messages; empty gives `x0`, `x1` and so on.
    pub names: Vec<String>,
    /// One column per target. Only `neighborhoods` and the measures that need no labels can do without.
    pub target: Option<ArrayView2<'a, f64>>,
    /// Which target columns are codes for text, and so cannot be real values.
    pub coded_targets: Vec<usize>,
}

impl<'a> Dataset<'a> {
    /// Numeric columns and one target.
    pub fn new(values: impl Into<Matrix<'a>>, target: ArrayView1<'a, f64>) -> Self {
        Self { target: Some(target.insert_axis(Axis(1))), ..Self::unlabelled(values) }
    }

    pub fn unlabelled(values: impl Into<Matrix<'a>>) -> Self {
        Self {
            values: values.into(),
            upper: None,
            intervals: Vec::new(),
            categorical: Vec::new(),
            names: Vec::new(),
            target: None,
            coded_targets: Vec::new(),
        }
    }

    /// Rows and columns.
    pub fn shape(&self) -> (usize, usize) {
        match self.values {
            Matrix::F64(view) => view.dim(),
            Matrix::F32(view) => view.dim(),
        }
    }

    pub(crate) fn cells(&self) -> usize {
        self.shape().0.saturating_mul(self.shape().1)
    }

    pub(crate) fn name(&self, column: usize) -> String {
        self.names.get(column).cloned().unwrap_or_else(|| format!("x{column}"))
    }

    pub(crate) fn check_shapes(&self) -> Result<()> {
        let (rows, columns) = self.shape();
        ensure!(rows > 0 && columns > 0, "X is empty: it has {rows} rows and {columns} columns");
        ensure!(rows < 1 << 31, "X has {rows} rows; the limit is 2^31 - 1");
        if let Some(target) = self.target {
            ensure!(target.nrows() == rows, "X has {rows} rows but y has {}", target.nrows());
            ensure!(target.ncols() > 0, "y has no columns");
        }
        ensure!(
            self.intervals.is_empty() || self.upper.is_some_and(|upper| upper.dim() == (rows, columns)),
            "interval columns need upper ends in the shape of X"
        );
        Ok(())
    }

    /// One column's values (or lower ends) in the given rows.
    pub(crate) fn read(&self, column: usize, rows: &[u32]) -> Vec<f64> {
        match self.values {
            Matrix::F64(view) => gather(view.column(column), rows),
            Matrix::F32(view) => gather(view.column(column), rows),
        }
    }

    /// An interval column's upper ends in the given rows.
    pub(crate) fn read_upper(&self, column: usize, rows: &[u32]) -> Vec<f64> {
        gather(self.upper.expect("checked with the shapes").column(column), rows)
    }
}

fn gather<T: Copy + Into<f64>>(column: ArrayView1<T>, rows: &[u32]) -> Vec<f64> {
    // Adding zero turns -0.0 into 0.0, so that equal values have equal bits.
    rows.iter().map(|&row| column[row as usize].into() + 0.0).collect()
}

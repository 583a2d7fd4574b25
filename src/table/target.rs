//! What `y` is taken for, and its classes.

use ndarray::ArrayView1;
use rustc_hash::FxHashMap;

use super::Dataset;
use super::profile::is_whole;
use crate::error::{Result, ensure};
use crate::named::named;

named! {
    /// The kind of target.
    Task, "task" {
        Classification = "classification": "one class per row",
        Regression = "regression": "one or more real values per row",
        Multilabel = "multilabel": "several labels per row",
    }
}

/// One class per row, numbered in the order of the sorted labels.
#[derive(Debug, Clone)]
pub struct Classes {
    pub of_row: Vec<u32>,
    pub labels: Vec<f64>,
    pub sizes: Vec<u32>,
}

impl Classes {
    fn new(values: impl Iterator<Item = f64>) -> Self {
        let (mut codes, mut seen) = (FxHashMap::default(), Vec::new());
        let mut of_row: Vec<u32> = values
            .map(|value| {
                *codes.entry((value + 0.0).to_bits()).or_insert_with(|| {
                    seen.push((value, seen.len() as u32));
                    seen.len() as u32 - 1
                })
            })
            .collect();
        seen.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let (mut ranks, mut sizes) = (vec![0; seen.len()], vec![0; seen.len()]);
        seen.iter().zip(0..).for_each(|(&(_, code), rank)| ranks[code as usize] = rank);
        for class in &mut of_row {
            *class = ranks[*class as usize];
            sizes[*class as usize] += 1;
        }
        Self { of_row, labels: seen.into_iter().map(|(label, _)| label).collect(), sizes }
    }

    /// For work that needs no labels.
    pub fn single(rows: usize) -> Self {
        Self { of_row: vec![0; rows], labels: vec![0.0], sizes: vec![rows as u32] }
    }

    pub fn count(&self) -> usize {
        self.sizes.len()
    }

    fn look_like_measurements(&self) -> bool {
        self.count() > 20 && 2 * self.sizes.iter().filter(|&&size| size < 3).count() > self.count()
    }
}

/// One column of `y`.
pub enum Output {
    Classes(Classes),
    Real(Vec<f64>),
}

pub struct Target {
    pub task: Task,
    pub outputs: Vec<Output>,
}

impl Target {
    /// Reads `y` in the given rows. `task` overrides the guess.
    pub fn new(data: &Dataset, rows: &[u32], task: Option<Task>) -> Result<Self> {
        ensure!(data.target.is_some(), "y is missing; only measure='granularity' needs no labels");
        let target = data.target.expect("just checked");
        let width = target.ncols();
        ensure!(
            width == 1 || task != Some(Task::Classification),
            "task='classification' needs one column in y, not {width}; use task='multilabel'"
        );
        let columns = target.columns().into_iter().enumerate();
        let outputs = columns.map(|(at, column)| read(column, rows, task, data.coded_targets.contains(&at)));
        let outputs = outputs.collect::<Result<Vec<_>>>()?;
        let varies = |output: &Output| match output {
            Output::Classes(classes) => classes.count() > 1,
            Output::Real(values) => values.iter().any(|&value| value != values[0]),
        };
        ensure!(
            outputs.iter().any(varies),
            "y has only one class or value in its {} usable rows; at least two are needed",
            rows.len()
        );
        let guess = match outputs.iter().any(|output| matches!(output, Output::Real(_))) {
            true => Task::Regression,
            false if width == 1 => Task::Classification,
            false => Task::Multilabel,
        };
        Ok(Self { task: task.unwrap_or(guess), outputs })
    }

    /// The classes, for a `user` that takes nothing else.
    pub fn into_classes(mut self, user: &str) -> Result<Classes> {
        let width = self.outputs.len();
        ensure!(
            width == 1,
            "{user} needs one column of classes, but y has {width} columns; use method='knn'"
        );
        match self.outputs.remove(0) {
            Output::Classes(classes) => Ok(classes),
            Output::Real(values) => {
                let row = values.iter().position(|&value| !is_whole(value)).unwrap_or(0);
                Err(crate::Error::Invalid(format!(
                    "{user} needs classes, but y holds real values (such as {} in row {row}); \
                     use method='knn', or task='classification' if they are class labels",
                    values[row]
                )))
            }
        }
    }
}

fn read(column: ArrayView1<f64>, rows: &[u32], task: Option<Task>, coded: bool) -> Result<Output> {
    let values = || rows.iter().map(|&row| column[row as usize]);
    if let Some((value, row)) = values().zip(rows).find(|(value, _)| !value.is_finite()) {
        let fault = if value.is_nan() { "missing" } else { "infinite" };
        ensure!(false, "y is {fault} in row {row}; drop such rows or give them a label");
    }
    ensure!(!coded || task != Some(Task::Regression), "task='regression' needs numbers, but y holds text");
    let guessing = task.is_none() && !coded;
    if task != Some(Task::Regression) && (!guessing || values().all(is_whole)) {
        let classes = Classes::new(values());
        if !(guessing && classes.look_like_measurements()) {
            return Ok(Output::Classes(classes));
        }
    }
    Ok(Output::Real(values().collect()))
}

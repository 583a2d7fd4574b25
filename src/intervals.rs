//! Interval tables: making them from numbers, and the two classifiers of the FRIC paper.

use ndarray::Array2;

use crate::error::{Result, ensure};
use crate::relation::{Norm, Space, distances_between};
use crate::run::{Control, Run, reserve};
use crate::table::column::{mean_and_deviation, normalise};
use crate::table::{Classes, Dataset, Kind, Numbers, Scale, Survey, Table};
use crate::tie;

/// The half-width that each numeric column's values get as intervals: two standard deviations.
/// Other columns get 0.
pub fn half_widths(data: &Dataset, control: Control) -> Result<Vec<f64>> {
    Run::execute(control, None, data.cells(), |run| {
        let survey = Survey::of_everything(run, data)?;
        let mut widths = vec![0.0; data.shape().1];
        for profile in survey.features.iter().filter(|profile| profile.kind == Kind::Numeric) {
            run.check()?;
            let mut values = data.read(profile.column, &survey.rows);
            normalise(&mut values, profile.min, profile.max);
            widths[profile.column] = 2.0 * mean_and_deviation(&values).1 * (profile.max - profile.min);
        }
        Ok(widths)
    })
}

/// How known rows decide the class of a new one, by the Euclidean norm of their differences.
#[derive(Debug, Clone, Copy)]
pub enum Classifier {
    /// A vote among this many nearest rows. Equal distances go to the earlier row, and equal votes
    /// to the class of the nearer.
    Nearest(usize),
    /// The highest mean Gaussian kernel of this width.
    Kernel(f64),
}

/// For each row of `data` after those that `labels` covers: a score for each class, summing to one.
/// `labels` number the classes from 0.
pub fn classify(
    data: &Dataset,
    labels: &[u32],
    classifier: Classifier,
    control: Control,
) -> Result<Array2<f64>> {
    let (known, rows) = (labels.len(), data.shape().0);
    ensure!((1..=rows).contains(&known), "there are {known} labels for {rows} rows");
    match classifier {
        Classifier::Nearest(count) => {
            ensure!(count > 0, "n_neighbors must be at least 1");
        }
        Classifier::Kernel(sigma) => {
            ensure!((1e-100..1e100).contains(&sigma), "sigma must be positive and finite, not {sigma}");
        }
    }
    let classes = labels.iter().max().map_or(0, |&last| last as usize + 1);
    reserve("the class scores", (rows - known + 1).saturating_mul(classes * 16))?;
    let mut sizes = vec![0.0; classes];
    labels.iter().for_each(|&class| sizes[class as usize] += 1.0);
    let scores = Run::execute(control, None, data.cells(), |run| {
        let survey = Survey::of_everything(run, data)?;
        let table = Table::new(run, data, &survey, Classes::single(rows), Numbers::Scaled(Scale::None))?;
        distances_between(
            Space { run, table: &table, norm: Norm::Squares, radius: 0.0 },
            known,
            |distances| {
                let mut scores = match classifier {
                    Classifier::Nearest(count) => votes(distances, labels, classes, count.min(known)),
                    Classifier::Kernel(sigma) => kernels(distances, labels, &sizes, sigma),
                };
                let total: f64 = scores.iter().sum();
                scores.iter_mut().for_each(|score| *score /= total);
                scores
            },
        )
    })?;
    Ok(Array2::from_shape_vec((rows - known, classes), scores.concat()).expect("one score for each class"))
}

fn votes(distances: &[f64], labels: &[u32], classes: usize, count: usize) -> Vec<f64> {
    let mut rows: Vec<usize> = (0..distances.len()).collect();
    let farthest =
        distances[*rows.select_nth_unstable_by(count - 1, |&a, &b| distances[a].total_cmp(&distances[b])).1];
    rows.retain(|&row| tie::at_most(distances[row], farthest));
    tie::sort(&mut rows, |row| distances[row], <[usize]>::sort_unstable);
    let mut votes = vec![0.0; classes];
    for (rank, &row) in rows[..count].iter().enumerate() {
        let vote = &mut votes[labels[row] as usize];
        // A class's nearest row adds a sliver that only decides between equal votes.
        *vote += 1.0 + if *vote == 0.0 { 1e-9 * (count - rank) as f64 / count as f64 } else { 0.0 };
    }
    votes
}

fn kernels(distances: &[f64], labels: &[u32], sizes: &[f64], sigma: f64) -> Vec<f64> {
    // Relative to the nearest row, so that they cannot all underflow.
    let nearest = distances.iter().copied().fold(f64::INFINITY, f64::min);
    let mut means = vec![0.0; sizes.len()];
    for (distance, &class) in distances.iter().zip(labels) {
        let kernel = ((nearest * nearest - distance * distance) / (2.0 * sigma * sigma)).exp();
        means[class as usize] += kernel / sizes[class as usize];
    }
    means
}

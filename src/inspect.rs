//! Questions about given features, with no search.

use crate::Options;
use crate::error::{Result, ensure};
use crate::measure::Measure;
use crate::methods::{MEASURE, Method, RELATION};
use crate::relation::{nearest_by_class, neighbours_of_rows};
use crate::run::{Control, Run, reserve};
use crate::search::{self, Problem, Trail, Workspace};
use crate::settings::Settings;
use crate::table::{Dataset, Reason, Survey};

static SCORE: Method = Method::call("score", &[RELATION, MEASURE]);
static FEATURE_SCORES: Method = Method::call("feature_scores", &[RELATION, MEASURE]).on(Measure::Entropy);
static CORE: Method = Method::call("core", &[RELATION, MEASURE, &["threshold"]]);
static APPROXIMATIONS: Method = Method::call("approximations", &[RELATION, &["measure", "precision"]]);
static NEIGHBORHOODS: Method = Method::call("neighborhoods", &[RELATION]).on(Measure::Granularity);

/// An answer, with what was set aside to reach it.
#[derive(Debug, Clone, serde::Serialize)]
pub struct Answer<T> {
    pub value: T,
    pub ignored: Vec<(usize, Reason)>,
    pub dropped_rows: Vec<usize>,
}

/// Prepares the table for `question`, which also gets the features that stand for `columns`, or all.
fn ask<T: Send>(
    call: &'static Method,
    data: &Dataset,
    columns: Option<&[usize]>,
    options: &Options,
    control: Control,
    question: impl FnOnce(&Workspace, &Survey, &[usize]) -> Result<T> + Send,
) -> Result<Answer<T>> {
    ensure!(options.include.is_none(), "{} does not use include; leave it out", call.name);
    for column in columns.unwrap_or_default() {
        ensure!(
            *column < data.shape().1,
            "features names column {column}, but X has {} columns",
            data.shape().1
        );
    }
    // Columns asked for by name are never taken for identifiers.
    let settings = Settings::new(call, &Options { include: columns.map(<[_]>::to_vec), ..options.clone() })?;
    Run::execute(control, options.n_jobs, data.cells(), |run| {
        let survey = settings.survey(run, data)?;
        survey.require_features()?;
        let mut features = columns
            .map_or_else(|| (0..survey.features.len()).collect(), |columns| survey.features_of(columns));
        features.sort_unstable();
        features.dedup();
        let work = Workspace::new(run, &settings, data, &survey, Vec::new())?;
        run.set_timeout(0.0, options.timeout);
        let value = question(&work, &survey, &features)?;
        Ok(Answer { value, ignored: survey.ignored, dropped_rows: survey.dropped_rows })
    })
}

/// The measure's value on `columns`, or on all.
pub fn score(
    data: &Dataset,
    columns: Option<&[usize]>,
    options: &Options,
    control: Control,
) -> Result<Answer<f64>> {
    ask(&SCORE, data, columns, options, control, |work, _, features| {
        let loss = Problem::for_scoring(work, &Trail::new(work.run, 0.0))?.loss(features)?;
        Ok(work.settings.measure.value_of(loss))
    })
}

/// How far each column on its own lowers the loss; 0 for those set aside.
pub fn feature_scores(data: &Dataset, options: &Options, control: Control) -> Result<Answer<Vec<f64>>> {
    ask(&FEATURE_SCORES, data, None, options, control, |work, survey, _| {
        let trail = Trail::new(work.run, 0.0);
        let problem = Problem::for_scoring(work, &trail)?;
        let (empty, scores) = (problem.empty_loss(work.scope), problem.start()?.score_candidates()?);
        let mut gains = vec![0.0; data.shape().1];
        for (feature, profile) in survey.features.iter().enumerate() {
            gains[profile.column] = empty - scores.loss(feature);
        }
        Ok(gains)
    })
}

/// The columns without which all the others fail the constraint.
pub fn core(data: &Dataset, options: &Options, control: Control) -> Result<Answer<Vec<usize>>> {
    ask(&CORE, data, None, options, control, |work, survey, _| {
        let (singles, trail) = (work.singles(&[work.settings.radius])?, Trail::new(work.run, 0.0));
        let features = search::core(&Problem::new(work, work.settings.radius, &singles[0], &trail)?)?;
        Ok(survey.columns_of(&features))
    })
}

/// Each row's membership of each class's lower and upper approximation.
#[derive(Debug, Clone)]
pub struct Approximations {
    /// The labels, sorted.
    pub classes: Vec<f64>,
    /// Rows by classes. Rows that were left out belong to none.
    pub lower: ndarray::Array2<f64>,
    pub upper: ndarray::Array2<f64>,
    /// Whether memberships are degrees, as under `fuzzy` and `fric`, rather than 0 or 1.
    pub graded: bool,
}

pub fn approximations(
    data: &Dataset,
    columns: Option<&[usize]>,
    options: &Options,
    control: Control,
) -> Result<Answer<Approximations>> {
    let measure = options.measure.unwrap_or(Measure::Quality);
    let graded = matches!(measure, Measure::Fuzzy | Measure::Fric);
    ensure!(
        graded || measure == Measure::Quality,
        "approximations exist for quality, fuzzy and fric, not '{}'",
        measure.name()
    );
    ask(&APPROXIMATIONS, data, columns, options, control, |work, survey, features| {
        let (space, classes) = (work.space(work.settings.radius), &work.table.classes);
        let shape = (data.shape().0, classes.count());
        reserve("the approximations", shape.0.saturating_mul(shape.1 * 32))?;
        let (mut lower, mut upper) = (ndarray::Array2::zeros(shape), ndarray::Array2::zeros(shape));
        // By row and class: how near the class is, or its share of the neighbourhood.
        let amounts = match graded {
            true => nearest_by_class(space, features)?,
            false => {
                neighbours_of_rows(space, features, |neighbours| neighbours.class_shares(classes.count()))?
            }
        };
        let farthest = if measure == Measure::Fric { features.len().max(1) as f64 } else { 1.0 };
        let precision = work.settings.precision - 1e-12;
        for ((&row, amounts), &own) in survey.rows.iter().zip(amounts).zip(&classes.of_row) {
            let others = amounts.iter().enumerate().filter(|&(class, _)| class != own as usize);
            let nearest_other = others.fold(farthest, |nearest, (_, &distance)| nearest.min(distance));
            for (class, &amount) in amounts.iter().enumerate() {
                let at = (row as usize, class);
                (lower[at], upper[at]) = match graded {
                    true => {
                        (f64::from(class == own as usize) * nearest_other / farthest, 1.0 - amount / farthest)
                    }
                    false => {
                        (f64::from(class == own as usize && amount >= precision), f64::from(amount > 0.0))
                    }
                };
            }
        }
        Ok(Approximations { classes: classes.labels.clone(), lower, upper, graded })
    })
}

/// The relation in compressed sparse rows. Rows that were left out have no neighbours.
#[derive(Debug, Clone)]
pub struct Neighborhoods {
    pub indptr: Vec<usize>,
    pub indices: Vec<u32>,
}

pub fn neighborhoods(
    data: &Dataset,
    columns: Option<&[usize]>,
    options: &Options,
    control: Control,
) -> Result<Answer<Neighborhoods>> {
    let data = &Dataset { target: None, ..data.clone() };
    ask(&NEIGHBORHOODS, data, columns, options, control, |work, survey, features| {
        let (space, rows) = (work.space(work.settings.radius), survey.rows.len() as f64);
        let granularity = Problem::for_scoring(work, &Trail::new(work.run, 0.0))?.loss(features)?;
        reserve("listing every pair of neighbours", (granularity * rows * rows * 8.0) as usize)?;
        let lists = neighbours_of_rows(space, features, |neighbours| {
            let mut rows = Vec::with_capacity(neighbours.count());
            rows.extend(neighbours.rows().map(|row| survey.rows[row as usize]));
            rows.sort_unstable();
            rows
        })?;
        let mut indptr = vec![0; data.shape().0 + 1];
        survey.rows.iter().zip(&lists).for_each(|(&row, list)| indptr[row as usize + 1] = list.len());
        (1..indptr.len()).for_each(|row| indptr[row] += indptr[row - 1]);
        Ok(Neighborhoods { indptr, indices: lists.concat() })
    })
}

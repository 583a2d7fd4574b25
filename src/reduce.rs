//! Running a method, and its result.

use serde::Serialize;

use crate::error::{Error, Result, ensure};
use crate::methods::{Method, Search};
use crate::run::{Control, Run, Timing};
use crate::search::irffr::{self, Fit};
use crate::search::{Found, Problem, Step, Stopped, Trail, Workspace};
use crate::settings::Settings;
use crate::table::{Dataset, Reason, Survey, Target, Task};
use crate::{Options, adaptive};

/// The features that a method chose, and how it got there.
#[derive(Debug, Clone, Serialize)]
pub struct Reduct {
    /// Column positions, in the order chosen.
    pub features: Vec<usize>,
    pub method: &'static str,
    /// What `value` and the steps' values measure; none for `irffr`.
    pub measure: Option<&'static str>,
    /// The measure on the result and on all features, where they are known.
    pub value: Option<f64>,
    pub full_value: Option<f64>,
    pub steps: Vec<Step>,
    pub stopped: Stopped,
    /// Columns that took no part.
    pub ignored: Vec<(usize, Reason)>,
    pub dropped_rows: Vec<usize>,
    pub task: Task,
    /// For `knn`, whether the features predict the target better than chance would.
    pub predictive: Option<bool>,
    /// For `irffr`, its fit and groups.
    pub fit: Option<Fit>,
    /// The options given, and the defaults of the others that the method uses.
    pub options: Options,
    pub timing: Timing,
}

/// Selects features with the named method.
pub fn reduce(data: &Dataset, method: &str, options: &Options, control: Control) -> Result<Reduct> {
    let settings = Settings::new(Method::named(method)?, options)?;
    reduce_at(data, &settings, &[settings.radius], control)?.remove(0)
}

/// [`reduce`] at each radius, sharing the preparation and the sorting. `None` stands for a radius at
/// which all features are no better than none. A timeout applies to each radius.
pub fn sweep(
    data: &Dataset,
    radii: &[f64],
    method: &str,
    options: &Options,
    control: Control,
) -> Result<Vec<Option<Reduct>>> {
    ensure!(options.radius.is_none(), "sweep takes radii, not radius");
    ensure!(!radii.is_empty(), "radii is empty");
    let method = Method::named(method)?;
    let each = radii
        .iter()
        .map(|&radius| Settings::new(method, &Options { radius: Some(radius), ..options.clone() }));
    let reducts = reduce_at(data, &each.collect::<Result<Vec<_>>>()?[0], radii, control)?;
    let reducts = reducts.into_iter().zip(radii).map(|(reduct, &radius)| match reduct {
        Ok(reduct) => {
            Ok(Some(Reduct { options: Options { radius: Some(radius), ..reduct.options }, ..reduct }))
        }
        Err(Error::NoBetterThanNone { .. }) => Ok(None),
        Err(error) => Err(error),
    });
    reducts.collect()
}

fn reduce_at(
    data: &Dataset,
    settings: &Settings,
    radii: &[f64],
    control: Control,
) -> Result<Vec<Result<Reduct>>> {
    Run::execute(control, settings.options.n_jobs, data.cells(), |run| {
        let call = Call::new(run, settings, data)?;
        match settings.method.search {
            Search::Rough(search) => call.rough(search, radii),
            Search::Irffr => call.irffr(radii),
            Search::Knn => Ok(vec![call.knn()]),
        }
    })
}

struct Call<'a, 'data> {
    run: &'a Run<'a>,
    settings: &'a Settings,
    data: &'a Dataset<'data>,
    survey: Survey,
    included: Vec<usize>,
}

impl<'a, 'data> Call<'a, 'data> {
    fn new(run: &'a Run<'a>, settings: &'a Settings, data: &'a Dataset<'data>) -> Result<Self> {
        let survey = settings.survey(run, data)?;
        survey.require_features()?;
        let mut included = Vec::new();
        for &column in settings.options.include.iter().flatten() {
            let feature = survey.features_of(&[column]).pop();
            ensure!(
                feature.is_some(),
                "include names column '{}', on which no two rows differ",
                data.name(column)
            );
            included.extend(feature.filter(|feature| !included.contains(feature)));
        }
        let (limit, usable) = (settings.size_limit(), survey.features.len());
        ensure!(
            included.len() <= limit,
            "include names {} columns, more than the {limit} to select",
            included.len()
        );
        ensure!(
            settings.options.n_features_to_select.is_none_or(|wanted| wanted <= usable),
            "n_features_to_select is {limit}, but X has only {usable} usable features"
        );
        Ok(Self { run, settings, data, survey, included })
    }

    fn rough(&self, search: fn(&Problem) -> Result<Found>, radii: &[f64]) -> Result<Vec<Result<Reduct>>> {
        let measure = self.settings.measure;
        let work = Workspace::new(self.run, self.settings, self.data, &self.survey, self.included.clone())?;
        let singles = self.within_timeout(0.0, || work.singles(radii))?;
        let reduce_one = |(at, &radius): (usize, &f64)| {
            let trail = Trail::new(self.run, if at == 0 { 0.0 } else { self.run.seconds() });
            let (mut loss, mut full_loss) = (None, None);
            let finished = self.within_timeout(trail.started, || {
                let problem =
                    Problem::new(&work, radius, &singles.as_ref().ok_or(Error::TimedOut)?[at], &trail)?;
                let found = search(&problem);
                (loss, full_loss) = match &found {
                    Ok(found) => (Some(found.loss), Some(found.full_loss)),
                    Err(_) => (
                        problem.recall(&trail.features.borrow(), work.scope),
                        problem.known_full_loss(work.scope),
                    ),
                };
                found
            })?;
            let [value, full_value] = [loss, full_loss].map(|loss| loss.map(|loss| measure.value_of(loss)));
            Ok(Reduct {
                measure: Some(measure.name()),
                value,
                full_value,
                ..self.reduct(trail, finished.is_some())
            })
        };
        Ok(radii.iter().enumerate().map(reduce_one).collect())
    }

    fn irffr(&self, radii: &[f64]) -> Result<Vec<Result<Reduct>>> {
        let Self { run, settings, data, survey, included } = self;
        let classes = settings.classes(data, survey)?;
        let scores =
            self.within_timeout(0.0, || irffr::scores(run, settings, data, survey, &classes, radii))?;
        let reduce_one = |at: usize| {
            let trail = Trail::new(run, 0.0);
            let Some(scores) = scores.as_ref().map(|scores| &scores[at]) else {
                return Ok(self.reduct(trail, false));
            };
            let fit = Fit::new(scores)?;
            let picks = fit.picks(scores);
            let mut features = irffr::resize(included, &picks, settings.options.n_features_to_select, scores);
            if features.len() > settings.size_limit() {
                features = irffr::resize(included, &picks, Some(settings.size_limit()), scores);
                trail.stopped.set(Stopped::MaxFeatures);
            }
            trail.replace(&features, None);
            Ok(Reduct {
                fit: Some(Fit { order: survey.columns_of(&fit.order), ..fit }),
                ..self.reduct(trail, true)
            })
        };
        Ok((0..radii.len()).map(reduce_one).collect())
    }

    fn knn(&self) -> Result<Reduct> {
        let Self { run, settings, data, survey, included } = self;
        let target = Target::new(data, &survey.rows, settings.options.task)?;
        let trail = Trail::new(run, 0.0);
        let verdict = self.within_timeout(0.0, || {
            adaptive::select(run, settings, data, survey, &target, included, &trail)
        })?;
        let value = trail.steps.borrow().last().and_then(|step| step.value);
        Ok(Reduct {
            measure: Some(adaptive::MEASURE),
            value: verdict.as_ref().map_or(value, |verdict| Some(verdict.value)),
            full_value: verdict.as_ref().map(|verdict| verdict.full_value),
            predictive: verdict.as_ref().map(|verdict| verdict.predictive),
            task: target.task,
            ..self.reduct(trail, verdict.is_some())
        })
    }

    /// Runs `work` as part of the search that began at `started`; `None` if the time ran out.
    fn within_timeout<T>(&self, started: f64, work: impl FnOnce() -> Result<T>) -> Result<Option<T>> {
        self.run.enter("search");
        self.run.set_timeout(started, self.settings.options.timeout);
        match work() {
            Err(Error::TimedOut) => Ok(None),
            result => result.map(Some),
        }
    }

    fn reduct(&self, trail: Trail, finished: bool) -> Reduct {
        if !finished && trail.features.borrow().len() < self.included.len() {
            trail.replace(&self.included, None);
        }
        let in_columns = |step: Step| Step { feature: self.survey.features[step.feature].column, ..step };
        Reduct {
            features: self.survey.columns_of(&trail.features.into_inner()),
            method: self.settings.method.name,
            measure: None,
            value: None,
            full_value: None,
            steps: trail.steps.into_inner().into_iter().map(in_columns).collect(),
            stopped: if finished { trail.stopped.get() } else { Stopped::Timeout },
            ignored: self.survey.ignored.clone(),
            dropped_rows: self.survey.dropped_rows.clone(),
            task: Task::Classification,
            predictive: None,
            fit: None,
            options: self.settings.options.clone(),
            timing: self.run.take_timing(),
        }
    }
}

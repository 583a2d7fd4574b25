//! Options checked against a method, with the defaults filled in.

use crate::error::{Result, ensure};
use crate::methods::{METHODS, Method};
use crate::relation::Norm;
use crate::run::Run;
use crate::table::{Classes, Dataset, Numbers, Survey, Target, Wishes};
use crate::{Measure, Metric, Options, Scale};

const RADIUS: f64 = 0.15;
const THETA: f64 = 0.8;
const DELTA: f64 = 0.1;
const BATCH: usize = 2;

#[derive(Clone)]
pub(crate) struct Settings {
    pub method: &'static Method,
    /// What the caller gave, and the defaults of whatever else the method uses.
    pub options: Options,
    pub measure: Measure,
    pub precision: f64,
    pub threshold: f64,
    pub prune: bool,
    pub radius: f64,
    pub norm: Norm,
    pub numbers: Numbers,
    pub batch: usize,
    pub delta: f64,
    pub seed: u64,
}

impl Settings {
    pub fn new(method: &'static Method, given: &Options) -> Result<Self> {
        let measure = given.measure.unwrap_or(method.measure);
        for option in given.given() {
            check_used(method, measure, option)?;
        }
        check_ranges(given)?;
        ensure!(
            measure.has_local_form() || !(method.by_class || given.for_class.is_some()),
            "{} needs a measure that can be taken class by class, and '{}' has no such local form",
            if method.by_class { method.name } else { "for_class" },
            measure.name()
        );
        let defaults = Options {
            radius: Some(RADIUS),
            measure: Some(measure),
            threshold: Some(1.0),
            prune: Some(true),
            metric: Some(Metric::Euclidean),
            scale: Some(Scale::MinMax),
            batch: Some(BATCH),
            theta: Some(THETA),
            delta: Some(DELTA),
            detect_identifiers: Some(true),
            random_state: Some(0),
            ..Options::default()
        };
        let options = given.clone().or(defaults, |option| method.uses(option, measure));
        let radius = options.theta.map_or(options.radius.unwrap_or(RADIUS), |theta| 1.0 - theta);
        Ok(Self {
            method,
            measure,
            precision: options.precision.unwrap_or(1.0),
            threshold: options.threshold.unwrap_or(1.0),
            prune: options.prune == Some(true) && options.n_features_to_select.is_none(),
            radius,
            norm: match measure {
                Measure::Fric => Norm::unlike(radius),
                Measure::Fuzzy => Norm::Sum,
                _ => options.metric.map_or(Norm::Largest, Norm::from),
            },
            numbers: options.scale.map_or(Numbers::Intervals, Numbers::Scaled),
            batch: options.batch.unwrap_or(1),
            delta: options.delta.unwrap_or(DELTA),
            seed: options.random_state.unwrap_or(0),
            options,
        })
    }

    /// The most features that a search may take.
    pub fn size_limit(&self) -> usize {
        self.options.n_features_to_select.or(self.options.max_features).unwrap_or(usize::MAX)
    }

    pub fn is_monotone(&self) -> bool {
        self.measure.is_monotone(self.precision)
    }

    pub fn survey(&self, run: &Run, data: &Dataset) -> Result<Survey> {
        let options = &self.options;
        let wishes = Wishes {
            include: options.include.as_deref().unwrap_or_default(),
            exclude: options.exclude.as_deref().unwrap_or_default(),
            categorical: options.categorical.as_deref().unwrap_or_default(),
            detect_identifiers: options.detect_identifiers == Some(true),
        };
        Survey::new(run, data, &wishes)
    }

    pub fn classes(&self, data: &Dataset, survey: &Survey) -> Result<Classes> {
        if data.target.is_none() && !self.measure.needs_labels() {
            return Ok(Classes::single(survey.rows.len()));
        }
        Target::new(data, &survey.rows, self.options.task)?.into_classes(self.method.name)
    }

    /// The class that `for_class` names.
    pub fn scope(&self, classes: &Classes) -> Result<Option<u32>> {
        let Some(label) = self.options.for_class else { return Ok(None) };
        let class = classes.labels.iter().position(|&known| known == label);
        ensure!(class.is_some(), "for_class is {label}, which no usable row of y has");
        Ok(class.map(|class| class as u32))
    }
}

fn check_used(method: &Method, measure: Measure, option: &str) -> Result<()> {
    if method.uses(option, measure) {
        return Ok(());
    }
    ensure!(
        !Measure::ALL.iter().any(|&other| method.lists("measure") && method.uses(option, other)),
        "measure '{}' does not use {option}; leave it out",
        measure.name()
    );
    let users: Vec<_> =
        METHODS.iter().filter(|other| other.uses(option, other.measure)).map(|other| other.name).collect();
    Err(crate::Error::Invalid(format!(
        "{} does not use {option}; leave it out, or choose a method that does: {}",
        method.name,
        users.join(", ")
    )))
}

fn check_ranges(options: &Options) -> Result<()> {
    let check = |name: &str, value: Option<f64>, holds: fn(f64) -> bool, range: &str| {
        ensure!(value.is_none_or(holds), "{name} must be {range}, not {}", value.unwrap_or_default());
        Ok(())
    };
    for radius in options.radius.iter().chain(options.radii.iter().flatten()) {
        check(
            "radius",
            Some(*radius),
            |radius| (0.0..1e100).contains(&radius),
            "a finite number, 0 or more",
        )?;
    }
    ensure!(options.radii.as_ref().is_none_or(|radii| !radii.is_empty()), "radii is empty");
    check("precision", options.precision, |share| share > 0.5 && share <= 1.0, "above 0.5 and at most 1")?;
    check("threshold", options.threshold, |share| share > 0.0 && share <= 1.0, "above 0 and at most 1")?;
    check("theta", options.theta, |theta| (0.0..=1.0).contains(&theta), "from 0 to 1")?;
    check("delta", options.delta, |delta| (0.0..=1.0).contains(&delta), "from 0 to 1")?;
    check("timeout", options.timeout, |seconds| seconds >= 0.0, "0 or more seconds")?;
    let Options { batch, max_features, n_features_to_select, .. } = *options;
    for (name, count) in
        [("batch", batch), ("max_features", max_features), ("n_features_to_select", n_features_to_select)]
    {
        ensure!(count != Some(0), "{name} must be at least 1, not 0");
    }
    ensure!(
        n_features_to_select.zip(max_features).is_none_or(|(exact, most)| exact <= most),
        "n_features_to_select is above max_features; give only one of them"
    );
    Ok(())
}

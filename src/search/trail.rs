//! What a search has done so far, which is the answer if its time runs out.

use std::cell::{Cell, RefCell};

use serde::Serialize;

use crate::run::Run;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    Add,
    Drop,
}

/// One feature added or dropped.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Step {
    pub action: Action,
    pub feature: usize,
    /// The measure that guided the step, after it, if the search knew it.
    pub value: Option<f64>,
    /// Since the call began.
    pub seconds: f64,
}

/// Why a search ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Stopped {
    Done,
    MaxFeatures,
    Timeout,
}

pub struct Trail<'a> {
    run: &'a Run<'a>,
    pub started: f64,
    pub features: RefCell<Vec<usize>>,
    pub steps: RefCell<Vec<Step>>,
    pub stopped: Cell<Stopped>,
}

impl<'a> Trail<'a> {
    /// `started` is when the call began, in the run's seconds.
    pub fn new(run: &'a Run<'a>, started: f64) -> Self {
        Self {
            run,
            started,
            features: RefCell::default(),
            steps: RefCell::default(),
            stopped: Stopped::Done.into(),
        }
    }

    pub fn record(&self, action: Action, feature: usize, value: Option<f64>) {
        let mut features = self.features.borrow_mut();
        match action {
            Action::Add => features.push(feature),
            Action::Drop => features.retain(|&kept| kept != feature),
        }
        self.run.report_selected(features.len());
        self.steps.borrow_mut().push(Step {
            action,
            feature,
            value,
            seconds: self.run.seconds() - self.started,
        });
    }

    /// Starts again from `features`, for searches that jump from subset to subset.
    pub fn replace(&self, features: &[usize], value: Option<f64>) {
        self.features.borrow_mut().clear();
        self.steps.borrow_mut().clear();
        for (count, &feature) in (1..).zip(features) {
            self.record(Action::Add, feature, value.filter(|_| count == features.len()));
        }
    }
}

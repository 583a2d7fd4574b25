//! The prepared table, and what is known of its features before any search.

use crate::error::Result;
use crate::measure::{Logs, Measure, Scorer};
use crate::relation::{Space, Tally, Totals, single_features};
use crate::run::Run;
use crate::settings::Settings;
use crate::table::{Dataset, Shape, Survey, Table};

/// What all problems on one table share.
pub struct Workspace<'a> {
    pub run: &'a Run<'a>,
    pub settings: &'a Settings,
    pub table: Table,
    /// The features that start every subset.
    pub included: Vec<usize>,
    /// The class of `for_class`.
    pub scope: Option<u32>,
    logs: Logs,
}

/// Each feature on its own, at one radius.
pub struct Singles {
    pub entropies: Vec<f64>,
    /// The measure's sums, if the same sweep could give them.
    pub totals: Option<Totals>,
}

impl<'a> Workspace<'a> {
    pub fn new(
        run: &'a Run<'a>,
        settings: &'a Settings,
        data: &Dataset,
        survey: &Survey,
        included: Vec<usize>,
    ) -> Result<Self> {
        let table = Table::new(run, data, survey, settings.classes(data, survey)?, settings.numbers)?;
        Ok(Self {
            run,
            settings,
            included,
            scope: settings.scope(&table.classes)?,
            logs: Logs::new(table.n_rows()),
            table,
        })
    }

    pub fn space(&self, radius: f64) -> Space<'_> {
        Space { run: self.run, table: &self.table, norm: self.settings.norm, radius }
    }

    pub fn scorer(&self, sizes: &[u32]) -> Scorer<'_> {
        let by_class = self.settings.method.by_class || self.scope.is_some();
        Scorer::new(self.settings.measure, self.settings.precision, by_class, sizes, &self.logs)
    }

    /// A scorer of the whole table, whatever the settings' measure.
    pub fn global(&self, measure: Measure) -> Scorer<'_> {
        Scorer::new(measure, 1.0, false, &self.table.classes.sizes, &self.logs)
    }

    /// One sort of each feature serves all `radii`.
    fn sweep(&self, radii: &[f64], tally: &impl Tally) -> Result<Vec<Totals>> {
        let (table, rows) = (&self.table, self.table.all_rows());
        let column = |feature| table.column(feature, &rows);
        single_features(self.run, &table.classes, table.n_features(), column, radii, tally)
    }

    /// The scorer of the settings' measure, if a sweep can serve it.
    fn swept_scorer(&self) -> Option<Scorer<'_>> {
        let scorer = self.scorer(&self.table.classes.sizes);
        scorer.need().is_swept(self.table.shape == Shape::Wide).then_some(scorer)
    }

    /// The measure's sums for each feature on its own, at each of `radii`.
    pub fn single_totals(&self, radii: &[f64]) -> Result<Vec<Option<Totals>>> {
        let Some(scorer) = self.swept_scorer() else { return Ok(vec![None; radii.len()]) };
        Ok(self.sweep(radii, &scorer)?.into_iter().map(Some).collect())
    }

    pub fn singles(&self, radii: &[f64]) -> Result<Vec<Singles>> {
        let (entropy, scorer) = (self.global(Measure::Entropy), self.swept_scorer());
        let (all, slots) = match &scorer {
            Some(scorer) => (self.sweep(radii, &(scorer, &entropy))?, scorer.slots()),
            None => (self.sweep(radii, &entropy)?, 0),
        };
        let features = 0..self.table.n_features();
        let split = |totals: Totals| Singles {
            entropies: features
                .clone()
                .map(|at| entropy.loss(&totals.of(at)[slots..], None, 1, &[]))
                .collect(),
            totals: scorer.is_some().then(|| totals.select(features.clone(), 0..slots)),
        };
        Ok(all.into_iter().map(split).collect())
    }
}

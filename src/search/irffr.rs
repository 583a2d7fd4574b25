//! IRFFR: groups single features by an isotonic fit of entropy against granularity, and takes one from each.

use serde::Serialize;

use crate::error::Result;
use crate::isotonic::isotonic;
use crate::measure::{Logs, Measure, Scorer};
use crate::relation::single_features;
use crate::run::Run;
use crate::settings::Settings;
use crate::table::{Classes, Column, Dataset, Survey};
use crate::tie;

/// The isotonic fit behind IRFFR's groups. Its lists all follow `order`.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Fit {
    /// Features by ascending granularity.
    pub order: Vec<usize>,
    pub granularity: Vec<f64>,
    pub entropy: Vec<f64>,
    pub fitted: Vec<f64>,
    pub rising: bool,
    /// Where in `order` each group ends.
    pub group_ends: Vec<usize>,
}

/// Each feature's granularity and entropy, for each radius. Never holds the whole table.
pub fn scores(
    run: &Run,
    settings: &Settings,
    data: &Dataset,
    survey: &Survey,
    classes: &Classes,
    radii: &[f64],
) -> Result<Vec<Vec<[f64; 2]>>> {
    let (logs, count) = (Logs::new(survey.rows.len()), survey.features.len());
    let [granularity, entropy] = [Measure::Granularity, Measure::Entropy]
        .map(|measure| Scorer::new(measure, 1.0, false, &classes.sizes, &logs));
    let column =
        |feature: usize| Column::new(data, &survey.features[feature], &survey.rows, settings.numbers);
    let totals = single_features(run, classes, count, column, radii, &(&granularity, &entropy))?;
    let losses =
        |sums: &[_]| [granularity.loss(&sums[..1], None, 1, &[]), entropy.loss(&sums[1..], None, 1, &[])];
    Ok(totals.iter().map(|totals| (0..count).map(|feature| losses(totals.of(feature))).collect()).collect())
}

impl Fit {
    pub(crate) fn new(scores: &[[f64; 2]]) -> Result<Self> {
        let mut order: Vec<usize> = (0..scores.len()).collect();
        tie::sort(&mut order, |feature| scores[feature][0], |tied| by_entropy(tied, scores));
        let (granularity, entropy): (Vec<f64>, Vec<f64>) =
            order.iter().map(|&feature| (scores[feature][0], scores[feature][1])).unzip();
        let (up, down) = (isotonic(&entropy, None, true)?, isotonic(&entropy, None, false)?);
        let error =
            |fit: &[f64]| fit.iter().zip(&entropy).map(|(fitted, value)| (fitted - value).powi(2)).sum();
        let rising = tie::at_most(error(&up), error(&down));
        let fitted = if rising { up } else { down };
        Ok(Self { group_ends: group_ends(&fitted), order, granularity, entropy, fitted, rising })
    }

    /// The finest feature of each group in the first half, and the purest of each in the second.
    pub(crate) fn picks(&self, scores: &[[f64; 2]]) -> Vec<usize> {
        let starts = [0].into_iter().chain(self.group_ends.iter().copied());
        let groups = starts.zip(&self.group_ends).map(|(start, &end)| &self.order[start..end]);
        let pick = |(at, group): (usize, &[usize])| match at < self.group_ends.len() / 2 {
            true => group[0],
            false => {
                tie::lowest(group, |feature| scores[feature][1]).into_iter().min().expect("no group is empty")
            }
        };
        groups.enumerate().map(pick).collect()
    }
}

/// Runs of tied values, with neighbours merged in pairs across gaps below the mean.
fn group_ends(fitted: &[f64]) -> Vec<usize> {
    let steps: Vec<usize> = (1..fitted.len()).filter(|&at| !tie::tied(fitted[at - 1], fitted[at])).collect();
    let gap = |at: usize| (fitted[at] - fitted[at - 1]).abs();
    let mean = steps.iter().map(|&at| gap(at)).sum::<f64>() / steps.len() as f64;
    let (mut ends, mut just_merged) = (Vec::new(), false);
    for &at in &steps {
        just_merged = !just_merged && !tie::at_most(mean, gap(at));
        ends.extend((!just_merged).then_some(at));
    }
    ends.push(fitted.len());
    ends
}

fn by_entropy(features: &mut [usize], scores: &[[f64; 2]]) {
    tie::sort(features, |feature| scores[feature][1], <[usize]>::sort_unstable);
}

/// `included` and then `picks`, cut down or filled up to `size` by lowest entropy.
pub fn resize(included: &[usize], picks: &[usize], size: Option<usize>, scores: &[[f64; 2]]) -> Vec<usize> {
    let mut picks = super::problem::without(picks, included);
    let wanted = size.map_or(picks.len(), |size| size - included.len());
    if wanted < picks.len() {
        let mut ranked = picks.clone();
        by_entropy(&mut ranked, scores);
        picks.retain(|pick| ranked[..wanted].contains(pick));
    } else if wanted > picks.len() {
        let mut ranked: Vec<usize> = (0..scores.len()).collect();
        by_entropy(&mut ranked, scores);
        ranked.retain(|feature| !picks.contains(feature) && !included.contains(feature));
        picks.extend(ranked.into_iter().take(wanted - picks.len()));
    }
    [included, &picks].concat()
}

#[cfg(test)]
mod tests {
    use super::group_ends;

    #[test]
    fn merging_does_not_chain() {
        assert_eq!(group_ends(&[0.0, 1.0, 2.0, 3.0, 13.0]), [2, 4, 5]);
    }

    #[test]
    fn tied_values_form_one_group_before_merging() {
        let fitted = [2.8666, 2.6566, 2.6566, 2.0387, 1.6, 1.2, 1.1557];
        assert_eq!(group_ends(&fitted), [3, 4, 5, 7]);
    }
}

//! Telling effects from luck.

/// The variances of the effects that a relevant feature may have, in squared standard errors.
const EFFECTS: [f64; 3] = [4.0, 16.0, 64.0];
/// Useless features imagined beside the real ones, so that a few columns of noise do not look relevant.
const IMAGINED_USELESS: f64 = 10.0;
const REFINEMENTS: usize = 30;

/// The probability that each of some effects is real, from their Bayes `factors`. The share of real ones
/// is estimated from them all: the more stand out, the less each has to.
pub fn beliefs(factors: &[f64]) -> Vec<f64> {
    let belief = |share: f64, factor: f64| share * factor / (1.0 - share + share * factor);
    let share = (0..REFINEMENTS).fold(1.0 / (factors.len() as f64).sqrt().max(2.0), |share, _| {
        let relevant: f64 = factors.iter().map(|&factor| belief(share, factor)).sum();
        relevant / (factors.len() as f64 + IMAGINED_USELESS)
    });
    factors.iter().map(|&factor| belief(share, factor)).collect()
}

/// How much likelier a chi-squared `statistic` is for a relevant feature than for a useless one.
pub fn bayes_factor(statistic: f64) -> f64 {
    let factor = |effect: f64| {
        (statistic.clamp(0.0, 200.0) / 2.0 * effect / (1.0 + effect)).exp() / (1.0 + effect).sqrt()
    };
    EFFECTS.into_iter().map(factor).sum::<f64>() / EFFECTS.len() as f64
}

/// The normal score that is as rare as a standard `score` of a gamma variable with this `skew`,
/// by Wilson and Hilferty's cube root.
pub fn unskewed(score: f64, skew: f64) -> f64 {
    6.0 / skew * ((1.0 + skew * score / 2.0).cbrt() - 1.0) + skew / 6.0
}

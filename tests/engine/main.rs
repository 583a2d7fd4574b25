//! The engine against the definitions.

mod cases;
mod naive;

use std::sync::atomic::{AtomicUsize, Ordering};

use cases::{Case, cases, config, engines};
use naive::{Naive, without};
use proptest::prelude::*;
use proptest::sample::select;
use reducts::{Control, Error, METHODS, Measure, Options, Reduct, reduce};

fn value_of(measure: Measure, loss: f64) -> f64 {
    if measure.higher_is_better() { 1.0 - loss } else { loss }
}

#[track_caller]
fn assert_close(found: f64, expected: f64) {
    assert!((found - expected).abs() <= 1e-10 * expected.abs().max(1.0), "{found} is not {expected}");
}

fn has_local_form(measure: Measure) -> bool {
    !matches!(measure, Measure::SelfInformation | Measure::KnowledgeChange)
}

/// The reduct, after checking that every back end and thread count gives the same one.
fn reduce_everywhere(case: &Case, method: &str, options: &Options) -> Result<Reduct, Error> {
    let outcome =
        |reduct: &Result<Reduct, Error>| reduct.clone().map(|reduct| (reduct.features, reduct.value));
    let first = reduce(&case.data(), method, options, Control::default());
    for (control, n_jobs) in engines() {
        let other = reduce(&case.data(), method, &Options { n_jobs, ..options.clone() }, control);
        assert_eq!(
            outcome(&other).map(|(features, _)| features),
            outcome(&first).map(|(features, _)| features)
        );
        if let (Ok((_, Some(found))), Ok((_, Some(expected)))) = (outcome(&other), outcome(&first)) {
            assert_close(found, expected);
        }
    }
    first
}

fn check_search(case: &Case, method: &str, measure: Measure, class: Option<usize>) {
    let naive = Naive::new(case, measure);
    let options = Options { for_class: class.map(|class| class as f64), ..case.options(method, measure) };
    match reduce_everywhere(case, method, &options) {
        Err(Error::NoBetterThanNone { .. }) => assert!(naive.is_hopeless() && class.is_none()),
        found => {
            let found = found.unwrap();
            assert!(!naive.is_hopeless() || class.is_some());
            assert_eq!(found.features, naive.search(method, class), "{method} on {measure:?}");
            assert_close(found.value.unwrap(), value_of(measure, naive.loss(&found.features, class)));
            assert_close(found.full_value.unwrap(), value_of(measure, naive.loss(&naive.all, class)));
        }
    }
}

proptest! {
    #![proptest_config(config(120))]

    #[test]
    fn measures_match(case in cases(8..150, 2..12), precision in select(&[None, Some(0.75)][..]), mask in 0..4096usize) {
        let case = Case { precision, ..case };
        for &measure in Measure::ALL {
            let naive = Naive::new(&case, measure);
            let features: Vec<usize> = naive.all.iter().copied().filter(|f| mask >> f & 1 == 1).collect();
            let class = (mask % 3 == 0 && has_local_form(measure)).then(|| naive.classes[mask % naive.classes.len()]);
            let expected = value_of(measure, naive.loss(&features, class));
            let options = Options { threshold: None, for_class: class.map(|c| c as f64), ..case.options("fgs", measure) };
            for (control, n_jobs) in engines() {
                let found = reducts::score(&case.data(), Some(&features), &Options { n_jobs, ..options.clone() }, control);
                assert_close(found.unwrap().value, expected);
            }
            let gains = reducts::feature_scores(&case.data(), &options, Control::default()).unwrap().value;
            for &feature in &naive.all {
                assert_close(gains[feature], naive.loss(&[], class) - naive.loss(&[feature], class));
            }
        }
    }

    #[test]
    fn searches_match(case in cases(8..90, 2..8), measure in select(Measure::ALL)) {
        for method in ["fgs", "bgs", "dar", "lsg", "esar", "hmar"].into_iter().take(if has_local_form(measure) { 6 } else { 3 }) {
            check_search(&case, method, measure, None);
        }
        if has_local_form(measure) {
            check_search(&case, "fgs", measure, Some(case.y[1] as usize));
        }
    }

    #[test]
    fn dgar_matches(case in cases(8..140, 2..7), measure in select(&[Measure::Quality, Measure::Entropy, Measure::Error][..])) {
        check_search(&case, "dgar", measure, None);
    }

    #[test]
    fn fric_matches(case in cases(8..120, 2..9), delta in select(&[0.02, 0.1, 0.25][..])) {
        let options = Options { delta: Some(delta), ..case.options("fric", Measure::Fric) };
        let found = reduce_everywhere(&case, "fric", &options).unwrap();
        prop_assert_eq!(found.features, Naive::new(&case, Measure::Fric).fric(delta));
    }

    #[test]
    fn the_relation_and_its_approximations_match(case in cases(8..150, 2..5)) {
        let naive = Naive::new(&case, Measure::Quality);
        let options = Options { threshold: None, measure: None, ..case.options("fgs", Measure::Quality) };
        let relation = reducts::neighborhoods(&case.data(), None, &options, Control::default()).unwrap().value;
        for (row, ends) in relation.indptr.windows(2).enumerate() {
            let found: Vec<usize> = relation.indices[ends[0]..ends[1]].iter().map(|&j| j as usize).collect();
            prop_assert_eq!(found, naive.neighbours(&naive.all, row));
        }
        let found = reducts::approximations(&case.data(), None, &options, Control::default()).unwrap().value;
        let sizes: Vec<_> = (0..naive.classes.len()).map(|c| (found.lower.column(c).sum(), found.upper.column(c).sum())).collect();
        prop_assert_eq!(sizes, naive.approximation_sizes(&naive.all));
        for measure in [Measure::Fuzzy, Measure::Fric] {
            let options = Options { threshold: None, ..case.options("fgs", measure) };
            let graded = reducts::approximations(&case.data(), None, &options, Control::default()).unwrap().value;
            assert_close(graded.lower.sum() / case.y.len() as f64, 1.0 - Naive::new(&case, measure).loss(&naive.all, None));
        }
    }

    #[test]
    fn exact_and_core_match_brute_force(
        case in cases(8..36, 2..13),
        measure in select(&[Measure::Quality, Measure::Entropy, Measure::Granularity, Measure::SelfInformation, Measure::Fuzzy][..]),
    ) {
        let naive = Naive::new(&case, measure);
        prop_assume!(!naive.is_hopeless());
        let (meets, options) = (naive.constraint(None), case.options("exact", measure));
        let found = reduce(&case.data(), "exact", &options, Control::default()).unwrap().features;
        prop_assert!(meets(&found));
        // The measure is monotone, so it is enough that no subset of one fewer will do.
        for mask in (0u32..1 << naive.all.len()).filter(|mask| mask.count_ones() as usize == found.len() - 1) {
            let subset: Vec<usize> = (0..naive.all.len()).filter(|at| mask >> at & 1 == 1).map(|at| naive.all[at]).collect();
            prop_assert!(!meets(&subset), "{subset:?} is smaller than {found:?}");
        }
        let core: Vec<usize> = naive.all.iter().copied().filter(|&f| !meets(&without(&naive.all, f))).collect();
        prop_assert_eq!(reducts::core(&case.data(), &options, Control::default()).unwrap().value, core);
    }
}

proptest! {
    #![proptest_config(config(10))]

    /// Enough rows for a tree of two levels, the dense loop, full lists and early stops.
    #[test]
    fn searches_match_on_tall_tables(case in cases(1030..1150, 4..6), measure in select(&[Measure::Quality, Measure::Entropy, Measure::Error][..])) {
        check_search(&case, "fgs", measure, None);
    }

    #[test]
    fn dgar_matches_on_wide_tables(case in cases(40..70, 65..80), measure in select(&[Measure::Quality, Measure::Entropy][..])) {
        check_search(&case, "dgar", measure, None);
    }

    /// More features than one window of candidates.
    #[test]
    fn searches_match_on_wide_tables(case in cases(30..130, 65..140), measure in select(&[Measure::Quality, Measure::Entropy][..])) {
        check_search(&case, "fgs", measure, None);
    }

    #[test]
    fn every_search_meets_the_constraint_on_every_measure_or_is_refused(case in cases(20..50, 3..7)) {
        let searches = METHODS.iter().filter(|method| method.options(None).contains(&"measure"));
        for (method, &measure) in searches.flat_map(|method| Measure::ALL.iter().map(move |measure| (method.name, measure))) {
            let naive = Naive::new(&case, measure);
            // One radius, so that mgar's constraint is the usual one.
            let options = case.options(method, measure);
            let radii = options.radius.filter(|_| method == "mgar").map(|radius| vec![radius]);
            match reduce(&case.data(), method, &Options { radii, ..options }, Control::default()) {
                Ok(found) => {
                    let meets = naive.constraint(None);
                    prop_assert!(meets(&found.features), "{method} on {measure:?}");
                    prop_assert!(!found.features.iter().any(|&f| meets(&without(&found.features, f))), "{method} on {measure:?}");
                }
                Err(Error::NoBetterThanNone { .. }) => prop_assert!(naive.is_hopeless()),
                Err(refusal) => prop_assert!(refusal.to_string().contains(measure.name()), "{refusal}"),
            }
        }
    }

    #[test]
    fn mgar_meets_the_mean_constraint(case in cases(30..80, 4..8), measure in select(&[Measure::Quality, Measure::Shannon][..])) {
        let levels = [0.5, 0.75, 1.0, 1.25, 1.5].map(|share| Case { radius: share * case.radius, ..case.clone() });
        let levels: Vec<_> = levels.iter().map(|level| Naive::new(level, measure)).collect();
        let mean = |features: &[usize]| levels.iter().map(|level| level.loss(features, None)).sum::<f64>() / 5.0;
        let (empty, full) = (mean(&[]), mean(&levels[0].all));
        prop_assume!(!naive::at_most(empty, full));
        let meets = |features: &[usize]| !features.is_empty() && naive::at_most(mean(features), full + (1.0 - case.threshold) * (empty - full));
        let found = reduce(&case.data(), "mgar", &case.options("mgar", measure), Control::default()).unwrap().features;
        prop_assert!(meets(&found) && !found.iter().any(|&f| meets(&without(&found, f))));
    }

    #[test]
    fn a_seed_gives_one_answer(case in cases(40..200, 5..9), seed in 0..100u64) {
        for method in ["knn", "irffr", "agar", "qrsar", "dgar", "sa", "nfefr"] {
            let found = reduce_everywhere(&case, method, &Options { random_state: Some(seed), ..case.options(method, Measure::Quality) });
            assert!(matches!(found, Ok(_) | Err(Error::NoBetterThanNone { .. })), "{method}: {found:?}");
        }
    }

    #[test]
    fn a_sweep_equals_separate_calls(case in cases(40..200, 4..9), method in select(&["fgs", "irffr", "hmar"][..])) {
        let (radii, options) = ([0.0, 0.1, 0.3, 2.0], Options { radius: None, ..case.options(method, Measure::Quality) });
        let swept = reducts::sweep(&case.data(), &radii, method, &options, Control::default()).unwrap();
        for (radius, swept) in radii.into_iter().zip(swept) {
            let alone = reduce(&case.data(), method, &Options { radius: Some(radius), ..options.clone() }, Control::default());
            prop_assert_eq!(swept.map(|reduct| reduct.features), alone.ok().map(|reduct| reduct.features));
        }
    }
}

proptest! {
    #![proptest_config(config(4))]

    /// Enough rows that the voters are first guessed from a sample.
    #[test]
    fn dgar_matches_on_tall_tables(case in cases(1510..1550, 3..4), measure in select(&[Measure::Quality, Measure::Entropy][..])) {
        check_search(&case, "dgar", measure, None);
    }
}

#[test]
fn the_progress_hook_cancels() {
    let x = ndarray::Array2::from_shape_fn((3000, 60), |(row, column)| {
        ((row * 61 + column) as f64).powi(2).sin()
    });
    let (y, calls) = (ndarray::Array1::from_shape_fn(3000, |row| (row % 2) as f64), AtomicUsize::new(0));
    let hook = |_| calls.fetch_add(1, Ordering::Relaxed) < 2;
    let control = Control { on_progress: Some(&hook), ..Control::default() };
    let options = Options { radius: Some(0.5), ..Options::default() };
    let outcome = reduce(&reducts::Dataset::new(x.view(), y.view()), "exact", &options, control);
    assert_eq!((outcome.unwrap_err(), calls.into_inner()), (Error::Cancelled, 3));
}

/// On a grid, narrow voters forget whole groups of rows that wide voters still need.
#[test]
fn dgar_matches_where_voters_keep_different_rows() {
    for seed in 0..12 {
        let mut case = Case { radius: 0.2, threshold: 1.0, ..Case::new(seed, 400, 5) };
        let cell =
            |row: usize, column: usize| ((row * 5 + column + seed as usize) as f64).powi(2).sin().abs();
        case.lower = ndarray::Array2::from_shape_fn((400, 5), |(row, column)| match column {
            0 => (10.0 * cell(row, 0)).round(),
            _ => cell(row, column),
        });
        case.y = case
            .lower
            .rows()
            .into_iter()
            .map(|row| (row[0] % 2.0 == 1.0) ^ (row[0] == 2.0 && row[1] > 0.5))
            .map(f64::from)
            .collect();
        (case.upper, case.kinds) = (case.lower.clone(), vec![cases::Kind::Real; 5]);
        check_search(&case, "dgar", Measure::Entropy, None);
    }
}

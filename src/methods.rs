//! The one list of methods.

use crate::error::{Error, Result};
use crate::measure::Measure;
use crate::search::{self, Found, Problem};

/// How a method gets to its features.
#[derive(Clone, Copy)]
pub(crate) enum Search {
    /// A search over the neighbourhood relation.
    Rough(fn(&Problem) -> Result<Found>),
    Irffr,
    Knn,
}

/// A way to select features.
#[derive(Clone, Copy)]
pub struct Method {
    pub name: &'static str,
    pub aliases: &'static [&'static str],
    pub summary: &'static str,
    /// The default measure, or the only one.
    pub(crate) measure: Measure,
    pub(crate) options: &'static [&'static [&'static str]],
    /// Whether it needs each class's own loss.
    pub(crate) by_class: bool,
    pub(crate) search: Search,
}

const COMMON: &[&str] =
    &["include", "exclude", "categorical", "task", "detect_identifiers", "n_jobs", "random_state", "timeout"];
pub(crate) const RELATION: &[&str] = &["radius", "metric", "scale"];
pub(crate) const MEASURE: &[&str] = &["measure", "precision", "for_class"];
const CONSTRAINT: &[&str] = &["threshold", "prune"];
const SIZE: &[&str] = &["max_features", "n_features_to_select"];

const FORWARD: &[&[&str]] = &[RELATION, MEASURE, CONSTRAINT, SIZE];
const BATCHED: &[&[&str]] = &[RELATION, MEASURE, CONSTRAINT, SIZE, &["batch"]];
const UNSIZED: &[&[&str]] = &[RELATION, MEASURE, CONSTRAINT];
const ONE_MEASURE: &[&[&str]] = &[RELATION, CONSTRAINT, SIZE];
const ON_INTERVALS: &[&[&str]] = &[&["theta"], CONSTRAINT, SIZE];

#[rustfmt::skip]
pub static METHODS: &[Method] = &[
    Method::new("knn", "adaptive neighbourhoods; the best features for a model", &[SIZE], Search::Knn),
    Method::new("irffr", "isotonic groups of single features; the quickest", &[&["radius", "scale"], SIZE], Search::Irffr).on(Measure::Entropy),
    Method::rough("fgs", "forward greedy search", FORWARD, search::fgs).or(&["fgsar"]),
    Method::rough("paar", "positive approximation; the same result as fgs", FORWARD, search::fgs),
    Method::rough("si", "fgs on self_information", ONE_MEASURE, search::fgs).on(Measure::SelfInformation),
    Method::rough("kcr", "fgs on knowledge_change", ONE_MEASURE, search::fgs).on(Measure::KnowledgeChange),
    Method::rough("bgs", "backward greedy search", UNSIZED, search::bgs),
    Method::rough("lsg", "label-specific guidance: one class after another", FORWARD, search::lsg).by_class(),
    Method::rough("esar", "the classes vote for each feature", FORWARD, search::esar).by_class(),
    Method::rough("dar", "the best feature and those least like it, in batches", BATCHED, search::dar).or(&["dbsar"]),
    Method::rough("hmar", "dar, with the classes voting", BATCHED, search::hmar).by_class(),
    Method::rough("agar", "one feature from each group of similar ones", FORWARD, search::agar).or(&["ag"]),
    Method::rough("qrsar", "a reduct of a fifth of the rows, extended to the rest", FORWARD, search::qrsar),
    Method::rough("mgar", "forward search over several radii", &[RELATION, MEASURE, CONSTRAINT, SIZE, &["radii"]], search::mgar),
    Method::rough("dgar", "ten radii vote for each feature", FORWARD, search::dgar),
    Method::rough("sa", "simulated annealing", UNSIZED, search::sa),
    Method::rough("nfefr", "a genetic search for a small reduct", &[RELATION, MEASURE, CONSTRAINT], search::nfefr),
    Method::rough("exact", "a smallest reduct, by branch and bound", UNSIZED, search::exact),
    Method::rough("fric", "fuzzy-rough iterations on intervals", &[&["theta", "delta"], SIZE], search::fric).on(Measure::Fric),
    Method::rough("dep", "fgs on quality, for intervals", ON_INTERVALS, search::fgs),
    Method::rough("coen", "fgs on shannon, for intervals", ON_INTERVALS, search::fgs).on(Measure::Shannon),
    Method::rough("dai", "label-free fgs, for intervals", ON_INTERVALS, search::fgs).on(Measure::Dai),
    Method::rough("fsrar", "label-free fgs on graded similarity, for intervals", ON_INTERVALS, search::fgs).on(Measure::Fsrar),
];

impl Method {
    const fn new(
        name: &'static str,
        summary: &'static str,
        options: &'static [&[&str]],
        search: Search,
    ) -> Self {
        Self { name, aliases: &[], summary, measure: Measure::Quality, options, by_class: false, search }
    }

    const fn rough(
        name: &'static str,
        summary: &'static str,
        options: &'static [&[&str]],
        search: fn(&Problem) -> Result<Found>,
    ) -> Self {
        Self::new(name, summary, options, Search::Rough(search))
    }

    /// A call that takes options as a method does, but does not search.
    pub(crate) const fn call(name: &'static str, options: &'static [&[&str]]) -> Self {
        Self::rough(name, "", options, search::fgs)
    }

    pub(crate) const fn on(self, measure: Measure) -> Self {
        Self { measure, ..self }
    }

    const fn or(self, aliases: &'static [&'static str]) -> Self {
        Self { aliases, ..self }
    }

    const fn by_class(self) -> Self {
        Self { by_class: true, ..self }
    }

    /// Finds a method by its name or an alias, in any letter case.
    pub fn named(name: &str) -> Result<&'static Self> {
        let answers = |method: &&Self| {
            method.aliases.iter().chain([&method.name]).any(|known| known.eq_ignore_ascii_case(name))
        };
        METHODS.iter().find(answers).ok_or_else(|| {
            let names: Vec<_> = METHODS.iter().map(|method| method.name).collect();
            Error::Invalid(format!("unknown method '{name}'; choose from {}", names.join(", ")))
        })
    }

    /// The names of the options that it accepts with `measure`, or with its default one.
    pub fn options(&self, measure: Option<Measure>) -> Vec<&'static str> {
        let names = crate::Options::ALL.iter().map(|option| option.name);
        names.filter(|option| self.uses(option, measure.unwrap_or(self.measure))).collect()
    }

    pub(crate) fn lists(&self, option: &str) -> bool {
        COMMON.contains(&option) || self.options.iter().any(|group| group.contains(&option))
    }

    pub(crate) fn uses(&self, option: &str, measure: Measure) -> bool {
        match option {
            "theta" if measure.takes_theta() => self.lists("theta") || self.lists("measure"),
            "radius" | "radii" | "metric" | "scale" if measure.takes_theta() => false,
            "radius" | "radii" | "metric" if measure == Measure::Fuzzy => false,
            "precision" if measure != Measure::Quality => false,
            _ => self.lists(option),
        }
    }
}

//! Every option, listed once: validation, error messages and the command's help all come from here.

use serde::{Deserialize, Serialize};

use crate::{Measure, Metric, Scale, Task};

/// An option, for front ends.
#[derive(Debug, Serialize)]
pub struct OptionInfo {
    pub name: &'static str,
    pub kind: &'static str,
    pub help: &'static str,
    pub choices: &'static [&'static str],
}

macro_rules! options {
    ($($name:ident: $type:ty, $kind:literal, $choices:expr, $help:literal;)+) => {
        /// The options of a call. `None` is the default, and giving one that the method does not use
        /// is an error. Columns are given by position.
        #[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
        #[serde(default, deny_unknown_fields)]
        pub struct Options {
            $(#[doc = $help] #[serde(skip_serializing_if = "Option::is_none")] pub $name: Option<$type>,)+
        }

        impl Options {
            pub const ALL: &[OptionInfo] =
                &[$(OptionInfo { name: stringify!($name), kind: $kind, help: $help, choices: $choices }),+];

            /// The names of the options that are set.
            pub(crate) fn given(&self) -> impl Iterator<Item = &'static str> {
                [$(self.$name.is_some().then_some(stringify!($name))),+].into_iter().flatten()
            }

            /// These options, with those of `defaults` that are `wanted` filling the gaps.
            pub(crate) fn or(self, defaults: Self, wanted: impl Fn(&str) -> bool) -> Self {
                Self { $($name: self.$name.or(defaults.$name.filter(|_| wanted(stringify!($name))))),+ }
            }
        }
    };
}

options! {
    radius: f64, "float", &[], "rows within this distance are neighbours (default 0.15)";
    measure: Measure, "str", Measure::NAMES, "how a subset is judged (default quality)";
    precision: f64, "float", &[], "for quality, the share of neighbours that must agree, above 0.5 (default 1)";
    threshold: f64, "float", &[], "the share of what all features achieve that must be kept (default 1)";
    prune: bool, "bool", &[], "drop features that turn out not to be needed (default on)";
    metric: Metric, "str", Metric::NAMES, "how differences add up to a distance (default euclidean)";
    scale: Scale, "str", Scale::NAMES, "how numeric columns are scaled (default minmax)";
    batch: usize, "int", &[], "features added in one step (default 2)";
    radii: Vec<f64>, "floats", &[], "the radii of mgar (default: five, from half the radius to one and a half)";
    theta: f64, "float", &[], "intervals this similar are alike (default 0.8)";
    delta: f64, "float", &[], "the least significance at which fric keeps a feature (default 0.1)";
    for_class: f64, "label", &[], "judge only the rows of this class";
    task: Task, "str", Task::NAMES, "what the target is (default: guessed from its values)";
    detect_identifiers: bool, "bool", &[], "set aside columns that only number the rows (default on)";
    max_features: usize, "int", &[], "stop adding at this size";
    n_features_to_select: usize, "int", &[], "select exactly this many";
    include: Vec<usize>, "columns", &[], "columns that must be in";
    exclude: Vec<usize>, "columns", &[], "columns that must stay out";
    categorical: Vec<usize>, "columns", &[], "columns to treat as categories, beyond those whose type says so";
    n_jobs: i64, "int", &[], "threads (default: all that the process may use)";
    random_state: u64, "int", &[], "the seed of random choices (default 0)";
    timeout: f64, "float", &[], "seconds after which the best subset so far comes back";
}

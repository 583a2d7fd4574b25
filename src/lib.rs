//! Fast, exact rough-set feature selection.
//!
//! ```
//! use ndarray::array;
//! use reducts::{Control, Dataset, Options, reduce};
//!
//! let x = array![[0.1, 5.0], [0.2, 1.0], [0.8, 5.1], [0.9, 1.2]];
//! let y = array![0.0, 0.0, 1.0, 1.0];
//! let options = Options { radius: Some(0.2), ..Options::default() };
//! let reduct = reduce(&Dataset::new(x.view(), y.view()), "fgs", &options, Control::default())?;
//! assert_eq!(reduct.features, [0]);
//! # Ok::<(), reducts::Error>(())
//! ```

#![forbid(unsafe_code)]

mod adaptive;
mod error;
mod inspect;
mod intervals;
mod isotonic;
mod measure;
mod methods;
mod named;
mod options;
#[cfg(feature = "python")]
mod python;
mod reduce;
mod relation;
mod run;
mod search;
mod settings;
mod table;
mod tie;

pub use error::{Error, Result};
pub use inspect::{
    Answer, Approximations, Neighborhoods, approximations, core, feature_scores, neighborhoods, score,
};
pub use intervals::{Classifier, classify, half_widths};
pub use isotonic::isotonic;
pub use measure::Measure;
pub use methods::{METHODS, Method};
pub use options::{OptionInfo, Options};
pub use reduce::{Reduct, reduce, sweep};
pub use relation::Metric;
pub use run::{Control, Progress, Timing};
pub use search::irffr::Fit;
pub use search::{Action, Step, Stopped};
pub use table::{Dataset, Matrix, Reason, Scale, Task};

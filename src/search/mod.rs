//! The searches, one idea to a file. They ask a [`Problem`] or a [`Subset`], and never loop over rows.

mod annealing;
mod backward;
mod batches;
mod exact;
mod forward;
mod fric;
mod genetic;
mod grouping;
pub mod irffr;
mod memo;
mod problem;
mod pruning;
mod radii;
mod subset;
mod trail;
mod voting;
mod workspace;

pub use annealing::sa;
pub use backward::{bgs, core};
pub use batches::{dar, hmar};
pub use exact::exact;
pub use forward::{fgs, lsg, qrsar};
pub use fric::fric;
pub use genetic::nfefr;
pub use grouping::agar;
pub use problem::{Found, Problem, without};
pub use radii::{dgar, mgar};
pub use trail::{Action, Step, Stopped, Trail};
pub use voting::esar;
pub use workspace::Workspace;

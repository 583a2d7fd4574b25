use crate::error::Result;
use crate::run::Run;
use crate::search::Trail;
use crate::settings::Settings;
use crate::table::{Dataset, Survey, Target};
pub const MEASURE: &str = "skill";
pub struct Verdict {
    pub value: f64,
    pub full_value: f64,
    pub predictive: bool,
}
pub fn select(
    _: &Run,
    _: &Settings,
    _: &Dataset,
    _: &Survey,
    _: &Target,
    _: &[usize],
    _: &Trail,
) -> Result<Verdict> {
    Err(crate::Error::Invalid("knn is not built yet".into()))
}

//! From neighbourhoods to a loss. Nothing here knows how pairs are found.

mod scorer;

pub(crate) use scorer::{Logs, Scorer};

use crate::named::named;
use crate::relation::Need;

named! {
    /// How well a set of features tells the classes apart.
    Measure, "measure" {
        Quality = "quality": "the share of rows whose neighbours are all of their class",
        Entropy = "entropy": "conditional neighbourhood entropy",
        Granularity = "granularity": "the mean share of rows in a neighbourhood; needs no labels",
        Discrimination = "discrimination": "the log ratio of all neighbours to those of the same class",
        Error = "error": "the share of rows that their neighbourhood outvotes",
        SelfInformation = "self_information": "the uncertainty between each class's approximations",
        KnowledgeChange = "knowledge_change": "how far the approximations are from those on all features",
        Shannon = "shannon": "the mean Shannon entropy of the labels in a neighbourhood",
        Fuzzy = "fuzzy": "the mean distance to the nearest row of another class; no radius",
        Fric = "fric": "the share of features that tell a row from its likest row of another class",
        Dai = "dai": "the mean log share of rows in a neighbourhood; needs no labels",
        Fsrar = "fsrar": "as dai, with neighbours weighted by their similarity; needs no labels",
    }
}

impl Measure {
    pub fn higher_is_better(self) -> bool {
        matches!(self, Self::Quality | Self::Fuzzy | Self::Fric)
    }

    /// A loss as users see it.
    pub(crate) fn value_of(self, loss: f64) -> f64 {
        if self.higher_is_better() { 1.0 - loss } else { loss + 0.0 }
    }

    pub(crate) fn needs_labels(self) -> bool {
        !matches!(self, Self::Granularity | Self::Dai | Self::Fsrar)
    }

    /// Whether it can be taken over one class's rows.
    pub(crate) fn has_local_form(self) -> bool {
        !matches!(self, Self::SelfInformation | Self::KnowledgeChange)
    }

    /// Whether it is defined on intervals, with `theta` in place of a radius and a metric.
    pub(crate) fn takes_theta(self) -> bool {
        matches!(self, Self::Fric | Self::Fsrar)
    }

    /// Whether adding a feature never raises the loss.
    pub(crate) fn is_monotone(self, precision: f64) -> bool {
        precision == 1.0 && !matches!(self, Self::Discrimination | Self::Error | Self::Shannon | Self::Fric)
    }

    /// Whether a row with no other class in reach adds nothing to the loss.
    pub(crate) fn settles(self) -> bool {
        self.needs_labels() && !matches!(self, Self::Discrimination | Self::Fuzzy | Self::Fric)
    }

    pub(crate) fn need(self, precision: f64, classes: usize) -> Need {
        match self {
            // Of two classes, a neighbour that is not of a row's own is of the other.
            Self::SelfInformation | Self::KnowledgeChange if classes == 2 => Need::Witness,
            Self::Error | Self::Shannon if classes == 2 => Need::Counts,
            Self::Quality if precision == 1.0 => Need::Witness,
            Self::Quality | Self::Entropy | Self::Granularity | Self::Discrimination | Self::Dai => {
                Need::Counts
            }
            Self::Error | Self::SelfInformation | Self::KnowledgeChange | Self::Shannon => Need::Classes,
            Self::Fuzzy | Self::Fric => Need::Nearest,
            Self::Fsrar => Need::Closeness,
        }
    }
}

//! The four results that a run can have, and their precedence.

use serde::{Deserialize, Serialize};

/// The overall result of a run. Where several apply, the greatest counts.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize, ts_rs::TS,
)]
#[serde(rename_all = "lowercase")]
pub(crate) enum VerdictKind {
    /// Every limit was checked over the whole run, and no alarm tripped.
    Pass,
    /// The bench has no limit and no required channel.
    Unjudged,
    /// Evidence is missing.
    #[default]
    Incomplete,
    /// An alarm tripped, or the caller failed the run.
    Fail,
}

impl VerdictKind {
    /// Returns the result as the reports print it.
    pub fn word(self) -> &'static str {
        match self {
            Self::Pass => "PASS",
            Self::Unjudged => "UNJUDGED",
            Self::Incomplete => "INCOMPLETE",
            Self::Fail => "FAIL",
        }
    }
}

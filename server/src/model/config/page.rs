//! The pages that a bench file declares with `[[page]]`.

use std::sync::Arc;
use std::time::Duration;

use crate::base::names::NamePattern;
use crate::model::expr::Expr;

/// One `[[page]]` table.
#[derive(Clone, Debug, PartialEq)]
pub struct Page {
    /// The name in the view `page/NAME`.
    pub name: String,
    /// What the page shows.
    pub kind: PageKind,
}

/// What a page shows.
#[derive(Clone, Debug, PartialEq)]
pub enum PageKind {
    /// A gauge for each matching channel, in this order. Ranges are already expanded.
    Gauges(Vec<NamePattern>),
    /// A chart of channels over time.
    Trend(Arc<TrendPage>),
}

/// The settings of a page that has the key `trend`.
#[derive(Debug, PartialEq)]
pub struct TrendPage {
    /// The names of the plotted channels, without duplicates.
    pub traces: Vec<String>,
    /// The time across the screen.
    pub span: Duration,
    /// Freezes the chart around the moment when it becomes true, as on an oscilloscope.
    pub trigger: Option<Arc<Expr>>,
}

impl Page {
    /// Returns the patterns of the channels that have a gauge on this page.
    pub fn channels(&self) -> &[NamePattern] {
        match &self.kind {
            PageKind::Gauges(channels) => channels,
            PageKind::Trend(_) => &[],
        }
    }

    /// Returns the chart's settings, if this is a trend page.
    pub fn trend(&self) -> Option<&Arc<TrendPage>> {
        match &self.kind {
            PageKind::Trend(trend) => Some(trend),
            PageKind::Gauges(_) => None,
        }
    }
}

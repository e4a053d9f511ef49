//! The pages that a bench file declares with `[[page]]`.

use std::sync::Arc;
use std::time::Duration;

use super::Scale;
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
    /// The frequencies in one channel.
    Spectrum(Arc<SpectrumPage>),
    /// Channels plotted against another.
    Xy(Arc<XyPage>),
}

impl PageKind {
    /// The key of a page of gauges.
    pub(super) const GAUGES: &str = "channels";
    /// The keys of the pages that plot.
    pub(super) const PLOTS: [&str; 3] = ["trend", "spectrum", "xy"];

    /// Returns the key that makes a page of this kind.
    pub(super) fn key(&self) -> &'static str {
        match self {
            Self::Gauges(_) => Self::GAUGES,
            Self::Trend(_) => "trend",
            Self::Spectrum(_) => "spectrum",
            Self::Xy(_) => "xy",
        }
    }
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

/// The settings of a page that has the key `spectrum`.
#[derive(Debug, PartialEq)]
pub struct SpectrumPage {
    /// The name of the analysed channel.
    pub channel: String,
    /// The length of the window that is analysed.
    pub span: Duration,
    /// The lowest and highest frequency shown, in Hz. The default is all that the sample rate allows.
    pub band: Option<(f64, f64)>,
    /// How the bars' heights are spread.
    pub scale: Scale,
    /// The top of the bars' scale, if that is fixed.
    pub max: Option<f64>,
}

/// The settings of a page that has the key `xy`.
#[derive(Debug, PartialEq)]
pub struct XyPage {
    /// The name of the channel along the horizontal axis.
    pub x: String,
    /// The names of the channels that are plotted against it, without duplicates.
    pub y: Vec<String>,
    /// How far back the paths reach.
    pub span: Duration,
}

impl Page {
    /// Returns the patterns of the channels that have a gauge on this page.
    pub fn channels(&self) -> &[NamePattern] {
        match &self.kind {
            PageKind::Gauges(channels) => channels,
            _ => &[],
        }
    }

    /// Returns the chart's settings, if this is a trend page.
    pub fn trend(&self) -> Option<&Arc<TrendPage>> {
        match &self.kind {
            PageKind::Trend(trend) => Some(trend),
            _ => None,
        }
    }

    /// Returns the names of the channels that a trend, spectrum or XY page plots. An XY page's `x` is first.
    pub fn plotted(&self) -> Vec<&str> {
        let (first, rest) = match &self.kind {
            PageKind::Gauges(_) => (None, &[][..]),
            PageKind::Trend(trend) => (None, &trend.traces[..]),
            PageKind::Spectrum(spectrum) => (Some(&spectrum.channel), &[][..]),
            PageKind::Xy(xy) => (Some(&xy.x), &xy.y[..]),
        };
        first.into_iter().chain(rest).map(String::as_str).collect()
    }
}

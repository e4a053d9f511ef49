//! The recent samples of the channels that spectrum and XY pages plot.
//!
//! Each is fed by a formula that reads just its channel, so the samples of other channels cost nothing more.

use std::time::Duration;

use crate::base::clock::Moment;
use crate::model::config::{Config, PageKind};
use crate::model::signal::SampleWindow;

/// One channel's samples over one span. Pages that want the same share it.
#[derive(Clone)]
pub(in crate::model::bench) struct Tap {
    pub channel: String,
    span: Duration,
    /// Its times are those of [`Moment`].
    pub window: SampleWindow,
}

#[derive(Clone, Default)]
pub(in crate::model::bench) struct Taps(Vec<Tap>);

impl Taps {
    /// Makes the taps that `config` needs. Those that it had before keep their samples.
    pub fn bind(&mut self, config: &Config) {
        let mut before = std::mem::take(self);
        for page in &config.pages {
            let span = match &page.kind {
                PageKind::Spectrum(spectrum) => spectrum.span,
                PageKind::Xy(xy) => xy.span,
                _ => continue,
            };
            for channel in page.plotted() {
                if self.position(channel, span).is_none() {
                    let kept = before
                        .position(channel, span)
                        .map(|index| before.0.swap_remove(index));
                    self.0.push(kept.unwrap_or_else(|| Tap {
                        channel: channel.to_owned(),
                        span,
                        window: SampleWindow::new(span),
                    }));
                }
            }
        }
    }

    fn position(&self, channel: &str, span: Duration) -> Option<usize> {
        self.iter()
            .position(|tap| tap.channel == channel && tap.span == span)
    }

    pub fn get(&self, channel: &str, span: Duration) -> Option<&Tap> {
        self.position(channel, span).map(|index| &self.0[index])
    }

    pub fn iter(&self) -> impl Iterator<Item = &Tap> {
        self.0.iter()
    }

    /// Adds a sample to the tap with this index. `None` is a fault.
    pub fn add(&mut self, index: usize, at: Moment, value: Option<f64>) {
        let sample = (at.0.cast_signed(), value.unwrap_or(f64::NAN));
        self.0[index].window.add(sample, drop);
    }

    /// Follows a change of the channel's last value that came without a sample, as from a tare or a new unit. The
    /// earlier samples would look like a step, so they are dropped.
    pub fn restate(&mut self, index: usize, value: Option<f64>) {
        let window = &mut self.0[index].window;
        let last = window.newest().map(|sample| sample.1);
        if last.filter(|last| !last.is_nan()) != value {
            window.clear();
        }
    }
}

//! A board's configuration. `firmware/build --config` generates one from a bench file.

use core::time::Duration;

use blockgauge_gauges::{Channel, Page, Theme, text};

/// The channels and pages of a board's own gauges. [`Bench::PLAIN`] has the defaults.
#[derive(Clone, Copy, Debug)]
pub struct Bench {
    /// The title in the top row.
    pub title: &'static str,
    /// The colours.
    pub theme: Theme,
    /// Channels that have a gauge from the start, in this order.
    pub pinned: &'static [Channel],
    /// Channels that get a gauge when they are sent.
    pub expected: &'static [Channel],
    /// Glob patterns with `*` and `?`, for the names that are neither pinned nor expected.
    pub globs: &'static [&'static str],
    /// The settings for each combination of `globs` that a name can match. The index is a bit mask, with the first glob
    /// as bit 0.
    pub templates: &'static [Channel],
    /// The named pages. Channels that are on none of them go on a further page.
    pub pages: &'static [Page],
    /// The channel names for a row of plain numbers. A value with an empty name is ignored.
    pub columns: &'static [&'static str],
    /// How long without a sample before the games start. `None` is never.
    pub idle_after: Option<Duration>,
    /// The speed of the UART.
    pub baud: u32,
}

impl Bench {
    /// The default, which makes a gauge of whatever is sent.
    pub const PLAIN: Self = Self {
        title: "Blockgauge",
        theme: Theme::Bench,
        pinned: &[],
        expected: &[],
        globs: &[],
        templates: &[],
        pages: &[],
        columns: &[],
        idle_after: Some(Duration::from_secs(120)),
        baud: 115_200,
    };

    /// Returns the pinned or expected channel with exactly this name.
    pub fn named(&self, name: &str) -> Option<&Channel> {
        let mut all = self.pinned.iter().chain(self.expected);
        all.find(|channel| channel.name() == name)
    }

    /// Returns the settings for a name that was received, or `None` if the name is too long.
    pub(crate) fn channel(&self, name: &str) -> Option<Channel> {
        let globs = self.globs.iter().rev();
        let fitting = globs.fold(0, |set, glob| {
            set << 1 | usize::from(text::matches(glob.chars(), name))
        });
        match (self.named(name), self.templates.get(fitting)) {
            (Some(channel), _) => Some(*channel),
            (None, Some(template)) => template.renamed(name),
            (None, None) => Channel::named(name),
        }
    }
}

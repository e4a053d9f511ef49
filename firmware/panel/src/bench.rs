//! What a bench file tells a board. `firmware/build --config` writes one of these.

use core::time::Duration;

use blockgauge_gauges::{Channel, Page, Theme, text};

/// The channels and pages of a board's own gauges. Start from [`Bench::PLAIN`], and set fields.
#[derive(Clone, Copy, Debug)]
pub struct Bench {
    /// Stands in the top row.
    pub title: &'static str,
    /// The colours.
    pub theme: Theme,
    /// Channels that have a gauge from the start, in this order.
    pub pinned: &'static [Channel],
    /// Channels that get a gauge when they are sent.
    pub expected: &'static [Channel],
    /// Patterns with `*` and `?`, for other names.
    pub globs: &'static [&'static str],
    /// The settings for each set of `globs` that a name may fit, with the first glob as bit 0 of the index.
    pub templates: &'static [Channel],
    /// Channels that are on none of these go on a page of their own.
    pub pages: &'static [Page],
    /// The names of a row's values. An empty one leaves its value out.
    pub columns: &'static [&'static str],
    /// How long without a sample before the games start. `None` is never.
    pub idle_after: Option<Duration>,
    /// The speed of the UART.
    pub baud: u32,
}

impl Bench {
    /// Makes a gauge of whatever is sent.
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

    /// The channel that it names exactly so.
    pub fn named(&self, name: &str) -> Option<&Channel> {
        let mut all = self.pinned.iter().chain(self.expected);
        all.find(|channel| channel.name() == name)
    }

    /// The channel for a name that was sent, unless the name is too long.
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

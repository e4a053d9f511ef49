//! The dashboard: a fixed number of channels with their samples and alarms, which needs no allocator. It is the
//! library's main type, and the board's own gauges use it.

mod channel;
mod gauge;
mod pages;
mod paging;
mod tracker;
mod views;

use heapless::Vec;

pub use channel::Channel;
pub use gauge::Gauge;
pub use pages::Page;

use crate::measure::AlarmState;
use crate::widgets::{DigitSize, LargeFont};
use crate::{Level, Moment, Quality, Theme};
use tracker::Tracker;

/// Selects a channel of a [`Dashboard`]: a `&str` by its name, or a `usize` by its index, which is quicker.
pub trait Key: Copy {
    /// The channel's index, if there is such a channel.
    fn index_in<const N: usize>(self, dashboard: &Dashboard<N>) -> Option<usize>;
}

impl Key for usize {
    fn index_in<const N: usize>(self, dashboard: &Dashboard<N>) -> Option<usize> {
        (self < dashboard.len()).then_some(self)
    }
}

impl Key for &str {
    fn index_in<const N: usize>(self, dashboard: &Dashboard<N>) -> Option<usize> {
        dashboard.find(self)
    }
}

/// Up to `N` channels. It judges every sample, and draws pages of gauges.
///
/// Time never goes backwards: a time that is earlier than the latest one so far counts as that one.
///
/// ```
/// use blockgauge_gauges::{Channel, Dashboard, Level, Moment, Quality};
///
/// let mut dashboard = Dashboard::with([Channel::new("oil").alarm_high(120.0)]);
/// dashboard.set("oil", 131.0, Moment::from_millis(1));
/// dashboard.set("oil", 90.0, Moment::from_millis(2));
///
/// // A spike of one sample stays until somebody has seen it.
/// assert_eq!(dashboard.sounds(), Some(Level::Alarm));
/// dashboard.acknowledge();
/// assert_eq!(dashboard.alarm(), None);
///
/// assert_eq!(dashboard.quality("oil", Moment::from_millis(4000)), Some(Quality::Stale));
/// ```
#[derive(Clone, Debug)]
pub struct Dashboard<const N: usize> {
    trackers: Vec<Tracker, N>,
    title: &'static str,
    theme: Theme,
    pages: &'static [Page],
    page: usize,
    shows_alarms: bool,
    now: Moment,
    /// A cache of the large digits that were last drawn, which are slow to compute.
    font: Option<(DigitSize, LargeFont)>,
}

impl<const N: usize> Default for Dashboard<N> {
    fn default() -> Self {
        Self::new()
    }
}

impl<const N: usize> Dashboard<N> {
    /// Creates a dashboard without channels.
    pub const fn new() -> Self {
        Self {
            trackers: Vec::new(),
            title: "Blockgauge",
            theme: Theme::Bench,
            pages: &[],
            page: 0,
            shows_alarms: false,
            now: Moment::START,
            font: None,
        }
    }

    /// Creates a dashboard with these channels. Each one's index is its position in the array.
    pub fn with(channels: [Channel; N]) -> Self {
        let mut dashboard = Self::new();
        dashboard
            .trackers
            .extend(channels.into_iter().map(Tracker::new));
        dashboard
    }

    /// Sets the title in the top row.
    #[must_use]
    pub const fn title(mut self, title: &'static str) -> Self {
        self.title = title;
        self
    }

    /// Sets the colour theme.
    #[must_use]
    pub const fn theme(mut self, theme: Theme) -> Self {
        self.theme = theme;
        self
    }

    /// Sets the named pages. Channels that are on none of them go on a page called `other`.
    #[must_use]
    pub const fn pages(mut self, pages: &'static [Page]) -> Self {
        self.pages = pages;
        self
    }

    /// Adds `channel`, unless there is one with its name, and returns its index. Returns `None` if the dashboard is
    /// full.
    pub fn add(&mut self, channel: Channel, now: Moment) -> Option<usize> {
        self.find(channel.name()).or_else(|| {
            let now = self.reach(now);
            self.trackers.push(Tracker::new(channel)).ok()?;
            self.trackers.last_mut()?.advance(now);
            Some(self.len() - 1)
        })
    }

    /// Returns the index of the channel `name`.
    pub fn find(&self, name: &str) -> Option<usize> {
        self.trackers
            .iter()
            .position(|tracker| tracker.channel.is_named(name))
    }

    /// Returns the number of channels.
    pub fn len(&self) -> usize {
        self.trackers.len()
    }

    /// Whether there are no channels.
    pub fn is_empty(&self) -> bool {
        self.trackers.is_empty()
    }

    /// Takes a sample and checks it against the limits. NaN is a sensor fault. Returns `false` if there is no such
    /// channel.
    pub fn set(&mut self, channel: impl Key, raw: f64, now: Moment) -> bool {
        let (index, now) = (channel.index_in(self), self.reach(now));
        let tracker = index.and_then(|index| self.trackers.get_mut(index));
        tracker.map(|tracker| tracker.take(raw, now)).is_some()
    }

    /// Gives `channel` the unit that was sent with a sample, unless it has a unit or a calibration of its own.
    pub fn offer_unit(&mut self, channel: impl Key, unit: &str) {
        let index = channel.index_in(self);
        if let Some(tracker) = index.and_then(|index| self.trackers.get_mut(index)) {
            tracker.channel.offer_unit(unit);
        }
    }

    /// Runs the timers: trips alarms whose on-delay has passed, and those of required channels that have gone silent.
    /// [`Screen::show`](crate::Screen::show) calls it.
    pub fn advance(&mut self, now: Moment) {
        let now = self.reach(now);
        self.trackers
            .iter_mut()
            .for_each(|tracker| tracker.advance(now));
    }

    /// Returns whether the value of `channel` is good, stale or a sensor fault.
    pub fn quality(&self, channel: impl Key, now: Moment) -> Option<Quality> {
        Some(self.tracker(channel)?.quality(now.max(self.now)))
    }

    /// Whether any channel is not stale.
    pub fn any_fresh(&self, now: Moment) -> bool {
        (0..self.len()).any(|index| self.quality(index, now) != Some(Quality::Stale))
    }

    /// Returns the time of the latest sample on any channel.
    pub fn last_sample(&self) -> Option<Moment> {
        self.trackers
            .iter()
            .filter_map(|tracker| tracker.last)
            .max()
    }

    /// Returns the worst level among the alarms that are active or unacknowledged.
    pub fn alarm(&self) -> Option<Level> {
        self.alarms().map(|(_, alarm)| alarm.level).max()
    }

    /// Returns the worst level among the unacknowledged alarms, which is what a buzzer should sound for.
    pub fn sounds(&self) -> Option<Level> {
        let waiting = self
            .alarms()
            .filter(|(_, alarm)| alarm.awaits_acknowledgement());
        waiting.map(|(_, alarm)| alarm.level).max()
    }

    /// Returns a wrapping counter that rises whenever an alarm trips or gets worse.
    pub fn trips(&self) -> u32 {
        self.trackers
            .iter()
            .fold(0, |all, tracker| all.wrapping_add(tracker.trips))
    }

    /// Acknowledges every alarm. Those that are no longer active leave the list.
    pub fn acknowledge(&mut self) {
        self.trackers.iter_mut().for_each(Tracker::acknowledge);
    }

    /// Resets the peaks, means and automatic ranges.
    pub fn reset_peaks(&mut self, now: Moment) {
        let now = self.reach(now);
        self.trackers
            .iter_mut()
            .for_each(|tracker| tracker.reset_peaks(now));
    }

    /// Returns one channel as a standalone gauge, with its peaks, staleness and alarm.
    pub fn gauge<C>(&self, channel: impl Key, now: Moment) -> Option<Gauge<'_, C>> {
        let now = now.max(self.now);
        let snapshot = self.tracker(channel)?.snapshot(now);
        Some(Gauge::of(snapshot, now.blinks()).theme(self.theme))
    }

    fn reach(&mut self, now: Moment) -> Moment {
        self.now = self.now.max(now);
        self.now
    }

    fn tracker(&self, channel: impl Key) -> Option<&Tracker> {
        self.trackers.get(channel.index_in(self)?)
    }

    fn alarms(&self) -> impl Iterator<Item = (&Tracker, &AlarmState<Moment>)> + Clone {
        self.trackers
            .iter()
            .filter_map(|tracker| Some((tracker, tracker.alarm.as_ref()?)))
    }
}

//! The board's standalone gauges, which work without a daemon: a dashboard, with the handling of its buttons and its
//! buzzer.

use blockgauge_gauges::host::{self, Tone};
use blockgauge_gauges::{Dashboard, Grid, Level, Moment, frame::Frame, games::Buttons};

use crate::Bench;
use crate::text::{Sample, Sink};

/// The time between two pictures while samples arrive and bars move. `STILL_MS` applies once none has come for
/// `GLIDES_FOR_MS`, when only ages and blinking marks change.
const GLIDING_MS: u64 = 33;
const STILL_MS: u64 = 250;
const GLIDES_FOR_MS: u64 = 2000;
/// A press does not acknowledge an alarm that is younger than this, since nobody can have seen it.
const SEEN_AFTER_MS: u64 = 300;
/// A second press within this time acknowledges anyway. Otherwise a limit that trips all the time could never be
/// acknowledged.
const DOUBLE_PRESS_MS: u64 = 1000;
/// Holding fire for this long resets the peaks.
const LONG_PRESS_MS: u64 = 2000;
const BEEP_MS: u64 = 125;

pub struct OwnGauges<const CHANNELS: usize> {
    pub bench: Bench,
    dashboard: Dashboard<CHANNELS>,
    /// Whether a channel was dropped because the dashboard was full or its name was too long.
    has_dropped_channel: bool,
    /// The dashboard's trip count, and the time at which it last rose.
    trips: (u32, u64),
    /// The time at which the buzzer began to sound.
    sounding: Option<u64>,
    /// The trip count at which the buzzer was silenced while another scene was shown.
    silenced: Option<u32>,
    /// When a button was last pressed, or the board started.
    touched: u64,
    fired: Option<u64>,
    resets_peaks_at: Option<u64>,
    drawn: u64,
}

impl<const CHANNELS: usize> OwnGauges<CHANNELS> {
    pub const fn new(bench: &Bench) -> Self {
        Self {
            bench: *bench,
            dashboard: Dashboard::new()
                .title(bench.title)
                .theme(bench.theme)
                .pages(bench.pages),
            has_dropped_channel: false,
            trips: (0, 0),
            sounding: None,
            silenced: None,
            touched: 0,
            fired: None,
            resets_peaks_at: None,
            drawn: 0,
        }
    }

    pub fn start(&mut self, now: u64) {
        for &channel in self.bench.pinned {
            self.has_dropped_channel |= self
                .dashboard
                .add(channel, Moment::from_millis(now))
                .is_none();
        }
        self.touch(now);
    }

    pub fn take(&mut self, Sample { name, value, unit }: Sample<'_>, at: Moment) {
        let known = self.dashboard.find(name);
        match known.or_else(|| self.dashboard.add(self.bench.channel(name)?, at)) {
            Some(index) => {
                self.dashboard.offer_unit(index, unit);
                self.dashboard.set(index, value, at);
            }
            None => self.has_dropped_channel = true,
        }
    }

    /// Returns a sink that stamps the samples that it receives with `now`.
    pub fn sink(&mut self, now: u64) -> impl Sink {
        (self, Moment::from_millis(now))
    }

    /// Runs the timers, and returns whether an alarm has tripped since the last call.
    pub fn advance(&mut self, now: u64) -> bool {
        self.dashboard.advance(Moment::from_millis(now));
        let trips = self.dashboard.trips();
        let has_tripped = trips != self.trips.0;
        if has_tripped {
            self.trips = (trips, now);
        }
        let sounds = self.dashboard.sounds().is_some() && self.silenced != Some(trips);
        self.sounding = sounds.then(|| self.sounding.unwrap_or(now));
        has_tripped
    }

    /// Whether the buzzer is on at `now`. It beeps three times every 2 s for an alarm, and once every 5 s for a
    /// warning, as the viewer does.
    pub fn buzzes(&self, now: u64) -> bool {
        let (period, beeps) = match self.dashboard.sounds() {
            Some(Level::Warning) => (5000, 1),
            Some(_) => (2000, 3),
            None => return false,
        };
        let slot = self.sounding.map(|since| (now - since) % period / BEEP_MS);
        slot.is_some_and(|slot| slot % 2 == 0 && slot < 2 * beeps)
    }

    /// Silences the buzzer until the next trip. The alarms stay unacknowledged, since nobody has seen them.
    pub fn silence(&mut self) {
        self.silenced = Some(self.trips.0);
    }

    pub fn acknowledge(&mut self) {
        self.dashboard.acknowledge();
    }

    pub fn is_empty(&self) -> bool {
        self.dashboard.is_empty()
    }

    pub fn has_alarm(&self) -> bool {
        self.dashboard.alarm().is_some()
    }

    /// Whether the gauges have been idle for long enough that the games may take the screen.
    pub fn is_idle(&self, now: u64) -> bool {
        let last = self.last_sample().max(self.touched);
        let is_over =
            |wait: core::time::Duration| now.saturating_sub(last) >= wait.as_millis() as u64;
        self.is_empty()
            || self.bench.idle_after.is_some_and(is_over)
                && !self.has_alarm()
                && !self.dashboard.any_fresh(Moment::from_millis(now))
    }

    /// Restarts the idle timer.
    pub fn touch(&mut self, now: u64) {
        self.touched = now;
    }

    /// Handles the buttons, and returns whether they ask for the games.
    pub fn press(&mut self, held: Buttons, pressed: Buttons, grid: Grid, now: u64) -> bool {
        if !pressed.is_empty() {
            self.touch(now);
        }
        let dashboard = &mut self.dashboard;
        if pressed.contains(Buttons::FIRE) {
            let before = self.fired.replace(now);
            if dashboard.alarm().is_none() && dashboard.shows_alarms() && grid.is_full() {
                dashboard.show_alarms(false);
                return true;
            } else if dashboard.sounds().is_none() {
                self.resets_peaks_at = Some(now + LONG_PRESS_MS);
            } else if now - self.trips.1 >= SEEN_AFTER_MS
                || before.is_some_and(|at| now - at < DOUBLE_PRESS_MS)
            {
                dashboard.acknowledge();
            }
        } else if pressed.contains(Buttons::BACK) {
            dashboard.show_alarms(!dashboard.shows_alarms());
        } else if pressed.intersects(Buttons::LEFT | Buttons::RIGHT) {
            let is_left = pressed.contains(Buttons::LEFT);
            dashboard.turn(if is_left { -1 } else { 1 }, grid);
        }
        self.resets_peaks_at
            .take_if(|_| !held.contains(Buttons::FIRE));
        if self.resets_peaks_at.take_if(|at| *at <= now).is_some() {
            dashboard.reset_peaks(Moment::from_millis(now));
        }
        false
    }

    /// Whether it is time for another picture.
    pub fn is_due(&mut self, now: u64) -> bool {
        let glides = now < self.last_sample() + GLIDES_FOR_MS;
        let is_due = now - self.drawn >= if glides { GLIDING_MS } else { STILL_MS };
        if is_due {
            self.drawn = now;
        }
        is_due
    }

    /// Draws the gauges. With `has_lost_link`, the bottom row warns that they are the board's own and not the daemon's.
    pub fn draw(&mut self, frame: &mut Frame, grid: Grid, has_lost_link: bool, now: u64) {
        self.dashboard.draw(frame, grid, Moment::from_millis(now));
        let is_wide = grid.columns() >= 30;
        let (message, tone) = match (self.has_dropped_channel, has_lost_link) {
            _ if self.has_alarm() => return,
            _ if self.dashboard.shows_alarms() && grid.is_full() => ("Fire plays", Tone::Plain),
            (true, _) if is_wide => ("No room for some channels", Tone::Warning),
            (true, _) => ("No room for all", Tone::Warning),
            (_, true) if is_wide => ("NO LINK: the board's own data", Tone::Warning),
            (_, true) => ("NO LINK:own data", Tone::Warning),
            _ => return,
        };
        host::draw(frame, grid, message, tone);
    }

    /// Draws the most urgent alarm in the bottom row of a game's frame, and returns whether there is one.
    pub fn draw_alarm_row(&self, frame: &mut Frame, now: u64) -> bool {
        self.dashboard
            .draw_alarm_row(frame, Grid::FULL, Moment::from_millis(now))
    }

    fn last_sample(&self) -> u64 {
        self.dashboard.last_sample().map_or(0, |at| at.0 / 1000)
    }
}

impl<const CHANNELS: usize> Sink for (&mut OwnGauges<CHANNELS>, Moment) {
    fn knows(&self, name: &str) -> bool {
        self.0.dashboard.find(name).is_some() || self.0.bench.named(name).is_some()
    }

    fn take(&mut self, sample: Sample<'_>) {
        self.0.take(sample, self.1);
    }
}

//! A channel's settings, built with `const` methods so that they can live in flash.

use core::time::Duration;

use crate::Style;
use crate::measure::{self, Judge};
use crate::page::Snapshot;
use crate::widgets::Marks;

/// A string without an allocator: either a literal, or an inline copy of a text that was read at run time.
#[derive(Clone, Copy, Debug)]
enum Text {
    Static(&'static str),
    Copied([u8; Channel::MOST_TEXT], u8),
}

impl Text {
    fn copied(text: &str) -> Option<Self> {
        let mut bytes = [0; Channel::MOST_TEXT];
        bytes
            .get_mut(..text.len())?
            .copy_from_slice(text.as_bytes());
        Some(Self::Copied(bytes, text.len() as u8))
    }

    fn bytes(&self) -> &[u8] {
        match self {
            Self::Static(text) => text.as_bytes(),
            Self::Copied(bytes, length) => &bytes[..usize::from(*length)],
        }
    }

    fn as_str(&self) -> &str {
        str::from_utf8(self.bytes()).unwrap_or_default()
    }
}

/// The settings of one measured quantity: its name, how it is shown, and its limits.
///
/// Each setting means what the key of its name does in a Blockgauge bench file.
///
/// ```
/// use blockgauge_gauges::Channel;
///
/// const OIL: Channel = Channel::new("oil")
///     .label("Oil")
///     .unit("°C")
///     .calibrate(&[(0.0, -40.0), (4095.0, 160.0)])
///     .alarm_high(120.0)
///     .deadband(2.0);
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Channel {
    name: Text,
    label: Option<&'static str>,
    unit: Text,
    min: Option<f64>,
    max: Option<f64>,
    log: bool,
    decimals: Option<u8>,
    pub(super) style: Style,
    states: &'static [(i64, &'static str)],
    marks: Marks,
    /// The deadband as an absolute width, and as a percentage of the limit.
    deadband: (f64, f64),
    on_delay: Duration,
    pub(super) latch: bool,
    pub(super) stale_after: Option<Duration>,
    pub(super) required: bool,
    pub(super) smooth: Option<Duration>,
    calibrate: &'static [(f64, f64)],
    valid: (f64, f64),
}

impl Channel {
    /// The most bytes of a name or a unit that is given at run time.
    pub const MOST_TEXT: usize = 30;

    /// Creates a channel that is drawn as a bar, with an automatic range and no limits.
    pub const fn new(name: &'static str) -> Self {
        Self {
            name: Text::Static(name),
            label: None,
            unit: Text::Static(""),
            min: None,
            max: None,
            log: false,
            decimals: None,
            style: Style::Bar,
            states: &[],
            marks: Marks {
                alarm_low: None,
                warn_low: None,
                warn_high: None,
                alarm_high: None,
                setpoint: None,
            },
            deadband: (0.0, 0.0),
            on_delay: Duration::ZERO,
            latch: false,
            stale_after: None,
            required: false,
            smooth: None,
            calibrate: &[],
            valid: (f64::MIN, f64::MAX),
        }
    }

    /// Creates a channel with a copy of `name`, or returns `None` if that is over [`Self::MOST_TEXT`] bytes.
    pub fn named(name: &str) -> Option<Self> {
        Self::new("").renamed(name)
    }

    /// Replaces the name with a copy of `name`, or returns `None` if that is over [`Self::MOST_TEXT`] bytes.
    pub fn renamed(self, name: &str) -> Option<Self> {
        Text::copied(name).map(|name| Self { name, ..self })
    }

    /// Replaces the unit with a copy of `unit`, or returns `None` if that is over [`Self::MOST_TEXT`] bytes.
    pub fn with_unit(self, unit: &str) -> Option<Self> {
        Text::copied(unit).map(|unit| Self { unit, ..self })
    }

    /// Returns the name by which a dashboard finds the channel.
    pub fn name(&self) -> &str {
        self.name.as_str()
    }

    /// Sets the label, which is shown in place of the name.
    pub const fn label(mut self, label: &'static str) -> Self {
        self.label = Some(label);
        self
    }

    /// Sets the unit after the readout. With `%`, an automatic range includes 0 to 100.
    pub const fn unit(mut self, unit: &'static str) -> Self {
        self.unit = Text::Static(unit);
        self
    }

    /// Fixes the scale's low end. An end that is not fixed includes zero, the limits and the last minute's values.
    pub const fn min(mut self, min: f64) -> Self {
        self.min = Some(min);
        self
    }

    /// Fixes the scale's high end.
    pub const fn max(mut self, max: f64) -> Self {
        self.max = Some(max);
        self
    }

    /// Fixes both ends of the scale.
    pub const fn range(self, min: f64, max: f64) -> Self {
        self.min(min).max(max)
    }

    /// Makes the scale logarithmic.
    pub const fn log(mut self) -> Self {
        self.log = true;
        self
    }

    /// Fixes the digits after the readout's point.
    pub const fn decimals(mut self, decimals: u8) -> Self {
        self.decimals = Some(decimals);
        self
    }

    /// Draws the channel as a column, a number or a lamp.
    pub const fn style(mut self, style: Style) -> Self {
        self.style = style;
        self
    }

    /// Shows these names in place of these values.
    pub const fn states(mut self, states: &'static [(i64, &'static str)]) -> Self {
        self.states = states;
        self
    }

    /// Marks the wanted value on the track.
    pub const fn setpoint(mut self, value: f64) -> Self {
        self.marks.setpoint = Some(value);
        self
    }

    /// Alarms below `limit`.
    pub const fn alarm_low(mut self, limit: f64) -> Self {
        self.marks.alarm_low = Some(limit);
        self
    }

    /// Warns below `limit`.
    pub const fn warn_low(mut self, limit: f64) -> Self {
        self.marks.warn_low = Some(limit);
        self
    }

    /// Warns above `limit`.
    pub const fn warn_high(mut self, limit: f64) -> Self {
        self.marks.warn_high = Some(limit);
        self
    }

    /// Alarms above `limit`.
    pub const fn alarm_high(mut self, limit: f64) -> Self {
        self.marks.alarm_high = Some(limit);
        self
    }

    /// A value must come this far back inside a limit to clear it.
    pub const fn deadband(mut self, width: f64) -> Self {
        self.deadband = (width, 0.0);
        self
    }

    /// Sets the deadband as a percentage of each limit.
    pub const fn deadband_percent(mut self, percent: f64) -> Self {
        self.deadband = (0.0, percent);
        self
    }

    /// A limit must be exceeded for this long before the alarm trips.
    pub const fn on_delay(mut self, delay: Duration) -> Self {
        self.on_delay = delay;
        self
    }

    /// Keeps an alarm active until it is acknowledged, even after the value is back in limits.
    pub const fn latch(mut self) -> Self {
        self.latch = true;
        self
    }

    /// Sets how long a value stays fresh. The default is five usual intervals, and at least 3 s.
    pub const fn stale_after(mut self, time: Duration) -> Self {
        self.stale_after = Some(time);
        self
    }

    /// Raises an alarm when the channel is stale or has a sensor fault.
    pub const fn required(mut self) -> Self {
        self.required = true;
        self
    }

    /// Smooths the bar and the readout with this time constant. Limits and peaks still see each sample.
    pub const fn smooth(mut self, time: Duration) -> Self {
        self.smooth = if time.is_zero() { None } else { Some(time) };
        self
    }

    /// Maps raw values to shown ones by linear interpolation between two or more `(raw, shown)` pairs, in rising order
    /// of the raw value.
    pub const fn calibrate(mut self, points: &'static [(f64, f64)]) -> Self {
        self.calibrate = points;
        self
    }

    /// Treats a raw value outside `low..=high` as a sensor fault.
    pub const fn valid(mut self, low: f64, high: f64) -> Self {
        self.valid = (low, high);
        self
    }

    pub(super) fn offer_unit(&mut self, unit: &str) {
        if !unit.is_empty() && self.unit.bytes().is_empty() && self.calibrate.is_empty() {
            self.unit = Text::copied(unit).unwrap_or(self.unit);
        }
    }

    pub(super) fn is_named(&self, name: &str) -> bool {
        self.name.bytes() == name.as_bytes()
    }

    /// Returns the calibrated value of `raw`, or `None` for a sensor fault.
    pub(super) fn value_of(&self, raw: f64) -> Option<f64> {
        let is_valid = (self.valid.0..=self.valid.1).contains(&raw);
        Some(measure::calibrate(self.calibrate, raw)).filter(|value| is_valid && value.is_finite())
    }

    pub(super) fn judge(&self) -> Judge {
        let (width, percent) = self.deadband;
        let deadband = |limit: f64| width.max(limit.abs() * percent / 100.0);
        Judge::new(self.marks, deadband, self.on_delay, None)
    }

    /// Returns the channel's snapshot before its first sample.
    pub(super) fn snapshot(&self) -> Snapshot<'_> {
        Snapshot {
            label: self.label.unwrap_or_else(|| self.name()),
            unit: self.unit.as_str(),
            style: self.style,
            min: self.min,
            max: self.max,
            log: self.log,
            decimals: self.decimals,
            marks: self.marks,
            states: self.states,
            ..Snapshot::default()
        }
    }
}

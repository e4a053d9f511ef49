//! Converts the moments of a run to clock times, and formats times and durations for reports.

use std::time::Duration;

use jiff::Timestamp;
use jiff::tz::TimeZone;

use crate::base::clock::{Moment, timestamp};

/// Maps the moments of a run to dates or to elapsed times.
#[derive(Clone, Debug)]
pub(crate) struct Timeline {
    /// The time of [`Moment::START`], in microseconds.
    pub start: i64,
    /// Whether times count from a log's own zero, and not from 1970.
    pub is_elapsed: bool,
    pub zone: TimeZone,
}

impl Timeline {
    pub fn new(start: i64, is_elapsed: bool) -> Self {
        Self {
            start,
            is_elapsed,
            zone: TimeZone::system(),
        }
    }

    pub fn micros(&self, moment: Moment) -> i64 {
        self.start.saturating_add_unsigned(moment.0)
    }

    /// Returns the start time to give a bench. Elapsed time counts from a midnight, so that the screen's
    /// clock shows it.
    pub fn bench_start(&self) -> Timestamp {
        let midnight = self
            .zone
            .to_timestamp(jiff::civil::date(2000, 1, 1).at(0, 0, 0, 0));
        let zero = midnight.ok().filter(|_| self.is_elapsed);
        timestamp(self.start + zero.map_or(0, |zero| zero.as_microsecond()))
    }

    /// Returns the start in local time, in microseconds, for aligning ticks to round times.
    pub fn local_start(&self) -> i64 {
        let offset = self.zone.to_offset(timestamp(self.start)).seconds();
        self.start + i64::from(if self.is_elapsed { 0 } else { offset }) * 1_000_000
    }

    /// Returns the first time at or after `earliest` whose local time of day is `of_day`. Both are in
    /// microseconds.
    pub(super) fn next_time_of_day(&self, earliest: Moment, of_day: i64) -> Option<i64> {
        let earliest = timestamp(self.micros(earliest));
        let clock = jiff::civil::Time::MIN + jiff::SignedDuration::from_micros(of_day);
        let days = self
            .zone
            .to_datetime(earliest)
            .date()
            .series(jiff::Span::new().days(1));
        let mut times = days.filter_map(|day| self.zone.to_timestamp(day.to_datetime(clock)).ok());
        // Whole seconds are compared, since the user may have copied the start from a report.
        times
            .find(|time| time.as_second() >= earliest.as_second())
            .map(|time| time.as_microsecond())
    }

    /// Formats a moment as a local date and time to the millisecond, or as elapsed time.
    pub fn format_moment(&self, moment: Moment) -> String {
        self.format(self.micros(moment), "%Y-%m-%d %H:%M:%S%.3f")
    }

    /// Formats a time in microseconds with a `strftime` format. Elapsed time is always `H:MM:SS`, with
    /// milliseconds if the format ends in a fraction.
    pub fn format(&self, micros: i64, format: &str) -> String {
        if !self.is_elapsed {
            return self
                .zone
                .to_datetime(timestamp(micros))
                .strftime(format)
                .to_string();
        }
        let (sign, millis) = (if micros < 0 { "-" } else { "" }, micros.abs() / 1000);
        let (hours, minutes, seconds) =
            (millis / 3_600_000, millis / 60_000 % 60, millis / 1000 % 60);
        let fraction = format
            .ends_with('f')
            .then(|| format!(".{:03}", millis % 1000));
        format!(
            "{sign}{hours}:{minutes:02}:{seconds:02}{}",
            fraction.unwrap_or_default()
        )
    }

    /// Names the time zone of the formatted times.
    pub fn zone_name(&self) -> String {
        match self.zone.to_offset(timestamp(self.start)) {
            _ if self.is_elapsed => "elapsed time".to_owned(),
            offset if offset.is_zero() => "UTC".to_owned(),
            offset => format!("UTC{offset}"),
        }
    }
}

/// Formats a duration to about three significant digits.
pub(crate) fn format_duration(time: Duration) -> String {
    match time.as_secs() {
        0 if time.as_millis() == 0 && !time.is_zero() => format!("{} µs", time.as_micros()),
        0 => format!("{} ms", (time.as_micros() + 500) / 1000),
        seconds @ ..60 => format!("{seconds}.{} s", time.subsec_millis() / 100),
        seconds @ ..3600 => format!("{} min {} s", seconds / 60, seconds % 60),
        seconds => format!("{} h {} min", seconds / 3600, seconds / 60 % 60),
    }
}

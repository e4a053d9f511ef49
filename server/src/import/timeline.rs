//! The times of a run, in words.

use std::time::Duration;

use jiff::Timestamp;
use jiff::tz::TimeZone;

use crate::base::clock::{Moment, timestamp};

/// What the moments of a run stand for.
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

    /// The start for a bench. Elapsed time counts from a midnight, so that the screen's clock shows it.
    pub fn bench_start(&self) -> Timestamp {
        let midnight = self
            .zone
            .to_timestamp(jiff::civil::date(2000, 1, 1).at(0, 0, 0, 0));
        let zero = midnight.ok().filter(|_| self.is_elapsed);
        timestamp(self.start + zero.map_or(0, |zero| zero.as_microsecond()))
    }

    /// The start as a clock on the wall shows it, so that round times can be found.
    pub fn start_on_the_wall(&self) -> i64 {
        let offset = self.zone.to_offset(timestamp(self.start)).seconds();
        self.start + i64::from(if self.is_elapsed { 0 } else { offset }) * 1_000_000
    }

    /// The first time from `earliest` on at which a clock on the wall shows `of_day`, in microseconds.
    pub(super) fn next_on_the_wall(&self, earliest: Moment, of_day: i64) -> Option<i64> {
        let earliest = timestamp(self.micros(earliest));
        let clock = jiff::civil::Time::MIN + jiff::SignedDuration::from_micros(of_day);
        let days = self
            .zone
            .to_datetime(earliest)
            .date()
            .series(jiff::Span::new().days(1));
        let mut times = days.filter_map(|day| self.zone.to_timestamp(day.to_datetime(clock)).ok());
        // A report gives its start to the second.
        times
            .find(|time| time.as_second() >= earliest.as_second())
            .map(|time| time.as_microsecond())
    }

    /// Date and local time to the millisecond, or the time elapsed.
    pub fn full(&self, moment: Moment) -> String {
        self.spell(self.micros(moment), "%Y-%m-%d %H:%M:%S%.3f")
    }

    /// The same in `format`, for a time in microseconds.
    pub fn spell(&self, micros: i64, format: &str) -> String {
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

    /// What its times are in.
    pub fn zone_name(&self) -> String {
        match self.zone.to_offset(timestamp(self.start)) {
            _ if self.is_elapsed => "elapsed time".to_owned(),
            offset if offset.is_zero() => "UTC".to_owned(),
            offset => format!("UTC{offset}"),
        }
    }
}

/// A length of time, to about three digits.
pub(crate) fn lasting(time: Duration) -> String {
    match time.as_secs() {
        0 if time.as_millis() == 0 && !time.is_zero() => format!("{} µs", time.as_micros()),
        0 => format!("{} ms", (time.as_micros() + 500) / 1000),
        seconds @ ..60 => format!("{seconds}.{} s", time.subsec_millis() / 100),
        seconds @ ..3600 => format!("{} min {} s", seconds / 60, seconds % 60),
        seconds => format!("{} h {} min", seconds / 3600, seconds / 60 % 60),
    }
}

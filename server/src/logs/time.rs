//! The cells of a time column. Times are in microseconds, since 1970 or since a log's own zero.

use std::sync::LazyLock;

use jiff::civil::Date;
use jiff::fmt::temporal::Pieces;
use jiff::tz::{Offset, TimeZone};
use jiff::{SignedDuration, Timestamp};
use regex::Regex;

use super::{DateOrder, TimeUnit};
use crate::formats::split_heading;

const SECOND: i64 = 1_000_000;
const DAY: i64 = 86_400 * SECOND;
/// A count that comes to a time from 1985 to 2128 is since 1970.
const EPOCH_TIMES: std::ops::Range<f64> = 5e14..5e15;
/// The days that spreadsheets count before 1970.
const SERIAL_DAYS_TO_1970: f64 = 25_569.0;

/// What a cell says, before the rest of the log gives it meaning.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Written {
    Count(f64),
    /// A time of day, or one that has elapsed.
    Clock(i64),
    /// `12:30`, in sixtieths: minutes or seconds.
    ShortClock(i64),
    Dated(Day, Option<i64>, Option<Offset>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Day {
    Known(Date),
    /// Day and month in some order, and the year.
    Numbers(i8, i8, i16),
}

impl Written {
    pub fn of(cell: &str) -> Option<Self> {
        let cell = cell.trim().trim_start_matches('[').trim_end_matches(']');
        if let Some(count) = count(cell) {
            return Some(Self::Count(count));
        }
        iso(cell)
            .or_else(|| clock_alone(cell))
            .or_else(|| dated(cell))
    }

    /// The order of day and month, if this date allows only one.
    pub fn order(self) -> Option<DateOrder> {
        match self {
            Self::Dated(Day::Numbers(13.., ..), ..) => Some(DateOrder::Dmy),
            Self::Dated(Day::Numbers(_, 13.., _), ..) => Some(DateOrder::Mdy),
            _ => None,
        }
    }

    pub fn needs_order(self) -> bool {
        matches!(self, Self::Dated(Day::Numbers(first, second, _), ..) if first != second)
    }
}

fn count(cell: &str) -> Option<f64> {
    let (count, length) = fast_float2::parse_partial::<f64, _>(cell).ok()?;
    let count = match cell.as_bytes().get(length) {
        None => count,
        Some(b',') => cell.replace(',', ".").parse().ok()?,
        Some(_) => return None,
    };
    count.is_finite().then_some(count)
}

fn iso(cell: &str) -> Option<Written> {
    // The library's errors cost more than this look.
    cell.get(..4)
        .filter(|year| year.bytes().all(|byte| byte.is_ascii_digit()))?;
    let pieces = Pieces::parse(cell).ok()?;
    let since_midnight = |time: jiff::civil::Time| {
        let seconds = (i64::from(time.hour()) * 60 + i64::from(time.minute())) * 60;
        (seconds + i64::from(time.second())) * SECOND + i64::from(time.subsec_nanosecond() / 1000)
    };
    let (day, time) = (Day::Known(pieces.date()), pieces.time().map(since_midnight));
    Some(Written::Dated(day, time, pieces.to_numeric_offset()))
}

fn clock_alone(cell: &str) -> Option<Written> {
    let (time, offset) = clock(cell)?;
    let is_short = cell.matches(':').count() == 1 && !cell.ends_with(['m', 'M']);
    offset.is_none().then_some(match is_short {
        // Spreadsheets show minutes, seconds and tenths like this.
        true if cell.contains(['.', ',']) => Written::Clock(time / 60),
        true => Written::ShortClock(time / (60 * SECOND)),
        false => Written::Clock(time),
    })
}

fn clock(text: &str) -> Option<(i64, Option<Offset>)> {
    static CLOCK: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r"(?ix)^ ([0-9]{1,5}) : ([0-5]?[0-9](?:[.,][0-9]+)?) (?: : ([0-6]?[0-9](?:[.,][0-9]+)?) )?
            \s* (?: ([ap]) \.?m\.? )? \s* (z|utc|gmt)? (?: ([+-][0-9]{1,2}?) :? ([0-5][0-9])? )? $";
        Regex::new(pattern).expect("the pattern is a constant")
    });
    let parts = CLOCK.captures(text)?;
    let number = |group| parts.get(group).and_then(|digits| count(digits.as_str()));
    let hours = match parts.get(4).map(|half| half.as_str()) {
        Some("p" | "P") => number(1)? % 12.0 + 12.0,
        Some(_) => number(1)? % 12.0,
        None => number(1)?,
    };
    let seconds = (hours * 60.0 + number(2)?) * 60.0 + number(3).unwrap_or(0.0);
    let offset = match number(6) {
        Some(hours) => {
            let minutes = hours * 60.0 + number(7).unwrap_or(0.0).copysign(hours);
            Some(Offset::from_seconds(minutes as i32 * 60).ok()?)
        }
        None => parts.get(5).map(|_| Offset::UTC),
    };
    Some(((seconds * 1e6).round() as i64, offset))
}

fn dated(cell: &str) -> Option<Written> {
    static DATE: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r"(?ix)^ (?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,?\s+)?
            ([0-9]{1,4}|[a-z]{3,9}) [-/.\s]+ ([0-9]{1,2}|[a-z]{3,9}) [-/.,\s]+ ([0-9]{1,4}) \.? (?: [-t_,\s]+ (.+) )? $";
        Regex::new(pattern).expect("the pattern is a constant")
    });
    let parts = DATE.captures(cell)?;
    let (first, second, third) = (&parts[1], &parts[2], &parts[3]);
    let year = |digits: &str| match (digits.len(), digits.parse::<i16>().ok()?) {
        (2, year) => Some(year + if year < 70 { 2000 } else { 1900 }),
        (4, year) => Some(year),
        _ => None,
    };
    let known = |year, month, day: &str| Date::new(year, month, day.parse().ok()?).ok();
    let day = match (month(first), month(second)) {
        (None, name) if first.len() == 4 => {
            Day::Known(known(year(first)?, name.or(second.parse().ok())?, third)?)
        }
        (Some(month), _) => Day::Known(known(year(third)?, month, second)?),
        (None, Some(month)) => Day::Known(known(year(third)?, month, first)?),
        (None, None) => Day::Numbers(first.parse().ok()?, second.parse().ok()?, year(third)?),
    };
    match parts.get(4).map(|time| clock(time.as_str())) {
        Some(Some((time, offset))) if time <= DAY => Some(Written::Dated(day, Some(time), offset)),
        Some(_) => None,
        None => Some(Written::Dated(day, None, None)),
    }
}

fn month(word: &str) -> Option<i8> {
    let names = "jan feb mar apr may jun jul aug sep oct nov dec".split(' ');
    let start = word.get(..3)?;
    let mut months = names.zip(1..);
    months.find_map(|(name, month)| name.eq_ignore_ascii_case(start).then_some(month))
}

impl TimeUnit {
    /// The unit that a heading such as `time_ms`, `t [min]` or `millis` names.
    pub(super) fn in_heading(heading: &str) -> Option<Self> {
        let (name, unit) = split_heading(heading);
        let last_word = name.rsplit(['_', ' ', '/', '.', '-']).next()?;
        let word = if unit.is_empty() { last_word } else { unit }.to_lowercase();
        Some(match word.strip_prefix("time").unwrap_or(&word) {
            "ns" | "nanos" | "nanoseconds" => Self::Ns,
            "us" | "µs" | "μs" | "micros" | "microseconds" => Self::Us,
            "ms" | "msec" | "millis" | "millis()" | "milliseconds" => Self::Ms,
            "s" | "sec" | "secs" | "seconds" | "mm:ss" => Self::S,
            "min" | "mins" | "minutes" | "hh:mm" => Self::Min,
            "h" | "hr" | "hrs" | "hours" => Self::H,
            _ => return None,
        })
    }

    fn micros(self) -> f64 {
        match self {
            Self::Ns => 1e-3,
            Self::Us => 1.0,
            Self::Ms => 1e3,
            Self::S => 1e6,
            Self::Min => 6e7,
            Self::H => 3.6e9,
            Self::SerialDays => DAY as f64,
        }
    }
}

/// Turns what the cells of one column say into times.
pub(super) struct TimeColumn {
    pub order: Option<DateOrder>,
    unit: Option<TimeUnit>,
    names_date: bool,
    /// Of the times that name none.
    zone: TimeZone,
    /// Whether the times count from the log's own zero.
    pub is_elapsed: bool,
    last: Option<i64>,
    midnights: i64,
}

impl TimeColumn {
    pub fn new(
        heading: &str,
        order: Option<DateOrder>,
        unit: Option<TimeUnit>,
        zone: TimeZone,
    ) -> Self {
        Self {
            order,
            unit: unit.or(TimeUnit::in_heading(heading)),
            names_date: heading.to_lowercase().contains("dat"),
            zone,
            is_elapsed: false,
            last: None,
            midnights: 0,
        }
    }

    /// The time, or what is wrong with the cell.
    pub fn read(&mut self, written: Written) -> Result<i64, &'static str> {
        let (time, is_elapsed) = match written {
            Written::Count(count) => self.counted(count)?,
            Written::Clock(time) => (self.past_midnight(time), true),
            Written::ShortClock(sixtieths) => match self.unit {
                Some(TimeUnit::S) => (sixtieths * SECOND, true),
                Some(TimeUnit::Min | TimeUnit::H) => {
                    (self.past_midnight(sixtieths * 60 * SECOND), true)
                }
                _ => {
                    return Err(
                        "may be hours and minutes, or minutes and seconds: add --time-unit min or --time-unit s",
                    );
                }
            },
            Written::Dated(day, time, offset) => {
                let time = self
                    .date(day)
                    .and_then(|date| self.on(date, time.unwrap_or(0), offset));
                (
                    time.ok_or(
                        "is no date of the calendar, or has day and month the other way round",
                    )?,
                    false,
                )
            }
        };
        if self.last.is_some() && is_elapsed != self.is_elapsed {
            return Err("is not of the same kind as the times above it");
        }
        (self.last, self.is_elapsed) = (Some(time), is_elapsed);
        Ok(time)
    }

    fn counted(&mut self, count: f64) -> Result<(i64, bool), &'static str> {
        let is_serial = self.names_date && (SERIAL_DAYS_TO_1970..80_000.0).contains(&count);
        let since_1970 = || {
            let units = [TimeUnit::S, TimeUnit::Ms, TimeUnit::Us, TimeUnit::Ns];
            units
                .into_iter()
                .find(|unit| EPOCH_TIMES.contains(&(count * unit.micros())))
        };
        let unit = *self.unit.get_or_insert_with(|| match is_serial {
            true => TimeUnit::SerialDays,
            false => since_1970().unwrap_or(TimeUnit::S),
        });
        let time = count * unit.micros();
        let too_far = "is too far off for a time: name its unit with --time-unit";
        if time.abs() >= 2.0 * EPOCH_TIMES.end {
            return Err(too_far);
        }
        if unit == TimeUnit::SerialDays {
            // Spreadsheets keep no more than milliseconds.
            let time = ((count - SERIAL_DAYS_TO_1970) * 86_400e3).round() as i64 * 1000;
            return Ok((
                self.on(Date::constant(1970, 1, 1), time, None)
                    .ok_or(too_far)?,
                false,
            ));
        }
        Ok((time.round() as i64, time < EPOCH_TIMES.start))
    }

    fn past_midnight(&mut self, time: i64) -> i64 {
        if self
            .last
            .is_some_and(|last| last - (time + self.midnights * DAY) > DAY / 2)
        {
            self.midnights += 1;
        }
        time + self.midnights * DAY
    }

    fn date(&self, day: Day) -> Option<Date> {
        match (day, self.order) {
            (Day::Known(date), _) => Some(date),
            (Day::Numbers(month, day, year), Some(DateOrder::Mdy))
            | (Day::Numbers(day, month, year), _) => Date::new(year, month, day).ok(),
        }
    }

    fn on(&self, date: Date, time: i64, offset: Option<Offset>) -> Option<i64> {
        let midnight = date.at(0, 0, 0, 0);
        let micros = |time: Timestamp| time.as_microsecond();
        if let Some(offset) = offset {
            return offset
                .to_timestamp(midnight)
                .ok()
                .map(|midnight| micros(midnight) + time);
        }
        let civil = midnight
            .checked_add(SignedDuration::from_micros(time))
            .ok()?;
        let both = self.zone.to_ambiguous_timestamp(civil);
        // When summer time ends an hour comes twice.
        let first = both.compatible().ok().map(micros);
        match self.last {
            Some(last) if first < Some(last - SECOND) => both.later().ok().map(micros),
            _ => first,
        }
    }
}

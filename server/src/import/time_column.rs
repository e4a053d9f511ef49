//! Converts the cells of a time column to microseconds, since 1970 or since the log's own zero.
//!
//! This needs state from earlier rows: the unit, the date order, midnights passed and daylight saving
//! changes.

use jiff::civil::Date;
use jiff::tz::{Offset, TimeZone};
use jiff::{SignedDuration, Timestamp};

use super::options::DateOrder;
use super::time_cell::{DAY, Day, SECOND, TimeCell, whole_year};
use crate::decode::TimeUnit;

/// A number that gives a time from 1985 to 2128 is taken as Unix time. The range is in microseconds.
const EPOCH_TIMES: std::ops::Range<f64> = 5e14..5e15;
/// The spreadsheet serial date of 1970-01-01.
const SERIAL_DAYS_TO_1970: f64 = 25_569.0;
/// The numbers that may be spreadsheet serial dates.
const SERIAL_DAYS: std::ops::Range<f64> = SERIAL_DAYS_TO_1970..80_000.0;
const EPOCH: Date = Date::constant(1970, 1, 1);

/// Rows of several senders may be out of order by this much.
const JITTER: i64 = SECOND;
/// An integer this large without a unit is as likely to be milliseconds as seconds.
const LARGE_COUNT: f64 = 1000.0;

/// Converts a spreadsheet serial date to microseconds since 1970, rounded to the millisecond that
/// spreadsheets keep.
fn serial_micros(days: f64) -> i64 {
    ((days - SERIAL_DAYS_TO_1970) * 86_400e3).round() as i64 * 1000
}

/// Returns whether `counts` can only be spreadsheet serial dates. Seconds since midnight are as large, but
/// their long fractions would not all happen to be whole seconds of a day.
pub(super) fn are_serial_dates(counts: &[f64]) -> bool {
    let is_near_integer = |value: f64, margin| (value - value.round()).abs() < margin;
    let is_date =
        |&days: &f64| SERIAL_DAYS.contains(&days) && is_near_integer(days * 86_400.0, 0.05);
    let long = counts
        .iter()
        .filter(|&&days| !is_near_integer(days * 1e4, 1e-3));
    counts.iter().all(is_date) && long.count() >= 3
}

/// Converts the parsed cells of one column to times.
#[derive(Clone)]
pub(super) struct TimeColumn {
    pub order: Option<DateOrder>,
    unit: Option<TimeUnit>,
    names_date: bool,
    /// The time zone for times without an offset.
    zone: TimeZone,
    /// Whether the times count from the log's own zero.
    pub is_elapsed: bool,
    /// Whether numbers that were read as seconds could be spreadsheet dates.
    may_count_days: bool,
    is_order_named: bool,
    /// Whether no unit was given and all numbers so far were integers.
    is_bare: bool,
    largest_count: f64,
    /// Whether a time had digits finer than a microsecond.
    pub rounds: bool,
    /// How many times were raised to the one before them, and by how many microseconds at most.
    raised: (u64, i64),
    last_day: Option<Day>,
    latest: i64,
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
            may_count_days: false,
            is_order_named: order.is_some(),
            is_bare: unit.or(TimeUnit::in_heading(heading)).is_none(),
            largest_count: 0.0,
            rounds: false,
            raised: (0, 0),
            last_day: None,
            latest: i64::MIN,
            last: None,
            midnights: 0,
        }
    }

    /// Returns notes on the assumptions made about the column.
    pub fn assumptions(&self) -> impl Iterator<Item = String> + use<> {
        let may_be_finer = self.is_bare && self.is_elapsed && self.largest_count >= LARGE_COUNT;
        let unit = match (self.may_count_days, may_be_finer) {
            (true, _) => Some(
                "the times were read as seconds; if they are a spreadsheet's dates, add --time-unit serial-days",
            ),
            (_, true) => Some("if the times are not seconds, add --time-unit ms or us"),
            _ => None,
        };
        let rounding = self
            .rounds
            .then_some("the times are finer than a microsecond, and were rounded to one");
        unit.into_iter().chain(rounding).map(String::from)
    }

    /// Returns how many times [`Self::read_in_order`] has raised.
    pub fn raised(&self) -> u64 {
        self.raised.0
    }

    /// Returns a note on the raised times, given the place of the first.
    pub fn raised_remark(&self, first: &str) -> String {
        let (count, most) = (self.raised.0, self.raised.1 as f64 / 1e6);
        format!(
            "{first} is earlier than the row above, and was given that row's time. Such rows: {count}, up to {most} s early"
        )
    }

    fn is_serial(&self, count: f64) -> bool {
        match self.unit {
            Some(unit) => unit == TimeUnit::SerialDays,
            None => self.names_date && SERIAL_DAYS.contains(&count),
        }
    }

    /// Reads a time and adds `more` microseconds. A time up to [`JITTER`] before the latest is raised to it,
    /// and an earlier one is an error.
    pub fn read_in_order(&mut self, parsed: TimeCell, more: i64) -> Result<i64, &'static str> {
        let time = self.read(parsed)? + more;
        if time < self.latest.saturating_sub(JITTER) {
            return Err(
                "is earlier than the row above: sort the rows by time, split the file here, or name another --time-column",
            );
        }
        if time < self.latest {
            self.raised = (self.raised.0 + 1, self.raised.1.max(self.latest - time));
        }
        self.latest = self.latest.max(time);
        Ok(self.latest)
    }

    /// Returns the last time that was read, before it was raised.
    pub fn last(&self) -> Option<i64> {
        self.last
    }

    /// Adopts `time`, which a shortcut has found, unless it goes back so that it must be read in
    /// full. Returns whether it was adopted.
    #[inline]
    pub fn follow(&mut self, time: i64, is_in_order: bool) -> bool {
        let follows = time >= self.latest && self.last.is_some_and(|last| time >= last - SECOND);
        if follows {
            self.last = Some(time);
            if is_in_order {
                self.latest = time;
            }
        }
        follows
    }

    /// Converts a number to a time, if that is of the same kind as the last.
    #[inline]
    pub fn time_of_count(&mut self, count: f64) -> Option<i64> {
        let (time, is_elapsed) = self.read_count(count).ok()?;
        (is_elapsed == self.is_elapsed).then_some(time)
    }

    /// Returns the cell's time, or the end of a sentence that says what is wrong with it.
    pub fn read(&mut self, parsed: TimeCell) -> Result<i64, &'static str> {
        if self.order.is_none() && parsed.needs_order() {
            return Err(
                "may have the day or the month first, and no other row tells: add --dates dmy or --dates mdy",
            );
        }
        if let TimeCell::Dated(day, ..) = parsed
            && self
                .last_day
                .replace(day)
                .is_some_and(|last| !self.is_order_named && last.jumps_by_years_to(day))
        {
            return Err(
                "is years from the row above: if the year comes first, add --dates ymd, and if not, --dates dmy or mdy",
            );
        }
        let (time, is_elapsed) = match parsed {
            TimeCell::Count(count) => self.read_count(count)?,
            TimeCell::Clock(time) => (self.unwrap_midnight(time), true),
            TimeCell::ShortClock(sixtieths) => match self.unit {
                Some(TimeUnit::S) => (sixtieths * SECOND, true),
                Some(TimeUnit::Min | TimeUnit::H) => {
                    (self.unwrap_midnight(sixtieths * 60 * SECOND), true)
                }
                _ => {
                    return Err(
                        "may be hours and minutes, or minutes and seconds: add --time-unit min or --time-unit s",
                    );
                }
            },
            TimeCell::Dated(day, time, offset) => {
                let time_of_day = time.unwrap_or(0);
                let time = self
                    .date(day)
                    .and_then(|date| self.on(date, time_of_day, offset));
                let why = "is no date of the calendar, or has day and month the other way round";
                (time.ok_or(why)?, false)
            }
        };
        if self.last.is_some() && is_elapsed != self.is_elapsed {
            return Err("is not of the same kind as the times above it");
        }
        (self.last, self.is_elapsed) = (Some(time), is_elapsed);
        Ok(time)
    }

    /// Converts a plain number to a time, and returns whether that is elapsed time.
    fn read_count(&mut self, count: f64) -> Result<(i64, bool), &'static str> {
        let may_be_serial = SERIAL_DAYS.contains(&count);
        let is_serial = self.is_serial(count);
        self.may_count_days |= self.unit.is_none() && may_be_serial && !is_serial;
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
        self.is_bare = self.is_bare && count.fract() == 0.0;
        self.largest_count = self.largest_count.max(count);
        let rounded = time.round();
        // A smaller difference is floating-point error.
        self.rounds |=
            unit != TimeUnit::SerialDays && (time - rounded).abs() > 5e-4 + time.abs() * 2e-16;
        let too_far = "is too far off for a time: name its unit with --time-unit";
        if time.abs() >= 2.0 * EPOCH_TIMES.end {
            return Err(too_far);
        }
        if unit == TimeUnit::SerialDays {
            let time = self.on(EPOCH, serial_micros(count), None);
            return Ok((time.ok_or(too_far)?, false));
        }
        Ok((rounded as i64, time < EPOCH_TIMES.start))
    }

    /// Unwraps a time of day: a step back of more than 12 hours means that midnight has passed.
    fn unwrap_midnight(&mut self, time: i64) -> i64 {
        let unwrapped = time + self.midnights * DAY;
        if self.last.is_some_and(|last| last - unwrapped > DAY / 2) {
            self.midnights += 1;
        }
        time + self.midnights * DAY
    }

    fn date(&self, day: Day) -> Option<Date> {
        match (day, self.order) {
            (Day::Known(date), _) => Some(date),
            (Day::Numbers(year, month, day @ ..100), Some(DateOrder::Ymd)) => {
                Date::new(whole_year(year.into()), month, day as i8).ok()
            }
            (Day::Numbers(month, day, year), Some(DateOrder::Mdy))
            | (Day::Numbers(day, month, year), _) => Date::new(whole_year(year), month, day).ok(),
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
        // When daylight saving time ends, an hour occurs twice.
        let first = both.compatible().ok().map(micros);
        match self.last {
            Some(last) if first < Some(last - SECOND) => both.later().ok().map(micros),
            _ => first,
        }
    }
}

//! Parses one cell of a time column, in any of the formats that loggers and spreadsheets write.

use std::sync::LazyLock;

use jiff::civil::Date;
use jiff::fmt::temporal::Pieces;
use jiff::tz::Offset;
use regex::Regex;

use super::number::Cell;
use super::options::DateOrder;

pub(super) const SECOND: i64 = 1_000_000;
pub(super) const MINUTE: i64 = 60 * SECOND;
pub(super) const DAY: i64 = 86_400 * SECOND;
/// `+10`, `-05:00` or `+0530`, as two groups: the hours and the minutes.
const OFFSET: &str = r"(?: ([+-][0-9]{1,2}?) :? ([0-5][0-9])? )";

/// A parsed time cell. Its unit, date order and zone may depend on the rest of the log.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum TimeCell {
    Count(f64),
    /// A time of day or an elapsed time, in microseconds.
    Clock(i64),
    /// A time such as `12:30`, as 12 × 60 + 30. This may be minutes or seconds.
    ShortClock(i64),
    /// A date, with the time of day in microseconds and the UTC offset if given.
    Dated(Day, Option<i64>, Option<Offset>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Day {
    Known(Date),
    /// Three numbers in the order written. The last is the year, unless it has two digits and the order is
    /// year first.
    Numbers(i8, i8, i16),
}

impl Day {
    /// Returns whether only reading the year first would keep `next` in the same year, which suggests that
    /// order.
    pub fn jumps_by_years_to(self, next: Self) -> bool {
        matches!((self, next), (Self::Numbers(a, _, x @ ..100), Self::Numbers(b, _, y)) if a == b && x != y)
    }
}

/// Expands a two-digit year to one from 1970 to 2069.
pub(super) fn whole_year(year: i16) -> i16 {
    match year {
        ..70 => year + 2000,
        70..100 => year + 1900,
        _ => year,
    }
}

impl TimeCell {
    pub fn of(cell: &str) -> Option<Self> {
        let cell = cell.trim().trim_start_matches('[').trim_end_matches(']');
        if let Some(count) = count(cell) {
            return Some(Self::Count(count));
        }
        iso(cell)
            .or_else(|| clock_alone(cell))
            .or_else(|| dated(cell))
            .or_else(|| days_and_clock(cell))
            .or_else(|| grouped_count(cell))
            .or_else(|| dated(&in_usual_order(cell)?))
    }

    /// Returns whether `cell`, from which this was parsed, has a clock time with non-zero digits beyond the
    /// microsecond.
    pub fn is_rounded_from(self, cell: &str) -> bool {
        let Some((_, fraction)) = cell
            .rsplit_once('.')
            .filter(|_| !matches!(self, Self::Count(_)))
        else {
            return false;
        };
        fraction
            .bytes()
            .take_while(u8::is_ascii_digit)
            .skip(6)
            .any(|digit| digit != b'0')
    }

    /// Returns the order of day and month, if this date allows only one.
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

/// Parses a number with thousands separators, such as `1,000.25`.
fn grouped_count(cell: &str) -> Option<TimeCell> {
    let is_part = |c: char| c.is_ascii_digit() || c.is_whitespace() || ".,'’-".contains(c);
    match cell.chars().all(is_part).then(|| Cell::of(cell))? {
        Cell::Number(count, _) => Some(TimeCell::Count(count)),
        _ => None,
    }
}

/// Rewrites C's `Tue Feb 17 07:15:02 2026`, with or without an offset before the year, and a file name's
/// `20260217_071502`, as a date and then a clock.
fn in_usual_order(cell: &str) -> Option<String> {
    static FORMS: LazyLock<[(Regex, &str); 2]> = LazyLock::new(|| {
        let forms = [
            (
                r"(?ix)^ ([a-z]{3}\s+[a-z]{3}\s+[0-9]{1,2}) \s+ ([0-9]{1,2}:.+) \s+ ([0-9]{4}) $",
                "$1 $3 $2",
            ),
            (
                r"(?x)^ ([0-9]{4}) ([0-9]{2}) ([0-9]{2}) [-_\s] ([0-9]{2}) :? ([0-9]{2}) :? ([0-9]{2}.*) $",
                "$1-$2-$3 $4:$5:$6",
            ),
        ];
        forms.map(|(from, to)| (Regex::new(from).expect("the pattern is a constant"), to))
    });
    let (from, to) = FORMS.iter().find(|(from, _)| from.is_match(cell))?;
    Some(from.replace(cell, *to).into_owned())
}

/// Parses the clock after a date. There it may have other marks than colons, as it does in a file name:
/// `09-00-24`, `09.00.24` or `09h00m24s`.
fn clock_after_date(text: &str) -> Option<(i64, Option<Offset>)> {
    static OTHER_MARKS: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r"(?x)^ ([0-9]{1,2}) [-_.h] ([0-9]{2}) (?: [-_.m] ([0-9]{2}) s? (?: [_.,] ([0-9]+) | - ([0-9]{3}|[0-9]{6}) \b )? )?";
        Regex::new(pattern).expect("the pattern is a constant")
    });
    clock(text).or_else(|| {
        let parts = OTHER_MARKS.captures(text)?;
        let seconds = parts.get(3).map_or("0", |digits| digits.as_str());
        let fraction = parts.get(4).or(parts.get(5));
        let fraction = fraction.map_or("0", |digits| digits.as_str());
        let (hours, minutes, rest) = (&parts[1], &parts[2], &text[parts[0].len()..]);
        rest.chars()
            .next()
            .is_none_or(|c| !c.is_ascii_digit())
            .then_some(())?;
        clock(&format!("{hours}:{minutes}:{seconds}.{fraction}{rest}"))
    })
}

fn iso(cell: &str) -> Option<TimeCell> {
    // A quick check first, because building the parser's error is slow.
    cell.get(..4)
        .filter(|year| year.bytes().all(|byte| byte.is_ascii_digit()))?;
    let pieces = Pieces::parse(cell).ok()?;
    let since_midnight = |time: jiff::civil::Time| {
        let seconds = (i64::from(time.hour()) * 60 + i64::from(time.minute())) * 60;
        (seconds + i64::from(time.second())) * SECOND + i64::from(time.subsec_nanosecond() / 1000)
    };
    let (day, time) = (Day::Known(pieces.date()), pieces.time().map(since_midnight));
    Some(TimeCell::Dated(day, time, pieces.to_numeric_offset()))
}

/// Parses a duration such as `2 days 03:00:00`, as pandas and Python write it, or a battery tester's `2d 03:00:00`.
fn days_and_clock(cell: &str) -> Option<TimeCell> {
    let (days, rest) = cell.split_once(" day").or_else(|| cell.split_once("d "))?;
    let (time, _) = clock(rest.trim_start_matches(['s', ',', ' ', '+']))?;
    Some(TimeCell::Clock(
        i64::from(days.parse::<u16>().ok()?) * DAY + time,
    ))
}

fn clock_alone(cell: &str) -> Option<TimeCell> {
    let (time, offset) = clock(cell)?;
    let is_short = cell.matches(':').count() == 1 && !cell.ends_with(['m', 'M']);
    offset.is_none().then_some(match is_short {
        // Spreadsheets show minutes, seconds and tenths like this.
        true if cell.contains(['.', ',']) => TimeCell::Clock(time / 60),
        true => TimeCell::ShortClock(time / (60 * SECOND)),
        false => TimeCell::Clock(time),
    })
}

fn clock(text: &str) -> Option<(i64, Option<Offset>)> {
    static CLOCK: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = format!(
            r"(?ix)^ ([0-9]{{1,5}}) : ([0-5]?[0-9](?:[.,][0-9]+)?) (?: : ([0-6]?[0-9](?:[.,][0-9]+)?) (?: ::? ([0-9]{{3}}) )? )?
            \s* (?: ([ap]) \.?m\.? )? \s* (z|utc|gmt)? {OFFSET}? $"
        );
        Regex::new(&pattern).expect("the pattern is a constant")
    });
    let parts = CLOCK.captures(text)?;
    let number = |group| parts.get(group).and_then(|digits| count(digits.as_str()));
    let hours = match parts.get(5).map(|half| half.as_str()) {
        Some("p" | "P") => number(1)? % 12.0 + 12.0,
        Some(_) => number(1)? % 12.0,
        None => number(1)?,
    };
    let seconds = (hours * 60.0 + number(2)?) * 60.0
        + number(3).unwrap_or(0.0)
        + number(4).unwrap_or(0.0) / 1000.0;
    let offset = match number(7) {
        Some(hours) => Some(offset(hours, number(8))?),
        None => parts.get(6).map(|_| Offset::UTC),
    };
    Some(((seconds * 1e6).round() as i64, offset))
}

/// Returns the UTC offset in a heading such as `time_utc` or `Date Time, GMT-05:00`.
pub(super) fn offset_in_heading(heading: &str) -> Option<Offset> {
    static ZONE: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = format!(r"(?ix) (?:^|[^a-z]) (?:utc|gmt) \s* {OFFSET}? (?:$|[^a-z0-9:+-])");
        Regex::new(&pattern).expect("the pattern is a constant")
    });
    let parts = ZONE.captures(heading)?;
    let number = |group| parts.get(group).and_then(|digits| count(digits.as_str()));
    offset(number(1).unwrap_or(0.0), number(2))
}

fn offset(hours: f64, minutes: Option<f64>) -> Option<Offset> {
    let minutes = hours * 60.0 + minutes.unwrap_or(0.0).copysign(hours);
    Offset::from_seconds(minutes as i32 * 60).ok()
}

fn dated(cell: &str) -> Option<TimeCell> {
    static DATE: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r"(?ix)^ (?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,?\s+)?
            ([0-9]{1,4}|[a-z]{3,9}) [-/._\s]+ ([0-9]{1,2}|[a-z]{3,9}) [-/._,\s]+ ([0-9]{1,4}) \.? (?: [-t_,\s]+ (.+) )? $";
        Regex::new(pattern).expect("the pattern is a constant")
    });
    let parts = DATE.captures(cell)?;
    let (first, second, third) = (&parts[1], &parts[2], &parts[3]);
    let year = |digits: &str| {
        digits
            .parse::<i16>()
            .ok()
            .filter(|_| matches!(digits.len(), 2 | 4))
    };
    let known = |year, month, day: &str| Date::new(whole_year(year), month, day.parse().ok()?).ok();
    let day = match (month(first), month(second)) {
        (None, name) if first.len() == 4 => {
            Day::Known(known(year(first)?, name.or(second.parse().ok())?, third)?)
        }
        (Some(month), _) => Day::Known(known(year(third)?, month, second)?),
        (None, Some(month)) => Day::Known(known(year(third)?, month, first)?),
        (None, None) => Day::Numbers(first.parse().ok()?, second.parse().ok()?, year(third)?),
    };
    match parts.get(4).map(|time| clock_after_date(time.as_str())) {
        Some(Some((time, offset))) if time <= DAY => Some(TimeCell::Dated(day, Some(time), offset)),
        Some(_) => None,
        None => Some(TimeCell::Dated(day, None, None)),
    }
}

fn month(word: &str) -> Option<i8> {
    let names = "jan feb mar apr may jun jul aug sep oct nov dec".split(' ');
    let start = word.get(..3)?;
    let mut months = names.zip(1..);
    months.find_map(|(name, month)| name.eq_ignore_ascii_case(start).then_some(month))
}

//! Takes the time of an NMEA 0183 log from its own sentences.
//!
//! Several kinds of sentence give the time of day in UTC, and only RMC and ZDA give the date. A sentence
//! without a time was sent at the last one.

use jiff::civil::Date;
use jiff::tz::Offset;

use super::time_cell::{DAY, Day, SECOND, TimeCell, whole_year};
use crate::decode::checked_sentence;

pub(super) struct NmeaClock {
    /// The date and the time of day of the last sentence, if the log has dates.
    last: Option<(Date, i64)>,
    has_had_fix: bool,
}

/// The time in one sentence.
struct SentenceTime {
    date: Option<Date>,
    /// The time of day in microseconds.
    time: i64,
    has_fix: bool,
}

impl NmeaClock {
    /// Looks for the first date in `beginning`, which also dates the sentences before it.
    pub fn new(beginning: &[u8]) -> Self {
        let text = String::from_utf8_lossy(beginning);
        let mut fixes = text.lines().filter_map(time_in).filter(|it| it.has_fix);
        Self {
            last: fixes.find_map(|it| Some((it.date?, it.time))),
            has_had_fix: false,
        }
    }

    /// Returns the time in `line`, if that is a sentence with one.
    pub fn read(&mut self, line: &str) -> Option<TimeCell> {
        let sentence = time_in(line)?;
        // Until its first fix, a receiver counts from an arbitrary time.
        self.has_had_fix |= sentence.has_fix;
        self.has_had_fix.then_some(())?;
        let Some((date, before)) = self.last else {
            return Some(TimeCell::Clock(sentence.time));
        };
        let date = match sentence.date {
            Some(own) if sentence.has_fix => own,
            _ if before - sentence.time > DAY / 2 => date.tomorrow().ok()?,
            _ if sentence.time - before > DAY / 2 => date.yesterday().ok()?,
            _ => date,
        };
        self.last = Some((date, sentence.time));
        let (day, time) = (Day::Known(date), Some(sentence.time));
        Some(TimeCell::Dated(day, time, Some(Offset::UTC)))
    }
}

fn time_in(line: &str) -> Option<SentenceTime> {
    let (kind, fields) = checked_sentence(line.trim_ascii())?.ok()?;
    let field = |index| fields.split(',').nth(index).unwrap_or_default();
    let (time, date, has_fix) = match kind {
        "RMC" => (field(0), short_date(field(8)), field(1) == "A"),
        "GGA" | "GNS" => {
            let has_fix = field(5).contains(|mode| !matches!(mode, '0' | 'N'));
            (field(0), None, has_fix)
        }
        "GLL" => (field(4), None, field(5) != "V"),
        "ZDA" => (field(0), date(field(1), field(2), field(3)), true),
        _ => return None,
    };
    let (hours, rest) = time.split_at_checked(2)?;
    let (minutes, seconds) = rest.split_at_checked(2)?;
    let minutes =
        i64::from(hours.parse::<u8>().ok()?) * 60 + i64::from(minutes.parse::<u8>().ok()?);
    let seconds = seconds.parse().ok().filter(|it| (0.0..61.0).contains(it));
    let seconds: f64 = seconds?;
    Some(SentenceTime {
        date,
        time: minutes * 60 * SECOND + (seconds * 1e6).round() as i64,
        has_fix,
    })
}

/// Parses `ddmmyy`.
fn short_date(text: &str) -> Option<Date> {
    date(text.get(..2)?, text.get(2..4)?, text.get(4..)?)
}

fn date(day: &str, month: &str, year: &str) -> Option<Date> {
    let year = whole_year(year.parse().ok()?);
    Date::new(year, month.parse().ok()?, day.parse().ok()?).ok()
}

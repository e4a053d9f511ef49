//! Parses the lines of Vector's ASC format.
//!
//! ```text
//! date Tue Feb 17 10:15:00.000 am 2026
//! base hex  timestamps absolute
//!    0.500000 1  1A0x  Rx   d 2 7D 00
//!    0.750000 CANFD 1 Rx  1A0  Name  1 0 9 12 7D 00 ...
//! ```

use std::str::SplitAsciiWhitespace as Words;

use jiff::civil::{Date, Time};
use jiff::tz::TimeZone;

use super::entry::{Entry, micros, seconds, since_1970};
use crate::decode::can::line::{FD_LENGTHS, Frame, Line};

/// In English, and in German where that differs. `Mär` may be in either of two encodings.
const MONTHS: [&[&str]; 12] = [
    &["jan"],
    &["feb"],
    &["mar", "mär", "m\u{FFFD}r", "mrz"],
    &["apr"],
    &["may", "mai"],
    &["jun"],
    &["jul"],
    &["aug"],
    &["sep"],
    &["oct", "okt"],
    &["nov"],
    &["dec", "dez"],
];

pub struct Asc {
    zone: TimeZone,
    radix: u32,
    /// The radix of the CAN FD lines, once it is known. Under `base dec`, Vector's tools still
    /// write those in hexadecimal, and others do not.
    fd_radix: Option<u32>,
    /// Whether each time counts from the event before.
    is_relative: bool,
    /// The start in microseconds since 1970, or zero without a date.
    start: i64,
    /// The date of a header or a trigger block that no event has followed yet.
    next_start: Option<i64>,
    /// The time of the last event, from the start.
    elapsed: Option<i64>,
}

/// Whether `line` is the header that gives the base of the numbers.
pub fn is_header(line: &str) -> bool {
    let mut words = line.split_ascii_whitespace();
    words.next() == Some("base") && matches!(words.next(), Some("hex" | "dec"))
}

impl Asc {
    pub fn new(zone: TimeZone) -> Self {
        Self {
            zone,
            radix: 16,
            fd_radix: Some(16),
            is_relative: false,
            start: 0,
            next_start: None,
            elapsed: None,
        }
    }

    pub fn read<'a>(&mut self, line: &'a str, frame: &mut Frame) -> Option<Entry<'a>> {
        let mut words = line.split_ascii_whitespace();
        let first = words.next().unwrap_or("//");
        let Some(time) = micros(first, 1e6) else {
            return self.read_header(first, line).map(|()| Entry::OTHER);
        };
        let elapsed = self.advance(time);
        let (bus, kind) = match words.next()? {
            "CANFD" => (words.next()?, self.read_fd(words, frame)?),
            "CANXL" => return None,
            bus if bus.parse::<u8>().is_ok() => (bus, self.read_classic(words, line, frame)?),
            _ => return Some(Entry::OTHER),
        };
        let time = Some(seconds(self.start, elapsed));
        Some(Entry { kind, time, bus })
    }

    fn read_header(&mut self, first: &str, line: &str) -> Option<()> {
        match &*first.to_ascii_lowercase() {
            "date" | "begin" => self.next_start = self.date(line).or(self.next_start),
            "base" => {
                self.radix = if line.contains("dec") { 10 } else { 16 };
                self.fd_radix = (self.radix == 16).then_some(16);
                self.is_relative = line.contains("relative");
            }
            "internal" | "no" | "end" => {}
            comment if comment.starts_with("//") => {}
            _ => return None,
        }
        Some(())
    }

    /// Parses the date that ends a line, as in `Feb 17 10:15:00.000 am 2026`.
    fn date(&self, line: &str) -> Option<i64> {
        let line = line.to_lowercase();
        let words: Vec<_> = line.split_ascii_whitespace().collect();
        let (month, day, clock, half, year) = match *words {
            [.., month, day, clock, half @ ("am" | "pm"), year] => (month, day, clock, half, year),
            [.., month, day, clock, year] => (month, day, clock, "", year),
            _ => return None,
        };
        let month = MONTHS.iter().position(|names| names.contains(&month))? as i8 + 1;
        let (hour, rest) = clock.split_once(':')?;
        let hour = match (hour.parse::<u8>().ok()?, half) {
            (12, "am") => 0,
            (hour @ ..12, "pm") => hour + 12,
            (hour, _) => hour,
        };
        let time: Time = format!("{hour:02}:{rest}").parse().ok()?;
        let date = Date::new(year.parse().ok()?, month, day.parse().ok()?).ok()?;
        since_1970(date.to_datetime(time), &self.zone)
    }

    /// Returns the time from the start for an event that is written with `time`.
    fn advance(&mut self, time: i64) -> i64 {
        // The times of one measurement run on through its trigger blocks. They start again only
        // where two logs were joined.
        let restarts = self
            .elapsed
            .is_none_or(|last| time < last && !self.is_relative);
        if let Some(start) = self.next_start.take().filter(|_| restarts) {
            self.start = start;
        }
        let base = self.elapsed.filter(|_| self.is_relative).unwrap_or(0);
        *self.elapsed.insert(base.saturating_add(time))
    }

    /// Parses `1A0 Rx d 2 7D 00`. Other events of a channel, such as its statistics, are empty.
    fn read_classic(&self, mut words: Words<'_>, line: &str, frame: &mut Frame) -> Option<Line> {
        let id = words.next()?;
        if id.eq_ignore_ascii_case("ErrorFrame") {
            return Some(Line::BusError);
        }
        // A `TxRq` is logged again as `Tx` once it has been sent.
        if !words.next().is_some_and(is_direction) {
            return Some(Line::Empty);
        }
        match words.next()? {
            "d" | "D" => {}
            "r" | "R" => return Some(Line::Empty),
            _ => return None,
        }
        // A message's name may stand for its id, which then ends the line in decimal.
        let may_be_name = !id.starts_with(|first: char| first.is_ascii_digit());
        match may_be_name.then(|| line.split_once(" ID = ")).flatten() {
            Some((_, end)) => read_id(end.split_ascii_whitespace().next()?, 10, frame)?,
            None => read_id(id, self.radix, frame)?,
        }
        let code = usize::from_str_radix(words.next()?, 16).ok()?;
        frame.set_data(code.min(8), &mut words, self.radix)?;
        Some(Line::Data)
    }

    /// Parses `Rx 1A0 Name 1 0 9 12 7D 00 ...`, in which the name is optional.
    fn read_fd(&mut self, mut words: Words<'_>, frame: &mut Frame) -> Option<Line> {
        let (direction, id) = (words.next()?, words.next()?);
        if id.eq_ignore_ascii_case("ErrorFrame") {
            return Some(Line::BusError);
        } else if !is_direction(direction) {
            return Some(Line::Empty);
        }
        // Skip the name, and the flags for the bit rate switch and the error state.
        let has_name = !matches!(words.next()?, "0" | "1");
        words.nth(usize::from(has_name))?;
        let (code, length) = (words.next()?, words.next()?.parse::<usize>().ok()?);
        if length == 0 {
            return Some(Line::Empty);
        }
        let mut read = |radix: u32| {
            let mut data = words.clone().take(length);
            let is_padded = |word: &str| word.len() == 2 && word.starts_with('0');
            let code = usize::from_str_radix(code, radix).or(usize::from_str_radix(code, 16));
            let fits = length <= *FD_LENGTHS.get(code.ok()?)?
                && (radix == 16 || !data.clone().any(is_padded));
            read_id(id, radix, frame).filter(|()| fits)?;
            frame.set_data(length, &mut data, radix)
        };
        if self.fd_radix.is_none() {
            self.fd_radix = match (read(10), read(16)) {
                (Some(()), None) => Some(10),
                (None, Some(())) => Some(16),
                _ => None,
            };
        }
        read(self.fd_radix?).map(|()| Line::Data)
    }
}

fn is_direction(word: &str) -> bool {
    word.eq_ignore_ascii_case("Rx") || word.eq_ignore_ascii_case("Tx")
}

/// Parses an id, which ends in `x` if it is extended.
fn read_id(word: &str, radix: u32, frame: &mut Frame) -> Option<()> {
    let extended = word.strip_suffix(['x', 'X']);
    let id = u32::from_str_radix(extended.unwrap_or(word), radix).ok()?;
    frame.set_id(id, extended.is_some())
}

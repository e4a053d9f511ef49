//! Interprets a column heading: its name, its unit, and whether the column is the time. Live input
//! and imported files share these rules.

use super::MAX_UNIT_BYTES;
use super::number::is_digits;
use super::words::is_among;

/// The brackets that a unit may stand in.
const BRACKETS: [(char, char); 3] = [('(', ')'), ('[', ']'), ('（', '）')];

/// Splits a heading such as `Temp (°C)` or `Temp [°C]` into its name and unit.
pub fn split_heading(cell: &str) -> (&str, &str) {
    let parts = BRACKETS
        .into_iter()
        .find_map(|(opening, closing)| cell.strip_suffix(closing)?.split_once(opening));
    match parts.map(|(name, unit)| (name.trim_ascii(), unit.trim_ascii())) {
        // The brackets in `cell[0]` hold an index, and a long remark is not a unit either.
        Some((name, unit))
            if !name.is_empty() && !is_digits(unit) && unit.len() <= MAX_UNIT_BYTES =>
        {
            (name, unit)
        }
        _ => (cell, ""),
    }
}

/// Returns the unit in a cell such as `(°C)`, from a row of units.
pub fn bracketed_unit(cell: &str) -> Option<&str> {
    let inside = |(opening, closing)| cell.trim().strip_prefix(opening)?.strip_suffix(closing);
    BRACKETS.into_iter().find_map(inside).map(str::trim)
}

/// The names that senders give their timestamps.
pub const TIME_NAMES: &[&str] = &["time", "timestamp", "ts"];

/// Other headings for a log's time or date, most of them in other languages.
const OTHER_TIME_WORDS: &[&str] = &[
    "czas",
    "datum",
    "epoch",
    "fecha",
    "heure",
    "hora",
    "tempo",
    "tid",
    "tiempo",
    "tijd",
    "uhrzeit",
    "unix",
    "zeit",
    "zeitstempel",
    "время",
    "дата",
    "日付",
    "日時",
    "日期",
    "时间",
    "時刻",
    "時間",
];

/// Whether `name` is one of [`TIME_NAMES`]. In live input, a value with any other name becomes a
/// channel.
#[inline]
pub fn names_time(name: &str) -> bool {
    name.starts_with(['t', 'T']) && is_among(name, TIME_NAMES)
}

/// Whether `heading` is the time in any column of a log: `time_ms` or `Date`, but not `T` or `lap
/// time`.
pub fn is_plainly_time(heading: &str) -> bool {
    let name = split_heading(heading.trim()).0;
    let (word, rest) = name.split_once(['_', ' ', '/']).unwrap_or((name, ""));
    let starts_with_it = (names_time(word) || is_among(word, &["date", "datetime"]))
        && (rest.is_empty() || mentions_time_or_its_unit(rest));
    // Serial Studio calls it `RX Date/Time`.
    starts_with_it || rest.eq_ignore_ascii_case("date/time")
}

/// Whether `heading` may be the time, provided that its column is where a log's time usually is.
pub fn mentions_time(heading: &str) -> bool {
    let heading = heading.trim().to_lowercase();
    let mut words = heading.split(|c: char| !c.is_alphabetic());
    heading == "t"
        || ["time", "date"].iter().any(|word| heading.contains(word))
        || words.any(|word| OTHER_TIME_WORDS.contains(&word))
}

/// Whether `heading` [mentions time](mentions_time) or is a time unit, such as `millis`.
pub fn mentions_time_or_its_unit(heading: &str) -> bool {
    mentions_time(heading) || TimeUnit::in_heading(heading.trim()).is_some()
}

/// What the numbers of a time column count.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum TimeUnit {
    Ns,
    Us,
    Ms,
    S,
    Min,
    H,
    SerialDays,
}

impl TimeUnit {
    const WORDS: [(Self, &[&str]); 6] = [
        (
            Self::Ns,
            &["ns", "nsec", "nsecs", "nanos", "nanosec", "nanoseconds"],
        ),
        (
            Self::Us,
            &[
                "us",
                "µs",
                "μs",
                "usec",
                "micros",
                "microsecond",
                "microseconds",
            ],
        ),
        (
            Self::Ms,
            &[
                "ms",
                "msec",
                "millis",
                "millis()",
                "millisecond",
                "milliseconds",
            ],
        ),
        (Self::S, &["s", "sec", "secs", "seconds", "mm:ss"]),
        (Self::Min, &["min", "mins", "minutes", "hh:mm"]),
        (Self::H, &["h", "hr", "hrs", "hours"]),
    ];

    /// Returns the unit called `word`, in any letter case.
    pub fn named(word: &str) -> Option<Self> {
        let mut units = Self::WORDS.into_iter();
        units.find_map(|(unit, words)| is_among(word, words).then_some(unit))
    }

    /// Returns the unit in a heading such as `time_ms`, `t [min]`, `millis` or `ms_today`.
    pub fn in_heading(heading: &str) -> Option<Self> {
        let (name, unit) = split_heading(heading);
        let mut words = name.rsplit(['_', ' ', '/', '.', '-']);
        let last = words.next()?;
        let word = match words.next() {
            _ if !unit.is_empty() => unit,
            Some(before) if is_among(last, &["today", "elapsed"]) => before,
            _ => last,
        };
        match word.split_at_checked(4) {
            Some((start, rest)) if names_time(start) => Self::named(rest),
            _ => Self::named(word),
        }
    }

    /// Returns the unit's length in microseconds.
    pub fn micros(self) -> f64 {
        match self {
            Self::Ns => 1e-3,
            Self::Us => 1.0,
            Self::Ms => 1e3,
            Self::S => 1e6,
            Self::Min => 6e7,
            Self::H => 3.6e9,
            Self::SerialDays => 8.64e10,
        }
    }
}

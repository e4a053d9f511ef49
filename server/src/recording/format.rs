//! Version 2 of the recording format, which `docs/reference/recording.md` specifies.

use std::borrow::Cow;
use std::collections::BTreeMap;

use std::sync::Arc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize, Serializer};

use crate::base::columnar::ColumnType;
use crate::base::number::push_exact;
use crate::decode::Hints;
use crate::model::bench::{Alarms, Cause, FirstUnits, Level, Recollection};
use crate::model::measuring::TestEvent;
use crate::model::verdict_kind::VerdictKind;

pub(crate) const VERSION: u32 = 2;
/// The sample files of version 1 stay CSV. It is otherwise the same.
pub(super) const FIRST_PARQUET_VERSION: u32 = 2;
pub(super) const HEADER: &str = "time,channel,value,unit\n";
/// The header from the first row whose timing does not fit in four columns.
pub(crate) const LATE_HEADER: &str = "time,channel,value,unit,late_us,waited_us\n";
pub(crate) const LATE_COLUMN: &str = "late_us";
/// The columns of a sample file in Parquet: the first four, or all.
pub(crate) const PARQUET_COLUMNS: [(&str, ColumnType); 6] = [
    ("time", ColumnType::Timestamp),
    ("channel", ColumnType::Text),
    ("value", ColumnType::Number),
    ("unit", ColumnType::Text),
    (LATE_COLUMN, ColumnType::Integer),
    ("waited_us", ColumnType::Integer),
];
/// The longest line of an events file. It is large because the first line holds the whole alarm list.
pub(crate) const MAX_ENTRY_BYTES: u64 = 64 << 20;
/// The name of the recorder's own alarm.
pub(crate) const ALARM_NAME: &str = "[recording]";
/// A line that was typed to a port is recorded as a command, named by the port, this separator and the line.
pub(crate) const TYPED_SEPARATOR: &str = " < ";

/// The times of a row, in microseconds since 1970.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct RowTiming {
    /// The sample's own time.
    pub time: i64,
    /// When its record arrived, and when the bench processed it. Rows are ordered by `taken`.
    pub arrived: i64,
    pub taken: i64,
    pub begins_record: bool,
}

impl RowTiming {
    /// Returns the timing implied by a four-column row. It starts a record if its time differs from the
    /// previous row's.
    pub fn plain(time: i64, before: Option<i64>) -> Self {
        Self {
            time,
            arrived: time,
            taken: time,
            begins_record: before != Some(time),
        }
    }

    /// Returns the timing of a six-column row, from its cells and the timing of the previous row.
    #[inline]
    pub fn of_lateness(
        time: i64,
        late: Option<i64>,
        waited: Option<i64>,
        before: Option<Self>,
    ) -> Self {
        if let (None, Some(record)) = (late, before) {
            return Self {
                time,
                begins_record: false,
                ..record
            };
        }
        let arrived = time.saturating_add(late.unwrap_or(0));
        Self {
            time,
            arrived,
            taken: arrived.saturating_add(waited.unwrap_or(0)),
            begins_record: late.is_some(),
        }
    }
}

/// A line of the events file.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub(crate) struct JournalEntry {
    #[serde(serialize_with = "to_the_microsecond")]
    pub time: Timestamp,
    #[serde(flatten)]
    pub event: JournalEvent,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub(crate) enum JournalEvent {
    Start(SegmentStart),
    /// The bench file changed. `bench` is the file name of its copy.
    Bench {
        bench: String,
        /// The copy's length, as in [`SegmentStart::bench_bytes`].
        bench_bytes: Option<u64>,
    },
    Trip(RecordedAlarm),
    Clear(RecordedAlarm),
    Acknowledge {
        channel: Arc<str>,
    },
    Shelve {
        channel: Arc<str>,
        #[serde(serialize_with = "to_the_microsecond")]
        until: Timestamp,
    },
    Unshelve {
        channel: Arc<str>,
    },
    Tare {
        channel: Arc<str>,
        offset: Option<f64>,
    },
    Reset {
        channel: Option<Arc<str>>,
    },
    Forget {
        channel: Arc<str>,
    },
    /// The channel's values are posted, and stay fresh until it is released or the segment ends.
    Hold {
        channel: Arc<str>,
    },
    Release {
        channel: Arc<str>,
    },
    /// A command was sent to its device.
    Command {
        name: String,
        value: Option<f64>,
    },
    /// How a channel's decoder suggests that it be shown.
    Hints {
        channel: Arc<str>,
        hints: Arc<Hints>,
    },
    /// The state of a function such as `integral` when the segment started.
    Memory(Box<Recollection>),
    /// With `around_alarms`, a window has ended, and no rows follow until the next.
    Pause,
    Gap(Gap),
    Source(SourceNote),
    Test(TestEvent),
    /// The run's caller failed it or declared it incomplete, or its time-out ended it.
    Verdict(Ruling),
    Stop {
        rows: u64,
        /// Whether the stop was not requested, as when the daemon was shut down.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        interrupted: bool,
    },
    /// An event from a newer Blockgauge, which this version can ignore.
    #[serde(other)]
    Unknown,
}

/// The first event of a segment: the state that a replay needs to begin from.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default)]
pub(crate) struct SegmentStart {
    pub version: u32,
    pub program: String,
    /// The run's name, such as a serial number.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// The test that a script performs in the run. A `[[test]]` is named by its own events.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub test: Option<String>,
    /// The file name of the bench file's copy.
    pub bench: Option<String>,
    /// The copy's length. A bench file that is cut short can still be valid, and lack a limit.
    pub bench_bytes: Option<u64>,
    /// A random ID that all the segments of a run share.
    pub run: Option<String>,
    pub tares: BTreeMap<Arc<str>, f64>,
    #[serde(default, skip_serializing_if = "FirstUnits::is_empty")]
    pub units: FirstUnits,
    /// Whether this segment continues the previous one, which was interrupted.
    pub resumed: bool,
    /// When the run ends as incomplete, unless it has been stopped.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub deadline: Option<Timestamp>,
    pub around_alarms_s: Option<f64>,
    /// Whether the rows mark the start of every record. If not, records at a high rate may share a
    /// timestamp.
    pub marks_records: bool,
    /// The alarm list at the start.
    pub alarms: Option<Box<Alarms>>,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub(crate) struct RecordedAlarm {
    pub channel: Arc<str>,
    pub level: Option<Level>,
    pub cause: Option<Cause>,
    pub value: Option<f64>,
}

/// What a source has done since its last such event.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default)]
pub(crate) struct SourceNote {
    pub name: Arc<str>,
    /// The channels that it feeds, apart from those that earlier events list.
    pub channels: Vec<Arc<str>>,
    /// The numbers of good and of damaged records.
    pub records: u64,
    pub damaged: u64,
    /// Whether it is unable to receive from here on.
    pub lost: bool,
}

/// A verdict that does not come from the samples. It can only make the run's verdict worse.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub(crate) struct Ruling {
    pub verdict: VerdictKind,
    pub reason: String,
}

/// Something that is missing from a recording.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
pub(crate) struct Gap {
    pub cause: GapCause,
    pub count: u64,
    #[serde(serialize_with = "to_the_microsecond")]
    pub from: Timestamp,
    #[serde(serialize_with = "to_the_microsecond")]
    pub to: Timestamp,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum GapCause {
    /// Datagrams that the kernel lost.
    Dropped,
    /// Samples refused because `max_channels` was reached.
    Refused,
    /// Samples that could not be written.
    Unwritten,
    /// Events that could not be written.
    UnwrittenEvents,
    /// Samples left out by `around_alarms`.
    Skipped,
    /// Stalls of the daemon, during which samples got inaccurate times.
    Stalled,
    #[serde(other)]
    Unknown,
}

fn to_the_microsecond<S: Serializer>(time: &Timestamp, out: S) -> Result<S::Ok, S::Error> {
    out.collect_str(&format_args!("{time:.6}"))
}

fn needs_guard(text: &str) -> bool {
    let starts_formula = |first: char| "=+-@'＝＋－＠".contains(first) || first.is_whitespace();
    text.starts_with(starts_formula)
}

/// Prevents CSV injection: puts an apostrophe before text that a spreadsheet could take for a formula.
pub(crate) fn guard(text: &str) -> Cow<'_, str> {
    if needs_guard(text) {
        format!("'{text}").into()
    } else {
        text.into()
    }
}

/// Undoes [`guard`].
pub(crate) fn unguard(cell: &str) -> &str {
    let guarded = cell.strip_prefix('\'').filter(|text| needs_guard(text));
    guarded.unwrap_or(cell)
}

/// Appends a user's text as one guarded CSV cell.
pub(crate) fn push_cell(line: &mut String, text: &str) {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'_');
    if text.bytes().all(is_plain) {
        return line.push_str(text);
    }
    let text = guard(text);
    // Some spreadsheets split at semicolons and tabs as well.
    if text.contains([',', '"', '\n', '\r', ';', '\t']) {
        line.extend(["\"", &text.replace('"', "\"\""), "\""]);
    } else {
        line.push_str(&text);
    }
}

/// Appends the shortest text that parses back to `value`, or `NaN` for a fault.
pub(crate) fn push_value(line: &mut String, value: Option<f64>) {
    push_exact(line, value.unwrap_or(f64::NAN));
}

/// Formats timestamps. It keeps the last one's text, of which the next usually shares all or most.
#[derive(Default)]
pub(crate) struct TimeWriter {
    micros: Option<i64>,
    text: String,
}

impl TimeWriter {
    /// Appends `micros` since 1970 in RFC 3339.
    #[inline]
    pub fn push(&mut self, line: &mut String, micros: i64) {
        if self.micros != Some(micros) {
            self.move_to(micros);
        }
        line.push_str(&self.text);
    }

    fn move_to(&mut self, micros: i64) {
        const SECOND: i64 = 1_000_000;
        let second = micros.div_euclid(SECOND);
        if self
            .micros
            .replace(micros)
            .map(|last| last.div_euclid(SECOND))
            == Some(second)
        {
            self.text.truncate(self.text.len() - "000000Z".len());
        } else {
            let time = Timestamp::from_second(second).unwrap_or(Timestamp::MAX);
            self.text = time.strftime("%Y-%m-%dT%H:%M:%S.").to_string();
        }
        // The leading 1 keeps the zeros.
        let mut digits = itoa::Buffer::new();
        self.text
            .push_str(&digits.format(SECOND + micros.rem_euclid(SECOND))[1..]);
        self.text.push('Z');
    }
}

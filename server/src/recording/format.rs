//! Version 1 of the recording format, which `docs/recording.md` specifies.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use jiff::Timestamp;
use serde::{Deserialize, Serialize, Serializer};

use crate::base::number::push_exact;
use crate::model::bench::{Alarms, Cause, FirstUnits, Level, Recollection};

pub(crate) const VERSION: u32 = 1;
pub(super) const HEADER: &str = "time,channel,value,unit\n";
/// From the first row on that four columns cannot place.
pub(crate) const LATE_HEADER: &str = "time,channel,value,unit,late_us,waited_us\n";
pub(crate) const LATE_COLUMN: &str = "late_us";
/// A take's first line holds the whole alarm list.
pub(crate) const MAX_NOTE_BYTES: u64 = 64 << 20;
const EVENTS_ENDING: &str = ".events.jsonl";

/// A row's place in time, in microseconds since 1970.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Placing {
    /// The sample's own time.
    pub time: i64,
    /// When its record arrived, and when the bench took it. Rows are in the order of `taken`.
    pub arrived: i64,
    pub taken: i64,
    pub begins_record: bool,
}

impl Placing {
    /// What a row of four columns means: it begins a record if its time is not that of the row before.
    pub fn plain(time: i64, before: Option<i64>) -> Self {
        Self {
            time,
            arrived: time,
            taken: time,
            begins_record: before != Some(time),
        }
    }
}

/// A line of the events file.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub(crate) struct Note {
    #[serde(serialize_with = "to_the_microsecond")]
    pub time: Timestamp,
    #[serde(flatten)]
    pub what: What,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub(crate) enum What {
    Start(Start),
    /// The bench file changed, and this is its copy.
    Bench {
        bench: String,
    },
    Trip(Alarm),
    Clear(Alarm),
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
    /// A command went to its device.
    Command {
        name: String,
        value: Option<f64>,
    },
    /// What a function such as `integral` remembered when the take started.
    Memory(Box<Recollection>),
    /// No alarm is near, so no rows follow for a while.
    Pause,
    Gap(Gap),
    Stop {
        rows: u64,
        /// Whether nobody asked for it, as when the daemon was shut down.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        interrupted: bool,
    },
    /// Something that a later Blockgauge notes, and that this one can do without.
    #[serde(other)]
    Unknown,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default)]
pub(crate) struct Start {
    pub version: u32,
    pub program: String,
    /// That of the run, such as a serial number.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// The copy of the bench file.
    pub bench: Option<String>,
    pub tares: BTreeMap<Arc<str>, f64>,
    #[serde(default, skip_serializing_if = "FirstUnits::is_empty")]
    pub units: FirstUnits,
    /// Whether the daemon was restarted during the take before.
    pub resumed: bool,
    pub around_alarms_s: Option<f64>,
    /// Whether the rows mark every record's start. Without it, a flood's records may share a time.
    pub marks_records: bool,
    /// The alarm list as it stood.
    pub alarms: Option<Box<Alarms>>,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub(crate) struct Alarm {
    pub channel: Arc<str>,
    pub level: Option<Level>,
    pub cause: Option<Cause>,
    pub value: Option<f64>,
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
    /// Samples that the table of channels had no room for.
    Refused,
    /// Samples that the disk did not take.
    Unwritten,
    /// Events that the disk did not take.
    UnwrittenEvents,
    /// Samples that were near no alarm.
    Skipped,
    /// Stalls of the daemon, whose samples have no true time.
    Stalled,
    #[serde(other)]
    Unknown,
}

fn to_the_microsecond<S: Serializer>(time: &Timestamp, out: S) -> Result<S::Ok, S::Error> {
    out.collect_str(&format_args!("{time:.6}"))
}

/// What a list of runs needs of a take's first line.
#[derive(Clone, Debug, Deserialize)]
pub(crate) struct Head {
    pub time: Timestamp,
    pub name: Option<String>,
    #[serde(default)]
    pub resumed: bool,
}

/// The files of one unbroken stretch of recording, whose names all begin with one stem.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct TakeFiles {
    pub folder: PathBuf,
    pub stem: String,
}

/// A take's files of samples, with their numbers.
pub(crate) type Parts = Vec<(u64, PathBuf)>;

impl TakeFiles {
    /// The take after all those in `folder`. Numbers keep takes in order even if the clock is wrong.
    pub(super) fn next_in(folder: &Path, start: Timestamp) -> io::Result<Self> {
        let numbers = names_in(folder)?.into_iter();
        let last = numbers.filter_map(|name| take_number(&name)).max();
        let number = last.unwrap_or(0).saturating_add(1);
        Ok(Self {
            folder: folder.to_owned(),
            stem: format!("{number:04}-{}", start.strftime("%Y%m%dT%H%M%SZ")),
        })
    }

    /// The takes that have a file in `folder`, in order, each with its [parts](Self::parts).
    pub fn all_in(folder: &Path) -> io::Result<Vec<(Self, Parts)>> {
        let mut takes = BTreeMap::new();
        for name in names_in(folder)? {
            let path = folder.join(&name);
            if let Some(take) = Self::of(&path) {
                let key = (take_number(&take.stem), take.stem.clone());
                let (_, parts) = takes.entry(key).or_insert((take, Parts::new()));
                parts.extend(part_of(&name).map(|(_, part)| (part, path)));
            }
        }
        takes.values_mut().for_each(|(_, parts)| parts.sort());
        Ok(takes.into_values().collect())
    }

    /// The take that a file of samples or of events belongs to.
    pub fn of(path: &Path) -> Option<Self> {
        let name = path.file_name()?.to_str()?;
        let stem = name.strip_suffix(EVENTS_ENDING).or_else(|| {
            let (stem, _) = part_of(name)?;
            take_number(stem).map(|_| stem)
        })?;
        let folder = path.parent().filter(|folder| *folder != Path::new(""));
        Some(Self {
            folder: folder.unwrap_or(Path::new(".")).to_owned(),
            stem: stem.to_owned(),
        })
    }

    pub fn events(&self) -> PathBuf {
        self.folder.join(format!("{}{EVENTS_ENDING}", self.stem))
    }

    pub fn head(&self) -> Option<Head> {
        let file = io::BufReader::new(fs::File::open(self.events()).ok()?);
        let mut lines = serde_json::Deserializer::from_reader(io::Read::take(file, MAX_NOTE_BYTES));
        Head::deserialize(&mut lines).ok()
    }

    pub(super) fn samples(&self, part: u64) -> PathBuf {
        self.folder.join(format!("{}.{part:04}.csv", self.stem))
    }

    pub(super) fn bench_name(&self, copy: u64) -> String {
        format!("{}.bench-{copy}.toml", self.stem)
    }

    /// Its files of samples, in order.
    pub fn parts(&self) -> io::Result<Parts> {
        let own = |name: String| {
            let (stem, part) = part_of(&name)?;
            (stem == self.stem).then(|| (part, self.folder.join(&name)))
        };
        let mut parts: Vec<_> = names_in(&self.folder)?
            .into_iter()
            .filter_map(own)
            .collect();
        parts.sort();
        Ok(parts)
    }
}

fn names_in(folder: &Path) -> io::Result<Vec<String>> {
    let name = |entry: fs::DirEntry| entry.file_name().to_string_lossy().into_owned();
    let names = fs::read_dir(folder)?.map(|entry| entry.map(name));
    // macOS puts a `._` file beside each one on a USB stick.
    let is_hidden =
        |name: &io::Result<String>| name.as_ref().is_ok_and(|name| name.starts_with('.'));
    names.filter(|name| !is_hidden(name)).collect()
}

fn take_number(name: &str) -> Option<u64> {
    let (number, time) = name.split_once('-')?;
    jiff::civil::DateTime::strptime("%Y%m%dT%H%M%SZ", time.get(..16)?).ok()?;
    number.parse().ok()
}

fn part_of(name: &str) -> Option<(&str, u64)> {
    let (stem, part) = name.strip_suffix(".csv")?.rsplit_once('.')?;
    Some((stem, part.parse().ok()?))
}

fn needs_guard(text: &str) -> bool {
    let starts_formula = |first: char| "=+-@'＝＋－＠".contains(first) || first.is_whitespace();
    text.starts_with(starts_formula)
}

/// `text` as a cell that no spreadsheet takes for a formula.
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

/// Appends the fewest digits that read back as `value`, or `NaN` for a fault.
pub(crate) fn push_value(line: &mut String, value: Option<f64>) {
    push_exact(line, value.unwrap_or(f64::NAN));
}

/// Writes times, and works out the calendar only once for each second.
#[derive(Default)]
pub(crate) struct TimeWriter {
    second: Option<i64>,
    text: String,
}

impl TimeWriter {
    /// Appends `micros` since 1970 in RFC 3339.
    pub fn push(&mut self, line: &mut String, micros: i64) {
        let (second, fraction) = (micros.div_euclid(1_000_000), micros.rem_euclid(1_000_000));
        if self.second.replace(second) != Some(second) {
            let time = Timestamp::from_second(second).unwrap_or(Timestamp::MAX);
            self.text = time.strftime("%Y-%m-%dT%H:%M:%S.").to_string();
        }
        line.push_str(&self.text);
        for place in [100_000, 10_000, 1000, 100, 10, 1] {
            line.push(char::from(b'0' + (fraction / place % 10) as u8));
        }
        line.push('Z');
    }
}

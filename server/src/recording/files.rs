//! The names of a recording's files, and how a folder of them divides into segments.

use std::collections::BTreeMap;
use std::io::BufRead;
use std::path::{Path, PathBuf};
use std::{fs, io};

use jiff::Timestamp;
use serde::Deserialize;

use super::format::{JournalEntry, JournalEvent, MAX_ENTRY_BYTES};

const EVENTS_ENDING: &str = ".events.jsonl";

/// The fields of a segment's first event that the list of runs needs.
#[derive(Clone, Debug, Deserialize)]
pub(crate) struct SegmentHeader {
    pub time: Timestamp,
    #[serde(default)]
    pub version: u32,
    pub name: Option<String>,
    pub test: Option<String>,
    pub run: Option<String>,
    pub deadline: Option<Timestamp>,
    #[serde(default)]
    pub resumed: bool,
}

impl SegmentHeader {
    /// Returns the ID of the run that `segment` belongs to. A segment of an earlier release has none, so its stem
    /// stands in.
    pub fn run_id<'a>(&'a self, segment: &'a SegmentFiles) -> &'a str {
        self.run.as_ref().unwrap_or(&segment.stem)
    }
}

/// The files of one segment, an uninterrupted period of recording. Their names all begin with `stem`.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct SegmentFiles {
    pub folder: PathBuf,
    pub stem: String,
}

/// A segment's sample files, with their part numbers.
pub(crate) type Parts = Vec<(u64, PathBuf)>;

impl SegmentFiles {
    /// Names a segment that follows all those in `folder`. Sequence numbers keep the order even if the clock
    /// is wrong.
    pub(super) fn next_in(folder: &Path, start: Timestamp) -> io::Result<Self> {
        let numbers = names_in(folder)?.into_iter();
        let last = numbers.filter_map(|name| segment_number(&name)).max();
        let number = last.unwrap_or(0).saturating_add(1);
        Ok(Self {
            folder: folder.to_owned(),
            stem: format!("{number:04}-{}", start.strftime("%Y%m%dT%H%M%SZ")),
        })
    }

    /// Returns the segments in `folder` in order, each with its [parts](Self::parts).
    pub fn all_in(folder: &Path) -> io::Result<Vec<(Self, Parts)>> {
        let mut segments = BTreeMap::new();
        for name in names_in(folder)? {
            let path = folder.join(&name);
            if let Some(segment) = Self::of(&path) {
                let key = (segment_number(&segment.stem), segment.stem.clone());
                let (_, parts) = segments.entry(key).or_insert((segment, Parts::new()));
                parts.extend(part_of(&name).map(|(_, part)| (part, path)));
            }
        }
        segments
            .values_mut()
            .for_each(|(_, parts)| put_in_order(parts));
        Ok(segments.into_values().collect())
    }

    /// Returns the segment that a sample file or an events file belongs to.
    pub fn of(path: &Path) -> Option<Self> {
        let name = path.file_name()?.to_str()?;
        let stem = name.strip_suffix(EVENTS_ENDING).or_else(|| {
            let (stem, _) = part_of(name)?;
            segment_number(stem).map(|_| stem)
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

    pub fn header(&self) -> Option<SegmentHeader> {
        let file = io::BufReader::new(fs::File::open(self.events()).ok()?);
        let mut lines =
            serde_json::Deserializer::from_reader(io::Read::take(file, MAX_ENTRY_BYTES));
        SegmentHeader::deserialize(&mut lines).ok()
    }

    /// Returns the events that can still be read, however damaged the file is around them.
    pub fn intact_events(&self) -> impl Iterator<Item = JournalEvent> + use<> {
        let mut file = fs::File::open(self.events()).ok().map(io::BufReader::new);
        let lines = std::iter::from_fn(move || {
            let (mut limited, mut line) =
                (io::Read::take(file.as_mut()?, MAX_ENTRY_BYTES), Vec::new());
            (limited.read_until(b'\n', &mut line).ok()? > 0).then_some(line)
        });
        lines.filter_map(|line| {
            // A block that never reached the disk reads as zeros.
            let line = line.rsplit(|&byte| byte == 0).next()?;
            Some(serde_json::from_slice::<JournalEntry>(line).ok()?.event)
        })
    }

    /// Returns the start time in the segment's name, which is to the second.
    pub fn time_in_name(&self) -> Option<Timestamp> {
        Some(parse_stem(&self.stem)?.1)
    }

    pub(super) fn samples(&self, part: u64) -> PathBuf {
        self.folder.join(format!("{}.{part:04}.csv", self.stem))
    }

    pub(super) fn bench_name(&self, copy: u64) -> String {
        format!("{}.bench-{copy}.toml", self.stem)
    }

    /// Returns the segment's sample files in order.
    pub fn parts(&self) -> io::Result<Parts> {
        let own = |name: String| {
            let (stem, part) = part_of(&name)?;
            (stem == self.stem).then(|| (part, self.folder.join(&name)))
        };
        let mut parts: Vec<_> = names_in(&self.folder)?
            .into_iter()
            .filter_map(own)
            .collect();
        put_in_order(&mut parts);
        Ok(parts)
    }

    /// Adds the files that a listing has missed. It can miss both forms of one that is converted meanwhile.
    pub fn complete(&self, listed: Parts) -> Parts {
        let (mut parts, mut listed) = (Parts::new(), listed.into_iter().peekable());
        loop {
            let next = parts.last().map_or(1, |(part, _)| part.saturating_add(1));
            let converted = || Some((next, converted_path(&self.samples(next))));
            let found = listed.next_if(|(part, _)| *part <= next);
            let found = found
                .or_else(|| converted().filter(|(part, path)| *part < u64::MAX && path.exists()));
            match found.or_else(|| listed.next()) {
                Some(part) => parts.push(part),
                None => return parts,
            }
        }
    }
}

/// Returns the name that a closed sample file has once it is converted.
pub(crate) fn converted_path(csv: &Path) -> PathBuf {
    csv.with_extension("parquet")
}

/// Returns `path`, or its replacement if it is a sample file that has been converted.
pub(crate) fn present_path(path: &Path) -> PathBuf {
    let is_gone = is_csv(path) && SegmentFiles::of(path).is_some() && !path.exists();
    let converted = is_gone
        .then(|| converted_path(path))
        .filter(|it| it.exists());
    converted.unwrap_or_else(|| path.to_owned())
}

pub(super) fn is_csv(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending == "csv")
}

/// Sorts `parts`. Of one that exists in both forms, the CSV file is kept, since it is the original.
fn put_in_order(parts: &mut Parts) {
    parts.sort();
    parts.dedup_by(|(_, later), (_, earlier)| *later == converted_path(earlier));
}

fn names_in(folder: &Path) -> io::Result<Vec<String>> {
    let name = |entry: fs::DirEntry| entry.file_name().to_string_lossy().into_owned();
    let names = fs::read_dir(folder)?.map(|entry| entry.map(name));
    // macOS puts a `._` file beside each one on a USB stick.
    let is_hidden =
        |name: &io::Result<String>| name.as_ref().is_ok_and(|name| name.starts_with('.'));
    names.filter(|name| !is_hidden(name)).collect()
}

fn segment_number(name: &str) -> Option<u64> {
    Some(parse_stem(name)?.0)
}

fn parse_stem(name: &str) -> Option<(u64, Timestamp)> {
    let (number, time) = name.split_once('-')?;
    let time = jiff::civil::DateTime::strptime("%Y%m%dT%H%M%SZ", time.get(..16)?).ok()?;
    let time = jiff::tz::Offset::UTC.to_timestamp(time).ok()?;
    Some((number.parse().ok()?, time))
}

fn part_of(name: &str) -> Option<(&str, u64)> {
    let name = name
        .strip_suffix(".csv")
        .or(name.strip_suffix(".parquet"))?;
    let (stem, part) = name.rsplit_once('.')?;
    Some((stem, part.parse().ok()?))
}

//! Writes the journal of a segment: its events file, and the copies of the bench file that events refer to.

use std::io;
use std::path::PathBuf;

use jiff::Timestamp;

use super::files::SegmentFiles;
use super::format::{GapCause, JournalEntry, JournalEvent, SegmentStart, TYPED_SEPARATOR};
use super::gaps::Gaps;
use super::lines::LineFile;
use crate::base::files::is_private;
use crate::setup::copy_for_recording;

/// The most events that are queued while the disk is failing.
const MAX_WAITING: usize = 1 << 17;

#[derive(Default)]
pub(super) struct Journal {
    pub start: SegmentStart,
    start_time: Timestamp,
    /// The bench file's path. If that file is private, so are its copies.
    pub bench_file: Option<PathBuf>,
    /// The bench file at the start.
    bench_text: String,
    copies: u64,
    pub open: Option<LineFile>,
    waiting: Vec<JournalEntry>,
    /// The gaps that have not been written yet.
    pub gaps: Gaps,
}

impl Journal {
    pub fn new(start: SegmentStart, start_time: Timestamp, bench_text: String) -> Self {
        Self {
            start,
            start_time,
            bench_text,
            ..Self::default()
        }
    }

    /// Continues in `file`, and writes the start event if it is empty.
    pub fn open(&mut self, segment: &SegmentFiles, mut file: LineFile) -> io::Result<()> {
        if file.length == 0 {
            file = file.begin(self.first_line(segment))?;
            file.reserve();
            file.sync()?;
        }
        self.open = Some(file);
        Ok(())
    }

    fn first_line(&mut self, segment: &SegmentFiles) -> io::Result<Vec<u8>> {
        let has_copy = |name: &String| segment.folder.join(name).exists();
        if !self.bench_text.is_empty() && !self.start.bench.as_ref().is_some_and(has_copy) {
            let (name, bytes) = self.copy(segment, &self.bench_text.clone())?;
            (self.start.bench, self.start.bench_bytes) = (Some(name), Some(bytes));
        }
        let (time, event) = (self.start_time, JournalEvent::Start(self.start.clone()));
        lines([&JournalEntry { time, event }])
    }

    /// Queues `entries`, and writes the bench file copies that they refer to.
    pub fn add(&mut self, segment: Option<&SegmentFiles>, entries: Vec<JournalEntry>) {
        for mut entry in entries {
            let mut fits = self.waiting.len() < MAX_WAITING;
            if let JournalEvent::Bench { bench, bench_bytes } = &mut entry.event {
                match segment.map(|segment| self.copy(segment, bench)) {
                    Some(Ok((name, bytes))) => (*bench, *bench_bytes) = (name, Some(bytes)),
                    _ => fits = false,
                }
            }
            if fits {
                self.waiting.push(entry);
            } else {
                let time = entry.time.as_microsecond();
                self.gaps.add(GapCause::UnwrittenEvents, 1, time, time);
            }
        }
    }

    /// Writes the queued events, then the gaps and `last` with the timestamp `time`. After an error, events
    /// and gaps stay queued.
    pub fn flush(&mut self, time: Timestamp, last: Option<JournalEvent>) -> io::Result<()> {
        let closing = self.gaps.iter().map(JournalEvent::Gap).chain(last);
        let closing: Vec<_> = closing.map(|event| JournalEntry { time, event }).collect();
        let lines = lines(self.waiting.iter().chain(&closing))?;
        if let Some(file) = self.open.as_mut().filter(|_| !lines.is_empty()) {
            if self.waiting.iter().any(is_typed_line) {
                file.make_private();
            }
            file.append(&lines)?;
            file.reserve();
            (self.waiting, self.gaps) = Default::default();
        }
        Ok(())
    }

    /// Writes a copy of the bench file, and syncs it before any event refers to it. Returns its name and length.
    fn copy(&mut self, segment: &SegmentFiles, text: &str) -> io::Result<(String, u64)> {
        self.copies += 1;
        let name = segment.bench_name(self.copies);
        let file = LineFile::create(segment.folder.join(&name))?;
        if self.bench_file.as_deref().is_some_and(is_private) {
            file.make_private();
        }
        let file = file.begin(Ok(copy_for_recording(text).into()))?;
        file.sync()?;
        Ok((name, file.length))
    }
}

/// Returns whether `entry` holds a line that was typed to a port, which may be a password.
fn is_typed_line(entry: &JournalEntry) -> bool {
    matches!(&entry.event, JournalEvent::Command { name, .. } if name.contains(TYPED_SEPARATOR))
}

fn lines<'a>(entries: impl IntoIterator<Item = &'a JournalEntry>) -> io::Result<Vec<u8>> {
    let mut lines = Vec::new();
    for entry in entries {
        serde_json::to_writer(&mut lines, entry)?;
        lines.push(b'\n');
    }
    Ok(lines)
}

//! The events file of a take, and the copies of the bench file that it names.

use std::io;

use jiff::Timestamp;

use super::capture::Gaps;
use super::format::{GapCause, Note, Start, TakeFiles, What};
use super::lines::LineFile;
use crate::setup::copy_for_recording;

/// The events that may wait for a disk that fails.
const MAX_WAITING: usize = 1 << 17;

pub(super) struct Journal {
    start: Start,
    start_time: Timestamp,
    /// The bench file at the start.
    bench_text: String,
    copies: u64,
    pub open: Option<LineFile>,
    waiting: Vec<Note>,
    /// What is missing and has yet to be noted.
    pub gaps: Gaps,
}

impl Journal {
    pub fn new(start: Start, start_time: Timestamp, bench_text: String) -> Self {
        Self {
            start,
            start_time,
            bench_text,
            copies: 0,
            open: None,
            waiting: Vec::new(),
            gaps: Gaps::default(),
        }
    }

    /// Goes on with `file`, and begins it if it is empty.
    pub fn open(&mut self, take: &TakeFiles, mut file: LineFile) -> io::Result<()> {
        if file.length == 0 {
            if let Err(error) = self.first_line(take).and_then(|line| file.append(&line)) {
                file.remove_if_empty();
                return Err(error);
            }
            file.reserve();
        }
        self.open = Some(file);
        Ok(())
    }

    fn first_line(&mut self, take: &TakeFiles) -> io::Result<Vec<u8>> {
        let has_copy = |name: &String| take.folder.join(name).exists();
        if !self.bench_text.is_empty() && !self.start.bench.as_ref().is_some_and(has_copy) {
            self.start.bench = Some(self.copy(take, &self.bench_text.clone())?);
        }
        let (time, what) = (self.start_time, What::Start(self.start.clone()));
        lines([&Note { time, what }])
    }

    /// Queues `notes`, and makes the copies that they name.
    pub fn add(&mut self, take: Option<&TakeFiles>, notes: Vec<Note>) {
        for mut note in notes {
            let mut fits = self.waiting.len() < MAX_WAITING;
            if let What::Bench { bench } = &mut note.what {
                match take.map(|take| self.copy(take, bench)) {
                    Some(Ok(name)) => *bench = name,
                    _ => fits = false,
                }
            }
            if fits {
                self.waiting.push(note);
            } else {
                let time = note.time.as_microsecond();
                self.gaps.add(GapCause::UnwrittenEvents, 1, time, time);
            }
        }
    }

    /// Writes what waits, then the gaps as of `time`, then `last`. What the disk refuses goes on waiting.
    pub fn flush(&mut self, time: Timestamp, last: Option<What>) -> io::Result<()> {
        let closing = self.gaps.iter().map(What::Gap).chain(last);
        let closing: Vec<_> = closing.map(|what| Note { time, what }).collect();
        let lines = lines(self.waiting.iter().chain(&closing))?;
        if let Some(file) = self.open.as_mut().filter(|_| !lines.is_empty()) {
            file.append(&lines)?;
            file.reserve();
            (self.waiting, self.gaps) = Default::default();
        }
        Ok(())
    }

    fn copy(&mut self, take: &TakeFiles, text: &str) -> io::Result<String> {
        self.copies += 1;
        let name = take.bench_name(self.copies);
        let mut file = LineFile::create(take.folder.join(&name))?;
        let written = file.append(copy_for_recording(text).as_bytes());
        if written.is_err() {
            file.remove_if_empty();
        }
        written.map(|()| name)
    }
}

fn lines<'a>(notes: impl IntoIterator<Item = &'a Note>) -> io::Result<Vec<u8>> {
    let mut lines = Vec::new();
    for note in notes {
        serde_json::to_writer(&mut lines, note)?;
        lines.push(b'\n');
    }
    Ok(lines)
}

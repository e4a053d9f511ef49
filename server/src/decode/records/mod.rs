//! The pipeline for text: split into lines and frames, clean, parse, and then deliver to the sink
//! or log the rejection.
//!
//! This file does the splitting. The submodules add the later steps to [`RecordReader`].

mod documents;
mod resolve;
mod single;
mod templates;

use std::collections::VecDeque;

use super::detect::Formats;
use super::frames::{self, LinePart};
use super::log::Log;
use super::marks::{COLON, FRAME, HASH, Marks};
use super::pairs::Leads;
use super::pattern::Matcher;
use super::tables::Tables;
use super::templates::Templates;
use super::{Format, ReadOptions, Reason, Sink, clean, json};
use crate::base::clock::Moment;

/// The state that all of a source's senders share, and the buffers that each record reuses.
#[derive(Debug)]
pub struct SharedState {
    pub formats: Formats,
    /// The source's `pattern`, which replaces the built-in formats.
    pub matcher: Option<Matcher>,
    pub log: Log,
    /// Whether a record's only sample is named by the topic or query, whatever its own name.
    pub renames_lone_sample: bool,
    /// Whether the text is a polled instrument's answer.
    pub is_answer: bool,
    /// Whether the last line of pairs ended in a remark, which an indented line may continue.
    has_remark: bool,
    templates: Templates,
    leads: Leads,
    /// Hashes of the names and units in the last ambiguous records, newest first.
    ambiguous: VecDeque<u64>,
    scratch: String,
}

impl SharedState {
    /// Creates the state for a source with these `options`.
    pub fn new(options: &ReadOptions) -> Self {
        Self {
            formats: Formats::new(options),
            matcher: options.pattern.as_ref().map(Matcher::new),
            log: Log::default(),
            renames_lone_sample: false,
            is_answer: false,
            has_remark: false,
            templates: Templates::default(),
            leads: Leads::default(),
            ambiguous: VecDeque::new(),
            scratch: String::new(),
        }
    }

    /// Puts `port` before the names of unnamed columns.
    pub fn name_columns_after(&mut self, port: Option<&str>) {
        self.formats.rows.name_after(port);
        self.templates = Templates::default();
    }

    fn allows(&self, format: Format) -> bool {
        self.matcher.is_none() && self.formats.fixed.is_none_or(|fixed| fixed == format)
    }
}

/// The state of a line that has been partly read.
#[derive(Clone, Copy, Debug, Default)]
pub struct LineState {
    /// Whether the line's start was missed, so that its first record must be dropped.
    pub is_cut: bool,
    /// Whether the line has contained a frame. Text outside frames is then rejected.
    is_framed: bool,
}

/// Reads the text that one sender sent at one moment. It only borrows state, and lives for one
/// read.
pub struct RecordReader<'a, S> {
    shared: &'a mut SharedState,
    tables: &'a mut Tables,
    json_lines: &'a mut json::Lines,
    sink: &'a mut S,
    now: Moment,
    /// The lines of the packet that are still to be read.
    following: &'a str,
    follows_reset: bool,
}

impl<'a, S: Sink> RecordReader<'a, S> {
    /// Starts a read for the sender that `tables` and `json_lines` belong to.
    #[inline]
    pub fn new(
        shared: &'a mut SharedState,
        tables: &'a mut Tables,
        json_lines: &'a mut json::Lines,
        now: Moment,
        sink: &'a mut S,
    ) -> Self {
        tables.heard(now);
        shared.formats.batch.takes_words = sink.takes_words();
        Self {
            shared,
            tables,
            json_lines,
            sink,
            now,
            following: "",
            follows_reset: false,
        }
    }

    /// Reads all of a datagram, a message or an answer.
    pub fn packet(&mut self, text: &'a str) {
        self.shared.log.keep(text, false);
        if self.document(text) {
            return;
        }
        self.following = self.templated_lines(text, true);
        while !self.following.is_empty() {
            let (line, following) = split_line(self.following).unwrap_or((self.following, ""));
            self.following = following;
            if !line.is_empty() {
                self.line(line, Marks::of(line), LineState::default());
            }
            self.following = self.templated_lines(self.following, true);
        }
        self.end_json_lines();
    }

    /// Reads the whole records in `text`, which continues `line`, and returns what is left.
    pub fn stream<'t>(&mut self, mut text: &'t str, line: &mut LineState) -> &'t str {
        if !line.is_cut && !line.is_framed {
            text = self.templated_lines(text, false);
        }
        while let Some((whole, rest)) = split_line(text) {
            self.line(whole, Marks::of(whole), std::mem::take(line));
            text = self.templated_lines(rest, false);
        }
        self.frames(text, line)
    }

    /// Reads `text`, which is the rest of `line`. `marks` are those of `text`.
    #[inline(always)]
    fn line(&mut self, mut text: &str, mut marks: Marks, mut line: LineState) {
        // In a line with a colon, `#` starts StatsD tags and does not end a frame.
        if marks.any(FRAME | HASH) && (marks.any(FRAME) || !marks.any(COLON)) {
            text = self.frames(text, &mut line);
            marks = Marks::of(text);
        }
        if line.is_framed {
            self.piece(LinePart::Stray(text), &mut line);
        } else if !line.is_cut {
            self.record(text, marks);
        }
    }

    /// Reads the whole frames that `text` starts with, and returns what is left.
    fn frames<'t>(&mut self, mut text: &'t str, line: &mut LineState) -> &'t str {
        while self.shared.allows(Format::Row)
            && let Some((piece, rest)) = frames::split(text, line.is_framed)
        {
            self.piece(piece, line);
            text = rest;
        }
        text
    }

    fn piece(&mut self, piece: LinePart<'_>, line: &mut LineState) {
        match piece {
            _ if line.is_cut => {}
            LinePart::Frame(text) => self.unusual_record(text),
            LinePart::Stray(text) if text.chars().all(clean::is_padding) => {}
            LinePart::Stray(text) => self.reject(text, Reason::BrokenFrame),
        }
        *line = LineState {
            is_cut: false,
            is_framed: true,
        };
    }
}

/// Splits `text` around its first CR or LF.
#[inline]
fn split_line(text: &str) -> Option<(&str, &str)> {
    let end = memchr::memchr2(b'\n', b'\r', text.as_bytes())?;
    Some((&text[..end], &text[end + 1..]))
}

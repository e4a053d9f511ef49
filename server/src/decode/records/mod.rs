//! Takes text through its steps: lines, frames, cleaning, a format, and then the sink or the log.

mod documents;
mod known;
mod settle;
mod single;

use std::collections::VecDeque;

use super::detect::Formats;
use super::frames::{self, Piece};
use super::log::Log;
use super::marks::{COLON, FRAME, HASH, Marks};
use super::pairs::Leads;
use super::pattern::Matcher;
use super::shapes::Shapes;
use super::tables::Tables;
use super::{Format, ReadOptions, Reason, Sink, clean, json};
use crate::base::clock::Moment;

/// What outlasts a record and is the same for all of a source's senders.
#[derive(Debug)]
pub struct Shared {
    pub formats: Formats,
    /// Reads records in place of the formats.
    pub matcher: Option<Matcher>,
    pub log: Log,
    pub json_lines: json::Lines,

    /// Whether a record's only sample takes the topic's name, whatever its own.
    pub renames_lone_sample: bool,
    /// Whether the text is a polled instrument's answer.
    pub is_answer: bool,
    shapes: Shapes,
    leads: Leads,
    /// The shapes of the last records that were in doubt.
    doubted: VecDeque<u64>,
    scratch: String,
}

impl Shared {
    /// Reads as `options` say.
    pub fn new(options: &ReadOptions) -> Self {
        Self {
            formats: Formats::new(options),
            matcher: options.pattern.as_ref().map(Matcher::new),
            log: Log::default(),
            json_lines: json::Lines::default(),

            renames_lone_sample: false,
            is_answer: false,
            shapes: Shapes::default(),
            leads: Leads::default(),
            doubted: VecDeque::new(),
            scratch: String::new(),
        }
    }

    /// Puts `port` before the names of unnamed columns.
    pub fn name_columns_after(&mut self, port: Option<&str>) {
        self.formats.rows.name_after(port);
        self.shapes = Shapes::default();
    }

    fn allows(&self, format: Format) -> bool {
        self.matcher.is_none() && self.formats.fixed.is_none_or(|fixed| fixed == format)
    }
}

/// How far the line in hand has been read.
#[derive(Clone, Copy, Debug, Default)]
pub struct Line {
    /// Whether its start is lost, so that its first record must be dropped.
    pub is_cut: bool,
    /// Whether it has had a frame.
    is_framed: bool,
}

/// Reads what one sender sent at one moment.
pub struct Records<'a, S> {
    shared: &'a mut Shared,
    tables: &'a mut Tables,
    sink: &'a mut S,
    now: Moment,
    /// The lines of the packet that are still to be read.
    following: &'a str,
    follows_reset: bool,
}

impl<'a, S: Sink> Records<'a, S> {
    /// Reads for the sender that `tables` belong to.
    #[inline]
    pub fn new(
        shared: &'a mut Shared,
        tables: &'a mut Tables,
        now: Moment,
        sink: &'a mut S,
    ) -> Self {
        tables.heard(now);
        shared.formats.batch.takes_words = sink.takes_words();
        Self {
            shared,
            tables,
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
        self.following = self.known_lines(text, true);
        while !self.following.is_empty() {
            let (line, following) = split_line(self.following).unwrap_or((self.following, ""));
            self.following = following;
            if !line.is_empty() {
                self.line(line, Marks::of(line), Line::default());
            }
            self.following = self.known_lines(self.following, true);
        }
        self.end_json_lines();
    }

    /// Reads the whole records in `text`, which continues `line`, and returns what is left.
    pub fn stream<'t>(&mut self, mut text: &'t str, line: &mut Line) -> &'t str {
        if !line.is_cut && !line.is_framed {
            text = self.known_lines(text, false);
        }
        while let Some((whole, rest)) = split_line(text) {
            self.line(whole, Marks::of(whole), std::mem::take(line));
            text = self.known_lines(rest, false);
        }
        self.frames(text, line)
    }

    /// Reads `text`, which has `marks` and ends `line`.
    #[inline(always)]
    fn line(&mut self, mut text: &str, mut marks: Marks, mut line: Line) {
        // With a colon, a `#` begins the tags of StatsD.
        if marks.any(FRAME | HASH) && (marks.any(FRAME) || !marks.any(COLON)) {
            text = self.frames(text, &mut line);
            marks = Marks::of(text);
        }
        if line.is_framed {
            self.piece(Piece::Stray(text), &mut line);
        } else if !line.is_cut {
            self.record(text, marks);
        }
    }

    /// Reads the whole frames that `text` starts with, and returns what is left.
    fn frames<'t>(&mut self, mut text: &'t str, line: &mut Line) -> &'t str {
        while self.shared.allows(Format::Row)
            && let Some((piece, rest)) = frames::split(text, line.is_framed)
        {
            self.piece(piece, line);
            text = rest;
        }
        text
    }

    fn piece(&mut self, piece: Piece<'_>, line: &mut Line) {
        match piece {
            _ if line.is_cut => {}
            Piece::Frame(text) => self.unusual_record(text),
            Piece::Stray(text) if text.chars().all(clean::is_padding) => {}
            Piece::Stray(text) => self.reject(text, Reason::BrokenFrame),
        }
        *line = Line {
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

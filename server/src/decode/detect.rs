//! Format detection: tries each format's parser in turn, and uses the first that understands the
//! whole record.

use super::batch::Batch;
use super::json::{self, Json};
use super::marks::{BAR, BRACE, COLON, EQUALS, FRAME, Marks, SECTION, SPACE, TAB};
use super::row::{self, Rows};
use super::statsd::{self, Minus};
use super::tables::Tables;
use super::tags::Tags;
use super::{
    Format, ReadOptions, Reason, esphome, frames, graphite, influx, nmea, pairs, teleplot,
};

/// A record without its padding and prefixes.
#[derive(Clone, Copy, Debug)]
pub struct TextRecord<'a> {
    /// The text, trimmed.
    pub text: &'a str,
    /// The text with any tabs at its ends, which stand for empty cells.
    pub cells: &'a str,
    pub marks: Marks,
    /// Whether a log prefix was removed, so that the text is a message of its own.
    pub has_prefix: bool,
    /// Whether the line before set the same StatsD gauge to zero.
    pub follows_reset: bool,
}

impl TextRecord<'_> {
    /// Returns what a StatsD gauge's `-n` means here: a value after a reset, and otherwise `usual`.
    #[inline]
    fn minus_or(self, usual: Minus) -> Minus {
        if self.follows_reset {
            Minus::Value
        } else {
            usual
        }
    }
}

/// The parsers of all formats, with the buffers that they reuse for each record.
#[derive(Debug)]
pub struct Formats {
    /// The one format to read, if the source names one.
    pub fixed: Option<Format>,
    pub batch: Batch,
    pub json: Json,
    pub rows: Rows,
    tags: Tags,
    scratch: String,
}

impl Formats {
    /// Creates the parsers for a source with these `options`.
    pub fn new(options: &ReadOptions) -> Self {
        Self {
            fixed: options.format,
            batch: Batch::naming_from(&options.name_from),
            json: Json::new(options.name_from.clone()),
            rows: Rows::new(&options.columns),
            tags: Tags::default(),
            scratch: String::new(),
        }
    }

    /// Stages the samples of `record`, and returns its format.
    #[inline(always)]
    pub fn read(&mut self, record: TextRecord<'_>, tables: &mut Tables) -> Result<Format, Reason> {
        match self.fixed {
            None => self.detect(record, tables),
            Some(format) => self.read_fixed(format, record, tables),
        }
    }

    #[inline(always)]
    fn detect(&mut self, record: TextRecord<'_>, tables: &mut Tables) -> Result<Format, Reason> {
        let TextRecord { text, marks, .. } = record;
        if marks.any(FRAME)
            && let Some(read) = nmea::read(text, &mut self.batch)
        {
            return read;
        }
        if marks.any(BRACE)
            && let Some(document) = json_in(text)
        {
            return self
                .json
                .read(document, &mut self.batch)
                .map(|()| Format::Json);
        }
        if marks.any(BAR) && !text.starts_with('>') {
            let minus = record.minus_or(Minus::Unknown);
            // This bypasses `fits`, whose closure would add a call to the busiest path.
            if statsd::read(text, minus, &mut self.tags, &mut self.batch).is_some() {
                return Ok(Format::Statsd);
            }
            self.batch.clear();
            // Teleplot's older clients end their lists of points with `|g` too.
            let is_points = || marks.any(SECTION) || teleplot::has_several_points(text);
            if statsd::looks_like(text) && !is_points() {
                return Err(Reason::Malformed(Format::Statsd));
            }
        }
        self.detect_others(record, tables)
    }

    /// Tries the remaining formats. It is separate so that `detect` stays small enough to inline.
    #[inline(never)]
    fn detect_others(
        &mut self,
        record: TextRecord<'_>,
        tables: &mut Tables,
    ) -> Result<Format, Reason> {
        let TextRecord { text, marks, .. } = record;
        let has_arrow = text.starts_with('>');
        if marks.any(FRAME) && frames::looks_like(text) {
            return self.read_frame(text, false, tables);
        }
        if marks.any(COLON | BAR)
            && self.fits(|all| teleplot::read(text, marks, false, &mut all.batch))
        {
            return Ok(Format::Teleplot);
        }
        if marks.any(EQUALS) && marks.any(SPACE) && self.fits(|all| all.influx(text, false)) {
            return Ok(Format::Influx);
        }
        if marks.any(SPACE | TAB)
            && self.fits(|all| graphite::read(text, false, &mut all.tags, &mut all.batch))
        {
            return Ok(Format::Graphite);
        }
        if text.starts_with('[') && self.fits(|all| esphome::read(text, &mut all.batch)) {
            return Ok(Format::Pairs);
        }
        // No row of numbers parses as labelled pairs, so pairs can be tried first. That way `Temp:
        // 21` is not mistaken for a row of two cells after a banner of two words.
        let unmarked = if has_arrow { &text[1..] } else { text };
        if marks.any(COLON | EQUALS)
            && self.fits(|all| pairs::read_labelled(unmarked, &mut all.batch))
        {
            return Ok(Format::Pairs);
        }
        if self.fits(|all| all.row(record.cells, marks, false, tables)) {
            return Ok(Format::Row);
        }
        if self.fits(|all| all.unlabelled_pairs(record, tables)) {
            return Ok(Format::Pairs);
        }
        Err(if has_arrow || text.contains('§') {
            Reason::Malformed(Format::Teleplot)
        } else if text.contains("{\"") || text.contains("\":") {
            Reason::Malformed(Format::Json)
        } else {
            Reason::Unrecognised
        })
    }

    #[inline(never)]
    fn read_fixed(
        &mut self,
        format: Format,
        record: TextRecord<'_>,
        tables: &mut Tables,
    ) -> Result<Format, Reason> {
        let TextRecord { text, marks, .. } = record;
        let batch = &mut self.batch;
        let read = match format {
            Format::Json => {
                return self
                    .json
                    .read(json_in(text).unwrap_or(text), batch)
                    .map(|()| format);
            }
            Format::Nmea => {
                return nmea::read(text, batch).unwrap_or(Err(Reason::Malformed(format)));
            }
            Format::Statsd => {
                let minus = record.minus_or(Minus::Change);
                statsd::read(text, minus, &mut self.tags, batch)
            }
            Format::Teleplot => teleplot::read(text, marks, true, batch),
            Format::Influx => self.influx(text, true),
            Format::Graphite => graphite::read(text, true, &mut self.tags, batch),
            Format::Row if frames::looks_like(text) => return self.read_frame(text, true, tables),
            Format::Row => self.row(record.cells, marks, true, tables),
            Format::Pairs => {
                pairs::read_labelled(text, batch).or_else(|| self.unlabelled_pairs(record, tables))
            }
        };
        read.map(|()| format).ok_or(Reason::Malformed(format))
    }

    /// Runs a parser and returns whether it succeeded. If not, whatever it staged is discarded.
    #[inline(always)]
    fn fits(&mut self, read: impl FnOnce(&mut Self) -> Option<()>) -> bool {
        let fits = read(self).is_some();
        if !fits {
            self.batch.clear();
        }
        fits
    }

    fn influx(&mut self, text: &str, is_fixed: bool) -> Option<()> {
        influx::read(
            text,
            is_fixed,
            &mut self.tags,
            &mut self.scratch,
            &mut self.batch,
        )
    }

    fn read_frame(
        &mut self,
        text: &str,
        is_fixed: bool,
        tables: &mut Tables,
    ) -> Result<Format, Reason> {
        let row = frames::inside(text)
            .ok_or(Reason::BrokenFrame)?
            .trim_matches(' ');
        let read = self.row(row, Marks::of(row), is_fixed, tables);
        read.map(|()| Format::Row)
            .ok_or(Reason::Malformed(Format::Row))
    }

    #[inline]
    fn row(&mut self, text: &str, marks: Marks, is_fixed: bool, tables: &mut Tables) -> Option<()> {
        if marks.any(COLON)
            && let Some(header) = row::labels(text)
        {
            tables.set_header(header);
            return Some(());
        }
        self.rows
            .read(text, marks, is_fixed, tables, &mut self.batch)
    }

    fn unlabelled_pairs(&mut self, record: TextRecord<'_>, tables: &Tables) -> Option<()> {
        let TextRecord { text, marks, .. } = record;
        self.batch.clear();
        let Some((reading, unit)) = pairs::lone(text) else {
            let fits = self.fits(|all| pairs::read_alternating(text, marks, &mut all.batch))
                || self.fits(|all| pairs::read_with_units(text, record.has_prefix, &mut all.batch))
                || self.fits(|all| pairs::read_lists(text, &mut all.batch));
            return fits.then_some(());
        };
        self.rows.read_lone(reading, unit, tables, &mut self.batch);
        Some(())
    }
}

fn json_in(record: &str) -> Option<&str> {
    if json::looks_like(record) {
        Some(record)
    } else {
        json::after_prefix(record)
    }
}

//! Reads a table a block at a time, and finds its way back to a block.

use std::fs::File;
use std::io::{Seek, SeekFrom};
use std::sync::Arc;

use super::CsvTable;
use super::input::LineInput;
use super::plain::PlainRows;
use crate::import::block::{BlockSource, Bookmark, RowBlock};
use crate::import::table_layout::TableShape;
use crate::import::time_column::TimeColumn;
use crate::recording::format::RowTiming;

/// All that a table has learnt from the rows before a block.
struct TableBookmark {
    /// The offset in the table's text, and the number of the line before it.
    offset: u64,
    line: u64,
    steps_taken: u64,
    times: TimeColumn,
    time_text: String,
    first_raised: Option<String>,
    time: i64,
    timing: Option<RowTiming>,
    are_text: Vec<Option<bool>>,
}

impl CsvTable {
    fn fill_rows(&mut self, block: &mut RowBlock) -> anyhow::Result<bool> {
        for column in &mut self.columns {
            let index = || block.series_index(&column.name, column.unit.as_deref());
            column.series = (column.is_text == Some(false)).then(index);
        }
        let mut plain = PlainRows::of(self);
        loop {
            if let Some(plain) = &mut plain {
                self.read_plain_rows(plain, block)?;
            }
            if block.is_full() {
                return Ok(true);
            }
            if !self.advance()? {
                return Ok(false);
            }
            block.bad_cell = self.samples(block).err();
            block.end_row(self.time, self.timing);
            if block.bad_cell.is_some() {
                return Ok(true);
            }
        }
    }
}

impl BlockSource for CsvTable {
    fn fill(&mut self, block: &mut RowBlock) -> anyhow::Result<bool> {
        let has_more = self.fill_rows(block);
        block.is_wide = self.layout.shape == TableShape::Wide;
        block.is_elapsed = self.times.is_elapsed;
        has_more
    }

    fn remarks(&self) -> &[String] {
        &self.remarks
    }

    fn bookmark(&self) -> Option<Bookmark> {
        self.text_offset.filter(|_| !self.is_unfinished)?;
        Some(Arc::new(TableBookmark {
            offset: self.reader.get_ref().get_ref().offset(),
            line: self.line(),
            steps_taken: self.steps_taken,
            times: self.times.clone(),
            time_text: self.time_text.clone(),
            first_raised: self.first_raised.clone(),
            time: self.time,
            timing: self.timing,
            are_text: self.columns.iter().map(|it| it.is_text).collect(),
        }))
    }

    fn seek(&mut self, row: u64, bookmark: Option<&Bookmark>) -> anyhow::Result<u64> {
        let bookmark = bookmark.and_then(|it| it.downcast_ref::<TableBookmark>());
        let Some((bookmark, text_offset)) = bookmark.zip(self.text_offset) else {
            return Ok(0);
        };
        // A recording's file may have been converted since it was opened. What is open can still be read through.
        let Ok(mut file) = File::open(&self.path) else {
            return Ok(0);
        };
        file.seek(SeekFrom::Start(text_offset + bookmark.offset))?;
        *self.reader.get_mut().get_mut() = LineInput::new(file, bookmark.offset);
        self.lines_bypassed += bookmark.line.saturating_sub(self.line());
        (self.steps_taken, self.time) = (bookmark.steps_taken, bookmark.time);
        (self.times, self.timing) = (bookmark.times.clone(), bookmark.timing);
        self.time_text.clone_from(&bookmark.time_text);
        self.first_raised.clone_from(&bookmark.first_raised);
        for (column, &is_text) in self.columns.iter_mut().zip(&bookmark.are_text) {
            column.is_text = is_text;
        }
        Ok(row)
    }
}

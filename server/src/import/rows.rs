//! What one file holds, in the order of time: a table's rows, or a capture's records.

use std::io::{Cursor, Read};
use std::path::Path;
use std::sync::Arc;

use anyhow::bail;
use indicatif::ProgressBar;

use super::capture::{Capture, is_candump};
use super::head::Head;
use super::record::Record;
use super::sorted::Sorted;
use super::table::Table;
use super::{Log, text};
use crate::model::config::Config;

pub(super) enum Rows {
    Table(Box<Table>),
    Sorted(Box<Sorted>),
    Capture(Box<Capture>),
}

impl Rows {
    /// `config` spells the names of a file that is no recording.
    pub fn open(
        path: &Path,
        log: &Log,
        config: Option<&Arc<Config>>,
        progress: &ProgressBar,
    ) -> anyhow::Result<Self> {
        let mut rest = text::open(path, log.spelling.encoding, progress)?;
        let (start, whole_lines) = text::beginning(&mut rest)?;
        let head = match (Head::find(&start[..whole_lines]), config) {
            (Ok(head), _) => head,
            (Err(error), None) => return Err(error),
            (Err(error), Some(config)) => {
                let trial = Box::new(Cursor::new(start[..whole_lines].to_vec()));
                if log.dbc.is_none() && start.split(|&byte| byte == b'\n').take(8).any(is_candump) {
                    bail!("this is a log of CAN frames: name their DBC file with --dbc");
                } else if log.dbc.is_none() && !Capture::new(trial, log, config).advance()? {
                    return Err(error);
                }
                let whole = Box::new(Cursor::new(start).chain(rest));
                return Ok(Self::Capture(Box::new(Capture::new(whole, log, config))));
            }
        };
        let table = Table::new(path, head, (start, rest), &log.spelling, config)?;
        Ok(match table.is_unsorted() {
            true => Self::Sorted(Box::new(Sorted::of(table)?)),
            false => Self::Table(Box::new(table)),
        })
    }

    /// Moves on, and tells whether there was more.
    #[inline]
    pub fn advance(&mut self) -> anyhow::Result<bool> {
        match self {
            Self::Table(table) => table.advance(),
            Self::Sorted(sorted) => sorted.advance(),
            Self::Capture(capture) => capture.advance(),
        }
    }

    /// That of what was read last, and whether it counts from the log's own zero.
    #[inline]
    pub fn time(&self) -> (i64, bool) {
        match self {
            Self::Table(table) => (table.time, table.times.is_elapsed),
            Self::Sorted(sorted) => (sorted.time, sorted.is_elapsed),
            Self::Capture(capture) => (capture.time, capture.times.is_elapsed),
        }
    }

    /// What was left out or assumed.
    pub fn remarks(&self) -> &[String] {
        match self {
            Self::Table(table) => &table.remarks,
            Self::Sorted(sorted) => &sorted.remarks,
            Self::Capture(capture) => &capture.remarks,
        }
    }

    /// What was read last, unless that is a table's row.
    #[inline]
    pub fn record(&self) -> Option<&Record> {
        match self {
            Self::Table(_) => None,
            Self::Sorted(sorted) => Some(&sorted.record),
            Self::Capture(capture) => Some(&capture.record),
        }
    }
}

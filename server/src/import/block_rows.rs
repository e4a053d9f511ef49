//! A position in the rows of a [`BlockSource`]. After the first block, a thread reads a few blocks ahead.

use std::sync::mpsc::{self, Receiver, Sender};

use anyhow::{Context, anyhow};

use super::block::{BlockSample, BlockSource, Bookmark, RowBlock};
use super::steady::SteadyOffers;
use crate::base::clock::Moment;
use crate::base::threads::spawn;
use crate::decode::{Refusal, Sink};
use crate::model::bench::Feed;
use crate::recording::format::RowTiming;

const BLOCKS_AHEAD: usize = 4;

/// A block, and the state of its source before and after it.
struct ReadBlock {
    rows: RowBlock,
    bookmark: Option<Bookmark>,
    remarks_before: Vec<String>,
    /// If no block follows: the final remarks, or the error that stopped the reading.
    end: Option<anyhow::Result<Vec<String>>>,
}

impl ReadBlock {
    fn of(source: &mut dyn BlockSource, mut rows: RowBlock) -> Self {
        let (bookmark, remarks_before) = (source.bookmark(), source.remarks().to_vec());
        rows.clear();
        let end = match source.fill(&mut rows) {
            Ok(true) => None,
            Ok(false) => Some(Ok(source.remarks().to_vec())),
            Err(error) => Some(Err(error)),
        };
        Self {
            rows,
            bookmark,
            remarks_before,
            end,
        }
    }
}

enum Supply {
    /// A short file never needs a thread.
    Direct(Box<dyn BlockSource>),
    ReadAhead {
        filled: Receiver<ReadBlock>,
        spare: Sender<RowBlock>,
    },
    Ended,
}

/// A row of a file, which can be found again.
#[derive(Clone)]
pub(super) struct RowPosition {
    row: u64,
    /// The first row of its block, and the source's bookmark for that.
    block_start: u64,
    bookmark: Option<Bookmark>,
}

pub(super) struct BlockRows {
    supply: Supply,
    block: RowBlock,
    bookmark: Option<Bookmark>,
    end: Option<anyhow::Result<Vec<String>>>,
    /// The number of rows before the block.
    block_start: u64,
    /// The index of the current row in the block.
    row: usize,
    /// For each series of the block, its channel's index and the generation of the table for which that holds.
    channels: Vec<Option<(u64, usize)>>,
    offers: SteadyOffers,
    pub remarks: Vec<String>,
}

impl BlockRows {
    /// Stands before the first row.
    pub fn new(source: Box<dyn BlockSource>) -> Self {
        Self {
            supply: Supply::Direct(source),
            block: RowBlock::default(),
            bookmark: None,
            end: None,
            block_start: 0,
            row: 0,
            channels: Vec::new(),
            offers: SteadyOffers::default(),
            remarks: Vec::new(),
        }
    }

    /// Moves to the next row. Returns `false` at the end of the file.
    pub fn advance(&mut self) -> anyhow::Result<bool> {
        Ok(self.advance_in_block() || self.next_block()?)
    }

    /// Moves to the next row if that needs no reading, and returns whether it did.
    #[inline]
    pub fn advance_in_block(&mut self) -> bool {
        let has_more = self.row + 1 < self.block.len();
        self.row += usize::from(has_more);
        has_more
    }

    fn next_block(&mut self) -> anyhow::Result<bool> {
        while self.end.is_none() && !matches!(self.supply, Supply::Ended) {
            let read = self.read_block()?;
            self.block_start += self.block.len() as u64;
            let played = std::mem::replace(&mut self.block, read.rows);
            if let Supply::ReadAhead { spare, .. } = &self.supply {
                // The thread has ended if it has read the last block.
                spare.send(played).ok();
            }
            (self.bookmark, self.end, self.row) = (read.bookmark, read.end, 0);
            self.remarks = read.remarks_before;
            self.channels.clear();
            self.channels.resize(self.block.series.len(), None);
            if self.block.len() > 0 {
                return Ok(true);
            }
        }
        self.supply = Supply::Ended;
        if let Some(end) = self.end.take() {
            self.remarks = end?;
        }
        Ok(false)
    }

    fn read_block(&mut self) -> anyhow::Result<ReadBlock> {
        if self.block.len() > 0 {
            self.supply = match std::mem::replace(&mut self.supply, Supply::Ended) {
                Supply::Direct(source) => read_ahead(source)?,
                supply => supply,
            };
        }
        let read = match &mut self.supply {
            Supply::Direct(source) => Some(ReadBlock::of(&mut **source, RowBlock::default())),
            Supply::ReadAhead { filled, .. } => filled.recv().ok(),
            Supply::Ended => None,
        };
        read.context("its reader has stopped")
    }

    /// Returns the time of the last row that can be reached without reading.
    pub fn last_time_in_block(&self) -> i64 {
        self.block.time(self.block.len() - 1)
    }

    /// Returns the position of the current row.
    pub fn position(&self) -> RowPosition {
        RowPosition {
            row: self.block_start + self.row as u64,
            block_start: self.block_start,
            bookmark: self.bookmark.clone(),
        }
    }

    /// Moves to `position`, in a file that was just opened.
    pub fn seek(&mut self, position: &RowPosition) -> anyhow::Result<()> {
        if let Supply::Direct(source) = &mut self.supply {
            self.block_start = source.seek(position.block_start, position.bookmark.as_ref())?;
        }
        while self.block_start + self.block.len() as u64 <= position.row {
            anyhow::ensure!(self.next_block()?, "it has been cut short");
        }
        self.row = position.row.saturating_sub(self.block_start) as usize;
        Ok(())
    }

    #[inline]
    pub fn is_wide(&self) -> bool {
        self.block.is_wide
    }

    #[inline]
    pub fn is_elapsed(&self) -> bool {
        self.block.is_elapsed
    }

    #[inline]
    pub fn time(&self) -> i64 {
        self.block.time(self.row)
    }

    #[inline]
    pub fn timing(&self) -> Option<RowTiming> {
        self.block.timing(self.row)
    }

    /// Returns the channel of the current row's first sample.
    pub fn first_name(&self) -> Option<&str> {
        let first = self.block.samples_of(self.row).first()?;
        Some(self.block.named(*first).name)
    }

    /// Feeds the rows from the current one on, for as long as nothing happens in them.
    /// `moment` gives a row's moment if it may be played. Returns the number of rows and their last moment, if any.
    #[inline]
    pub fn play_steady(
        &mut self,
        moment: impl Fn(i64) -> Option<Moment>,
        feed: &mut Feed<'_>,
    ) -> Option<(usize, Moment)> {
        (self.offers.is_due() && self.timing().is_none()).then_some(())?;
        let present = feed.generation();
        let channel = |series: usize| Some(self.channels[series].filter(|it| it.0 == present)?.1);
        let taken = (self.offers).offer(&self.block, self.row, channel, moment, feed)?;
        self.row += taken.0;
        Some(taken)
    }

    /// Feeds the current row's samples, and returns their number. Calls `ignored` with each that is of a computed
    /// channel.
    #[inline]
    pub fn play(
        &mut self,
        feed: &mut Feed<'_>,
        mut ignored: impl FnMut(&str),
    ) -> anyhow::Result<usize> {
        let samples = self.block.samples_of(self.row);
        for &sample in samples {
            let series = sample.series as usize;
            match &mut self.channels[series] {
                Some((generation, index)) if *generation == feed.generation() => {
                    let unit = self.block.series[series].unit.as_deref();
                    feed.sample_at(*index, sample.reading(), unit);
                }
                channel => *channel = feed_by_name(&self.block, sample, feed, &mut ignored),
            }
        }
        let count = samples.len();
        if self.row + 1 == self.block.len()
            && let Some(error) = self.block.bad_cell.take()
        {
            return Err(error);
        }
        Ok(count)
    }
}

/// Feeds a sample, and returns the channel table's generation and the channel's index if it was accepted.
#[inline(never)]
fn feed_by_name(
    block: &RowBlock,
    sample: BlockSample,
    feed: &mut Feed<'_>,
    ignored: &mut dyn FnMut(&str),
) -> Option<(u64, usize)> {
    let sample = block.named(sample);
    match feed.sample(sample) {
        Ok(()) => return Some((feed.generation(), feed.index_of(sample.name)?)),
        Err(Refusal::Computed) => ignored(sample.name),
        Err(_) => {}
    }
    None
}

/// Starts a thread that reads `source` to its end, or until its blocks are not wanted any more.
fn read_ahead(mut source: Box<dyn BlockSource>) -> anyhow::Result<Supply> {
    let (deliver, filled) = mpsc::sync_channel(BLOCKS_AHEAD);
    let (spare, spares) = mpsc::channel();
    let read_all = move || {
        loop {
            let read = ReadBlock::of(&mut *source, spares.try_recv().unwrap_or_default());
            let is_last = read.end.is_some();
            if deliver.send(read).is_err() || is_last {
                return;
            }
        }
    };
    spawn("read-ahead", read_all).map_err(|cause| anyhow!(cause))?;
    Ok(Supply::ReadAhead { filled, spare })
}

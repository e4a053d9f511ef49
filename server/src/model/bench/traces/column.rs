//! A trace's columns, and the time that they stand for.

use std::time::Duration;

use crate::base::clock::Moment;
use crate::base::conversion::Conversion;
use crate::model::bench::{Extent, Level, TREND_COLUMNS};

/// One for each pixel across the screen.
pub const TRACE_COLUMNS: usize = 320;

pub type Columns = [Column; TRACE_COLUMNS];

/// The range of the samples in one pixel column. It is packed because a channel has 1,600 of them.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C, packed)]
pub struct Column {
    low: f64,
    high: f64,
    flags: u8,
}

const FAULT: u8 = 1;
/// The column may have a sample beyond a limit that did not apply at the time.
const EXCUSED: u8 = 2;
/// The column has a sample that broke a conditional limit of this level while the limit applied.
const WARNING: u8 = 4;
const ALARM: u8 = 8;

impl Column {
    pub const EMPTY: Self = Self {
        low: f64::INFINITY,
        high: f64::NEG_INFINITY,
        flags: 0,
    };

    /// Creates a column from data that does not say when limits applied. With `may_be_disarmed`, it
    /// is never drawn as a violation.
    pub fn from_extent(extent: Option<Extent>, may_be_disarmed: bool) -> Self {
        extent.map_or(Self::EMPTY, |Extent { low, high }| Self {
            low,
            high,
            flags: if may_be_disarmed { EXCUSED } else { 0 },
        })
    }

    /// Stretches a coarse trend to full width, eight columns for each of its own.
    pub fn widen(coarse: &[Option<Extent>; TREND_COLUMNS], may_be_disarmed: bool) -> Columns {
        let wide = |index| coarse[index * TREND_COLUMNS / TRACE_COLUMNS];
        std::array::from_fn(|index| Self::from_extent(wide(index), may_be_disarmed))
    }

    /// Merges `columns` into one.
    pub fn over(columns: &[Self]) -> Self {
        let mut whole = Self::EMPTY;
        columns.iter().for_each(|&column| whole.merge(column));
        whole
    }

    pub fn extent(self) -> Option<Extent> {
        let (low, high) = (self.low, self.high);
        (low <= high).then_some(Extent { low, high })
    }

    /// Returns the column in another unit.
    pub(super) fn converted(self, conversion: Conversion) -> Self {
        self.extent().map_or(self, |Extent { low, high }| Self {
            low: conversion.apply(low),
            high: conversion.apply(high),
            flags: self.flags,
        })
    }

    pub fn has_fault(self) -> bool {
        self.flags & FAULT != 0
    }

    /// Returns the worst level that the column may be drawn in, where its values are beyond a
    /// limit.
    pub fn blame(self) -> Option<Level> {
        match self.flags {
            flags if flags & EXCUSED == 0 || flags & ALARM != 0 => Some(Level::Alarm),
            flags if flags & WARNING != 0 => Some(Level::Warning),
            _ => None,
        }
    }

    /// The worst level that its samples are known to have reached, whatever the limits are now.
    pub fn known_breach(self) -> Option<Level> {
        self.blame().filter(|_| self.flags & EXCUSED != 0)
    }

    #[inline]
    pub(super) fn add(&mut self, value: f64) {
        self.merge(Self {
            low: value,
            high: value,
            flags: 0,
        });
    }

    pub(super) fn add_fault(&mut self) {
        self.flags |= FAULT;
    }

    pub(super) fn add_breach(&mut self, level: Level, disarmed: bool) {
        self.flags |= match level {
            _ if disarmed => EXCUSED,
            Level::Warning => WARNING,
            Level::Alarm => ALARM,
        };
    }

    #[inline]
    pub(super) fn merge(&mut self, other: Self) {
        // These compile to branchless code. A branch would be mispredicted on noisy data.
        self.low = if other.low < self.low {
            other.low
        } else {
            self.low
        };
        self.high = if other.high > self.high {
            other.high
        } else {
            self.high
        };
        self.flags |= other.flags;
    }
}

/// The time range of a chart. Columns are numbered from the start of the run, so that a sample
/// stays in its column and the chart does not shimmer as it scrolls.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Window {
    pub span: Duration,
    /// The number of its first column, which is negative if that lies before the start.
    pub first: i64,
}

impl Window {
    /// Returns the window that has `moment` in `column`.
    pub fn with(span: Duration, moment: Moment, column: usize) -> Self {
        Self {
            span,
            first: number_of(moment, span) - column as i64,
        }
    }

    pub fn up_to(span: Duration, moment: Moment) -> Self {
        Self::with(span, moment, TRACE_COLUMNS - 1)
    }

    /// The first moment after it.
    pub fn end(self) -> Moment {
        start_of(self.first + TRACE_COLUMNS as i64, self.span)
    }
}

pub(super) fn number_of(moment: Moment, span: Duration) -> i64 {
    (u128::from(moment.0) * TRACE_COLUMNS as u128 / span.as_micros()) as i64
}

pub(super) fn start_of(number: i64, span: Duration) -> Moment {
    let micros = (number.max(0) as u128 * span.as_micros()).div_ceil(TRACE_COLUMNS as u128);
    Moment(micros.try_into().unwrap_or(u64::MAX))
}

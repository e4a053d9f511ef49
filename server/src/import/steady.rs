//! Finds the records that repeat the channels of the one before, and offers them to the bench's bulk path.

use super::block::RowBlock;
use crate::base::clock::Moment;
use crate::model::bench::Feed;

/// So many records are offered at first, and twice as many after each offer that was taken whole.
const FIRST_OFFER: usize = 16;
/// After an offer of which less than [`FIRST_OFFER`] was taken, up to this many records are played one by one.
const LONGEST_PAUSE: usize = 1024;

/// Paces the offers, so that a log in which something happens all the time loses little by them.
#[derive(Default)]
pub(super) struct SteadyOffers {
    size: usize,
    /// The number of records until the next offer, and how many that was at first.
    wait: usize,
    pause: usize,
    times: Vec<Moment>,
}

impl SteadyOffers {
    /// Counts a record, and returns whether an offer should follow it.
    #[inline]
    pub fn is_due(&mut self) -> bool {
        self.wait = self.wait.saturating_sub(1);
        self.wait == 0
    }

    /// Offers the records that follow the one in the rows `last` of `block`. `channel` gives a series' channel, and
    /// `moment` a row's moment if it may be played. Returns the number of rows taken and their last moment, if any.
    /// The block's last row is never taken.
    pub fn offer(
        &mut self,
        block: &RowBlock,
        last: std::ops::Range<usize>,
        channel: impl Fn(usize) -> Option<usize>,
        moment: impl Fn(i64) -> Option<Moment>,
        feed: &mut Feed<'_>,
    ) -> Option<(usize, Moment)> {
        let (height, start) = (last.len(), block.first_sample(last.end));
        let model = &block.samples[block.first_sample(last.start)..start];
        let id_of = |series: usize| {
            channel(series).filter(|&id| feed.is_in_unit(id, block.series[series].unit.as_deref()))
        };
        let ids: Option<Vec<_>> = model.iter().map(|it| id_of(it.series as usize)).collect();
        let (ids, width) = (ids.unwrap_or_default(), model.len());
        self.size = self
            .size
            .max(FIRST_OFFER + feed.channel_count() / width.max(1));
        self.times.clear();
        let firsts = (last.end..block.len().saturating_sub(height)).step_by(height);
        for first in firsts.take(if ids.is_empty() { 0 } else { self.size }) {
            let (time, next) = (block.time(first), first + height);
            let samples = &block.samples[block.first_sample(first)..block.first_sample(next)];
            let is_alike = samples.len() == width
                && (samples.iter().zip(model)).all(|(own, model)| own.series == model.series);
            let is_one_record = block.is_wide
                || block.time(first - 1) < time
                    && block.time(next - 1) == time
                    && block.time(next) > time;
            match moment(time).filter(|_| is_alike && is_one_record) {
                Some(moment) => self.times.push(moment),
                None => break,
            }
        }
        let raws = |column: usize| {
            let own = block.samples[start + column..].iter().step_by(width);
            own.map(|sample| sample.raw)
        };
        let taken = feed.take_steady(&ids, &self.times, raws);
        let is_cut_by_block = last.end + (taken + 1) * height >= block.len();
        if taken == self.size {
            self.size *= 2;
        } else if !is_cut_by_block {
            self.size = taken;
        }
        self.pause = match taken >= FIRST_OFFER || is_cut_by_block {
            true => 0,
            false => (2 * self.pause + 1).min(LONGEST_PAUSE),
        };
        self.wait = self.pause;
        Some((taken * height, *self.times[..taken].last()?))
    }
}

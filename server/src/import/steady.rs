//! Offers the rows of a block to the bench's bulk path, and holds back in a log in which something happens all the time.

use super::block::RowBlock;
use crate::base::clock::Moment;
use crate::model::bench::{Feed, SteadyStretch};

/// An offer has paid for itself if this many samples were taken for each channel.
const SAMPLES_THAT_PAY: usize = 4;
/// After offers that have not, up to this many records are played one by one, and one more for each channel.
const LONGEST_PAUSE: usize = 1024;

#[derive(Default)]
pub(super) struct SteadyOffers {
    /// The number of records until the next offer, and how many that was at first.
    wait: usize,
    pause: usize,
    stretch: SteadyStretch,
}

impl SteadyOffers {
    /// Counts a record, and returns whether an offer should follow it.
    #[inline]
    pub fn is_due(&mut self) -> bool {
        self.wait = self.wait.saturating_sub(1);
        self.wait == 0
    }

    /// Offers the whole records of `block` from row `first` on. `channel` gives a series' channel, and `moment`
    /// a row's moment if it may be played. Returns the number of rows taken and their last moment, if any.
    #[inline(never)]
    pub fn offer(
        &mut self,
        block: &RowBlock,
        first: usize,
        channel: impl Fn(usize) -> Option<usize>,
        moment: impl Fn(i64) -> Option<Moment>,
        feed: &mut Feed<'_>,
    ) -> Option<(usize, Moment)> {
        let series = block.series.iter().enumerate();
        let series = series.map(|(index, series)| (channel(index), series.unit.as_deref()));
        let records = block.records_from(first).map_while(|rows| {
            let moment = moment(block.time(rows.start))?;
            let samples = block.samples_in(rows).iter();
            Some((moment, samples.map(|it| (it.series as usize, it.raw))))
        });
        let taken = feed.take_steady(series, records, &mut self.stretch);
        let (samples, channels) = (
            taken.map_or(0, |_| self.stretch.order.len()),
            feed.channel_count(),
        );
        self.pause = match samples > SAMPLES_THAT_PAY * channels {
            true => 0,
            false => (2 * self.pause + 1).min(LONGEST_PAUSE + channels),
        };
        self.wait = self.pause;
        let (records, last) = taken?;
        Some((
            block.records_from(first).nth(records - 1)?.end - first,
            last,
        ))
    }
}

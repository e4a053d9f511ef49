//! `--from` and `--to`.

use std::time::Duration;

use anyhow::{Context, bail};

use super::time::TimeColumn;
use super::written::{DAY, SECOND, Written};
use super::{DateOrder, Timeline};
use crate::base::clock::Moment;

/// One end of the part of a log that is wanted.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Bound(Form);

#[derive(Clone, Copy, Debug)]
enum Form {
    SinceStart(Duration),
    /// In microseconds: the time of day, or what an undated log's clock shows.
    Clock(i64),
    Dated(Written),
}

impl std::str::FromStr for Bound {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let form = match Written::of(text) {
            Some(Written::Count(seconds)) => Duration::try_from_secs_f64(seconds)
                .ok()
                .map(Form::SinceStart),
            Some(Written::Clock(time)) => Some(Form::Clock(time)),
            Some(Written::ShortClock(minutes)) => Some(Form::Clock(minutes * 60 * SECOND)),
            Some(dated) => Some(Form::Dated(dated)),
            None => humantime::parse_duration(text.trim_start_matches('+'))
                .ok()
                .map(Form::SinceStart),
        };
        form.map(Self)
            .ok_or("write a time such as \"2026-03-01 03:12\", 03:12 or, from the start, 90s")
    }
}

impl Bound {
    /// A time of day is the first such at `earliest` or later.
    pub(super) fn moment(
        self,
        timeline: &Timeline,
        earliest: Moment,
        order: Option<DateOrder>,
    ) -> anyhow::Result<Moment> {
        let time = match self.0 {
            Form::SinceStart(elapsed) => return Ok(Moment::START + elapsed),
            Form::Clock(time) if timeline.is_elapsed => time,
            Form::Clock(time) => timeline
                .next_on_the_wall(earliest, time % DAY)
                .context("there is no such time")?,
            Form::Dated(_) if timeline.is_elapsed => {
                bail!("the log has no dates: give the time from its start, as in 90s")
            }
            Form::Dated(written) => {
                let order = order.or(written.order());
                if order.is_none() && written.needs_order() {
                    bail!(
                        "the date may have the day or the month first: write it as in 2026-03-01"
                    );
                }
                let mut times = TimeColumn::new("", order, None, timeline.zone.clone());
                times
                    .read(written)
                    .map_err(|why| anyhow::anyhow!("the time {why}"))?
            }
        };
        Ok(Moment(time.saturating_sub(timeline.start).max(0) as u64))
    }
}

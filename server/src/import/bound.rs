//! Parses `--from` and `--to`, and resolves them against a log's timeline.

use std::time::Duration;

use anyhow::{Context, bail};

use super::options::DateOrder;
use super::time_cell::{DAY, SECOND, TimeCell};
use super::time_column::TimeColumn;
use super::timeline::Timeline;
use crate::base::clock::Moment;

/// The start or the end of the selected range of a log.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TimeBound(Form);

#[derive(Clone, Copy, Debug)]
enum Form {
    SinceStart(Duration),
    /// A time of day, or an elapsed time if the log has no dates, in microseconds.
    Clock(i64),
    Dated(TimeCell),
}

impl std::str::FromStr for TimeBound {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let form = match TimeCell::of(text) {
            Some(TimeCell::Count(seconds)) => Duration::try_from_secs_f64(seconds)
                .ok()
                .map(Form::SinceStart),
            Some(TimeCell::Clock(time)) => Some(Form::Clock(time)),
            Some(TimeCell::ShortClock(minutes)) => Some(Form::Clock(minutes * 60 * SECOND)),
            Some(dated) => Some(Form::Dated(dated)),
            None => humantime::parse_duration(text.trim_start_matches('+'))
                .ok()
                .map(Form::SinceStart),
        };
        form.map(Self)
            .ok_or("write a time such as \"2026-03-01 03:12\", 03:12 or, from the start, 90s")
    }
}

impl TimeBound {
    /// Resolves the bound to a moment. A time of day means its first occurrence at or after `earliest`.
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
                .next_time_of_day(earliest, time % DAY)
                .context("there is no such time")?,
            Form::Dated(_) if timeline.is_elapsed => {
                bail!("the log has no dates: give the time from its start, as in 90s")
            }
            Form::Dated(parsed) => {
                let order = order.or(parsed.order());
                if order.is_none() && parsed.needs_order() {
                    bail!(
                        "the date may have the day or the month first: write it as in 2026-03-01"
                    );
                }
                let mut times = TimeColumn::new("", order, None, timeline.zone.clone());
                times
                    .read(parsed)
                    .map_err(|why| anyhow::anyhow!("the time {why}"))?
            }
        };
        Ok(Moment(time.saturating_sub(timeline.start).max(0) as u64))
    }
}

//! Fills the screen's trends from the history at start-up, so that they continue across a restart.

use std::cmp::Reverse;

use super::History;
use super::channel::DIFFERENCE;
use crate::base::clock::Moment;
use crate::model::bench::{Column, PASTS, Past, TRACE_COLUMNS};
use crate::model::live::Live;

pub(super) fn restore_trends(history: &History, live: &Live) -> anyhow::Result<()> {
    let start = live
        .visit(|bench, _| bench.time(Moment::START))
        .as_microsecond();
    let mut channels = history.channels(None)?;
    channels.retain(|channel| channel.first < start);
    channels.sort_by_key(|channel| Reverse(channel.last));
    for channel in channels.into_iter().take(PASTS) {
        let name = &channel.name;
        let (spans, settings) =
            live.visit(|bench, _| (bench.spans_of(name), bench.settings_of(name)));
        let unit = channel.description.unit;
        let quantity = history.quantities(name, unit.clone())?.swap_remove(0);
        let mut past = Past {
            unit: unit.map(|unit| unit.trim_start_matches(DIFFERENCE).into()),
            spans: Vec::new(),
        };
        for span in spans {
            let range = start - span.as_micros() as i64..start;
            if channel.last >= range.start {
                let columns = history
                    .columns(&quantity, &range, TRACE_COLUMNS)?
                    .columns
                    .into_iter();
                let columns = columns.map(|column| {
                    Column::from_extent(column.extent(), settings.armed_when.is_some())
                });
                past.spans.push((span, columns.collect()));
            }
        }
        live.update(|bench, _| bench.recall(channel.name, past));
    }
    Ok(())
}

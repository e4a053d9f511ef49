//! `/api/history.csv`: every sample of some channels, in the format of a recording. The response is
//! streamed in parts, and merges the channels by time. If samples are missing from the range, a
//! fifth column marks the rows that stand for them.

use std::io;
use std::ops::Range;
use std::sync::Arc;

use anyhow::{Result, ensure};
use axum::body::Body;
use axum::extract::{RawQuery, State};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use tokio::sync::Semaphore;

use super::request::{HistoryRequest, describe, unknown_channel};
use crate::history::{History, Micros, Quantity, Series};
use crate::recording::format::{TimeWriter, push_cell, push_value};
use crate::serve::error::ApiError;
use crate::serve::response::download;
use crate::serve::slow_work::run_blocking;
use crate::serve::state::SharedState;

const PAGE_SAMPLES: usize = 8192;
const PART_BYTES: usize = 128 << 10;

/// Limits concurrent downloads. Each holds a page of samples for every channel, and a thread while
/// it reads.
static DOWNLOADS: Semaphore = Semaphore::const_new(4);

struct Cursor {
    quantity: Quantity,
    /// The text before and after the value in each of this channel's rows.
    cells: [String; 2],
    page: Series,
    /// For each sample of `page`, whether only the extremes around it were kept.
    thinned: Vec<bool>,
    index: usize,
    unread: Range<Micros>,
}

struct Rows {
    history: Arc<History>,
    cursors: Vec<Cursor>,
    has_kept_column: bool,
    times: TimeWriter,
    text: String,
}

impl Rows {
    /// Returns the next rows in time order, or an empty string at the end.
    fn next_part(&mut self) -> Result<String> {
        while self.text.len() < PART_BYTES {
            for cursor in &mut self.cursors {
                if cursor.index == cursor.page.len() && !cursor.unread.is_empty() {
                    let page = self
                        .history
                        .page(&cursor.quantity, &cursor.unread, PAGE_SAMPLES)?;
                    cursor.thinned = page.series.thinned_flags();
                    (cursor.page, cursor.index, cursor.unread.start) = (page.series, 0, page.end);
                }
            }
            let cursors = self.cursors.iter_mut();
            let next = cursors.filter_map(|own| Some((own.page.point(own.index)?, own)));
            let Some(((time, value), cursor)) = next.min_by_key(|(point, _)| point.0) else {
                break;
            };
            let is_thinned = cursor.thinned[cursor.index];
            ensure!(
                self.has_kept_column || !is_thinned,
                "samples were deleted from the history during the download"
            );
            cursor.index += 1;
            self.times.push(&mut self.text, time);
            self.text.push_str(&cursor.cells[0]);
            push_value(&mut self.text, Some(value));
            self.text.push_str(&cursor.cells[1]);
            if self.has_kept_column {
                self.text
                    .push_str(if is_thinned { ",extremes" } else { ",all" });
            }
            self.text.push('\n');
        }
        Ok(std::mem::take(&mut self.text))
    }
}

fn cell(text: &str) -> String {
    let mut cell = String::from(",");
    push_cell(&mut cell, text);
    cell
}

pub(in crate::serve) async fn get(
    State(state): SharedState,
    RawQuery(query): RawQuery,
) -> Result<Response, ApiError> {
    let request = HistoryRequest::new(&state, query)?;
    let permit = DOWNLOADS.try_acquire().map_err(|_| {
        let cause = "too many downloads of the history are running: try again";
        ApiError::new(StatusCode::TOO_MANY_REQUESTS, cause)
    })?;
    let begin = move || -> Result<Rows, ApiError> {
        let range = request.range()?;
        let (history, mut cursors, mut has_kept_column) = (request.history, Vec::new(), false);
        let skips_damage = request.query.skips_damage;
        for name in request.query.require_channels()?.channels {
            let (description, _) =
                describe(&state, &history, &name)?.ok_or_else(|| unknown_channel(&name))?;
            let quantities = history.quantities(&name, description.unit);
            // Oldest first, which is the order of samples that share a time.
            for quantity in quantities.map_err(ApiError::internal)?.into_iter().rev() {
                if !skips_damage
                    && history
                        .has_damage(&quantity, &range)
                        .map_err(ApiError::internal)?
                {
                    let cause = format!(
                        "some samples of {name:?} in this range are damaged: add &damaged=skip to get the rest"
                    );
                    return Err(ApiError::new(StatusCode::CONFLICT, cause));
                }
                has_kept_column = has_kept_column
                    || history
                        .has_omissions(&quantity, &range)
                        .map_err(ApiError::internal)?;
                cursors.push(Cursor {
                    cells: [
                        cell(&name) + ",",
                        cell(quantity.unit.as_deref().unwrap_or_default()),
                    ],
                    quantity,
                    page: Series::default(),
                    thinned: Vec::new(),
                    index: 0,
                    unread: range.clone(),
                });
            }
        }
        let last_heading = if has_kept_column { ",kept" } else { "" };
        Ok(Rows {
            cursors,
            history,
            has_kept_column,
            times: TimeWriter::default(),
            text: format!("time,channel,value,unit{last_heading}\n"),
        })
    };
    let start = (run_blocking(begin).await??, permit);
    let parts = futures_util::stream::try_unfold(start, async |(mut rows, permit)| {
        let next = tokio::task::spawn_blocking(move || (rows.next_part(), (rows, permit)));
        let (part, state) = next.await?;
        let part = part.map_err(io::Error::other)?;
        io::Result::Ok((!part.is_empty()).then_some((part, state)))
    });
    let kind = [(header::CONTENT_TYPE, "text/csv; charset=utf-8")];
    Ok((download("history.csv"), kind, Body::from_stream(parts)).into_response())
}

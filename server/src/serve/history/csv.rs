//! `/api/history.csv`: the samples of some channels as a table, by default in the columns of a recording. The
//! channels are merged by time. If samples are missing from the range, a further column marks the rows that stand
//! for them.

use std::ops::Range;
use std::sync::Arc;

use anyhow::{Result, ensure};
use axum::extract::{RawQuery, State};
use axum::http::StatusCode;
use axum::response::Response;
use tokio::sync::Semaphore;

use super::request::{HistoryRequest, describe, unknown_channel};
use super::samples::Cursor;
use crate::export::{Point, Shape, TableColumn, TableSpec, TableWriter};
use crate::history::{History, Micros, Quantity};
use crate::serve::download::{Download, ExportStage, respond};
use crate::serve::error::ApiError;
use crate::serve::state::{AppState, SharedState};

/// The samples in the pages of all channels together. A chunk that straddles two pages is decoded twice, so a page
/// holds several if it can.
const PAGE_SAMPLES: usize = 1 << 20;
const MAX_PAGE_SAMPLES: usize = 1 << 16;
const RECORDS_BETWEEN_REPORTS: usize = 1 << 14;

/// Each download holds a page of samples for every channel.
static DOWNLOADS: Semaphore = Semaphore::const_new(4);

/// The samples that a request asks for.
struct Selection {
    history: Arc<History>,
    range: Range<Micros>,
    /// One for each column of `spec`.
    quantities: Vec<Quantity>,
    spec: TableSpec,
}

impl Selection {
    fn of(state: &AppState, query: String) -> Result<Self, ApiError> {
        let request = HistoryRequest::with_channels(state, Some(query))?;
        let range = request.range()?;
        let (history, skips_damage) = (request.history, request.query.skips_damage);
        let mut columns = Vec::new();
        let mut spec = TableSpec {
            is_long_by_default: true,
            start: range.start,
            ..TableSpec::default()
        };
        for name in request.query.channels {
            let (description, _) =
                describe(state, &history, &name)?.ok_or_else(|| unknown_channel(&name))?;
            let quantities = history.quantities(&name, description.unit);
            // Oldest first, which is the order of samples that share a time.
            for quantity in quantities.map_err(ApiError::internal)?.into_iter().rev() {
                let omissions = history.omissions(&quantity, &range);
                let omissions = omissions.map_err(ApiError::internal)?;
                if omissions.has_damage && !skips_damage {
                    let cause = format!(
                        "some samples of {name:?} in this range are damaged: add &damaged=skip to get the rest"
                    );
                    return Err(ApiError::new(StatusCode::CONFLICT, cause));
                }
                spec.has_kept |= omissions.is_partial;
                spec.columns.push(TableColumn {
                    channel: name.as_str().into(),
                    unit: quantity.unit.as_deref().unwrap_or_default().to_owned(),
                    shows_unit: true,
                    is_derived: false,
                });
                columns.push(quantity);
            }
        }
        Ok(Self {
            history,
            range,
            quantities: columns,
            spec,
        })
    }

    fn write(self, download: &Download) -> Result<()> {
        let mut progress = download.begin(ExportStage::Writing);
        let mut table = TableWriter::new(download.body(), &self.spec, &download.options)?;
        let page_samples = MAX_PAGE_SAMPLES.min(PAGE_SAMPLES / self.quantities.len().max(1));
        let cursor =
            |quantity| Cursor::new(&self.history, quantity, self.range.clone(), page_samples);
        let mut cursors = Vec::from_iter(self.quantities.iter().map(cursor));
        let next_times = cursors.iter_mut().map(Cursor::next_time);
        let mut next_times = next_times.collect::<Result<Vec<_>>>()?;
        let is_wide = download.options.shape == Some(Shape::Wide);
        let (mut first, mut records) = (None, 0_usize);
        while let Some(time) = next_times.iter().flatten().copied().min() {
            for (column, next) in next_times.iter_mut().enumerate() {
                let cursor = &mut cursors[column];
                while *next == Some(time) {
                    let (value, is_thinned) = cursor.pop();
                    ensure!(
                        self.spec.has_kept || !is_thinned,
                        "samples were deleted from the history during the download"
                    );
                    table.add(Point {
                        time,
                        value,
                        column: column as u32,
                        is_thinned,
                    })?;
                    *next = cursor.next_time()?;
                    // The records of one datagram share a time, and each needs a row of its own.
                    if is_wide {
                        break;
                    }
                }
            }
            table.end_record()?;
            if records.is_multiple_of(RECORDS_BETWEEN_REPORTS) {
                ensure!(download.is_wanted(), "the client has gone");
                let first = *first.get_or_insert(time);
                progress.advance_to(time.abs_diff(first), self.range.end.abs_diff(first));
            }
            records += 1;
        }
        Ok(table.finish()?)
    }
}

pub(in crate::serve) async fn get(
    State(state): SharedState,
    RawQuery(query): RawQuery,
) -> Result<Response, ApiError> {
    let query = query.unwrap_or_default();
    let own_query = query.clone();
    let prepare = move || Ok(("history".to_owned(), Selection::of(&state, own_query)?));
    respond(&query, &DOWNLOADS, prepare, Selection::write).await
}

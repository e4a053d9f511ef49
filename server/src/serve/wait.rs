//! `POST /api/wait`: answers when an expression is true, or when its time is up.
//!
//! The response begins at once, and has a line break every few seconds before its JSON. That keeps a long wait within
//! the read time-outs of clients and proxies.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use axum::body::Body;
use axum::extract::State;
use axum::http::{StatusCode, header};
use axum::response::IntoResponse;
use futures_util::stream;
use serde::{Deserialize, Serialize};
use tokio::sync::mpsc;

use super::error::{ApiError, JsonBody};
use super::state::SharedState;
use crate::base::clock::Moment;
use crate::model::bench::{MAX_WAITS, Quality};
use crate::model::expr::{Expr, Operand};
use crate::model::live::Live;

const MAX_TIMEOUT: Duration = Duration::from_secs(7 * 24 * 3600);
pub(super) const KEEP_ALIVE_INTERVAL: Duration = Duration::from_secs(2);

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct WaitRequest {
    until: String,
    #[serde(with = "humantime_serde")]
    timeout: Duration,
}

#[derive(Serialize)]
struct WaitResponse<'a> {
    met: bool,
    seconds: f64,
    /// The present value of each channel that the expression names, if it is good.
    values: BTreeMap<&'a str, Option<f64>>,
}

/// A wait on the bench. It ends when this is dropped, as when the client disconnects.
struct Waiting {
    live: Arc<Live>,
    number: u64,
    expr: Arc<Expr>,
    began: Moment,
    deadline: Moment,
    met: mpsc::UnboundedReceiver<Moment>,
}

impl Waiting {
    /// Waits for one interval at most. Returns the time at which the wait was met or ran out, and which it was.
    async fn next(&mut self) -> Option<(Moment, bool)> {
        let left = self.deadline - self.live.now();
        let met = match tokio::time::timeout(left.min(KEEP_ALIVE_INTERVAL), self.met.recv()).await {
            Ok(met) => met,
            Err(_) if self.live.now() < self.deadline => return None,
            Err(_) => {
                self.live.backlogs.caught_up(self.deadline).await;
                self.met.try_recv().ok()
            }
        };
        let met = met.filter(|&at| at <= self.deadline);
        Some((met.unwrap_or(self.deadline), met.is_some()))
    }

    fn response(&self, ended: Moment, met: bool) -> WaitResponse<'_> {
        let names = self.expr.operands().iter().filter_map(|it| match it {
            Operand::Channel(name) => Some(name.as_str()),
            Operand::Aggregate(..) => None,
        });
        let values = self.live.read(|bench, now| {
            let good = |name| {
                bench
                    .gauge(name, now)
                    .filter(|it| it.quality == Quality::Good)
            };
            names
                .map(|name| (name, good(name).and_then(|it| it.value)))
                .collect()
        });
        WaitResponse {
            met,
            seconds: (ended - self.began).as_secs_f64(),
            values,
        }
    }
}

impl Drop for Waiting {
    fn drop(&mut self) {
        self.live.visit(|bench, _| bench.end_wait(self.number));
    }
}

pub(super) async fn wait(
    State(state): SharedState,
    JsonBody(request): JsonBody<WaitRequest>,
) -> Result<impl IntoResponse, ApiError> {
    let conflict = |message| ApiError::new(StatusCode::CONFLICT, message);
    if state.playback.is_some() {
        return Err(conflict("a replay has nothing to wait for".to_owned()));
    }
    if request.timeout > MAX_TIMEOUT {
        return Err(ApiError::bad_request("`timeout` is 7 days at most"));
    }
    let expr = Expr::parse(&request.until);
    let expr = Arc::new(expr.map_err(|error| ApiError::bad_request(format!("`until`: {error}")))?);
    let (sender, met) = mpsc::unbounded_channel();
    // The send fails only if the wait has just ended.
    let on_met = Arc::new(move |at| _ = sender.send(at));
    let (number, began) = state
        .live
        .visit(|bench, now| (bench.begin_wait(expr.clone(), on_met, now), now));
    let waiting = Waiting {
        number: number
            .ok_or_else(|| conflict(format!("{MAX_WAITS} requests are waiting already")))?,
        live: state.live.clone(),
        expr,
        began,
        deadline: began + request.timeout,
        met,
    };
    let chunks = stream::unfold(Some(waiting), async |waiting| {
        let mut waiting = waiting?;
        Some(match waiting.next().await {
            Some((ended, met)) => (serde_json::to_vec(&waiting.response(ended, met)), None),
            None => (Ok(b"\n".to_vec()), Some(waiting)),
        })
    });
    let content_type = [(header::CONTENT_TYPE, "application/json")];
    Ok((content_type, Body::from_stream(chunks)))
}

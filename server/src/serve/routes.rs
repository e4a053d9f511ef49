//! The route table.

use std::sync::Arc;

use axum::extract::{DefaultBodyLimit, Path};
use axum::http::StatusCode;
use axum::routing::{get, post};
use axum::{Extension, Router, middleware};
use tokio::net::TcpListener;

use super::error::ApiError;
use super::guard::guard;
use super::limits::MAX_MESSAGE_BYTES;
use super::response::asset;
use super::slow_work::SlowWork;
use super::state::AppState;
use super::{
    across_runs, alarms, attachment, channels, commands, connections, download, history, metrics,
    notes, recording, run_table, runs, samples, screen, setup, socket, sources, stats, test_runs,
    wait,
};

/// Serves HTTP on `listener`. Never returns.
pub(crate) async fn serve(listener: TcpListener, state: Arc<AppState>) {
    let router = Router::new()
        .route("/", get(async || asset("index.html")))
        .route(
            "/assets/{*path}",
            get(async |Path(path): Path<String>| asset(&path)),
        )
        .route("/ws", get(socket::open))
        .route("/screen.png", get(screen::png))
        .route("/screen.txt", get(screen::text))
        .route("/api/screen", get(screen::registers))
        .route("/api/channels", get(channels::list))
        .route("/api/channels/reset", post(channels::reset))
        .route("/api/channels/tare", post(channels::tare))
        .route("/api/samples", post(samples::post))
        .route("/api/wait", post(wait::wait))
        .route("/api/trend.csv", get(channels::trend))
        .route("/api/history", get(history::plot::get))
        .route("/api/history.csv", get(history::csv::get))
        .route("/api/history/channels", get(history::catalog::get))
        .route("/api/history/events", get(history::events::get))
        .route("/api/history/find", get(history::find::get))
        .route("/api/history/spectrum", get(history::spectrum::get))
        .route("/api/history/statistics", get(history::statistics::get))
        .route("/api/history/xy", get(history::xy::get))
        .route("/api/alarms", get(alarms::list))
        .route("/api/alarms/events", get(alarms::events))
        .route("/api/alarms/shelves", get(alarms::shelves))
        .route("/api/alarms/ack", post(alarms::acknowledge))
        .route("/api/alarms/shelve", post(alarms::shelve))
        .route("/api/bench", get(setup::describe))
        .route("/bench.toml", get(setup::download))
        .route("/api/recording", post(recording::start_or_stop))
        .route("/api/recording/attach", post(attachment::attach))
        .route("/api/runs", get(runs::list))
        .route("/api/runs/tally", get(runs::tally))
        .route("/api/runs.csv", get(across_runs::table))
        .route("/api/runs/summary", get(across_runs::summary))
        .route("/api/runs/values", get(across_runs::values))
        .route("/api/runs/marks", get(notes::marks))
        .route("/api/notes", get(notes::list).post(notes::add))
        .route("/api/notes/delete", post(notes::delete))
        .route("/api/runs/{id}", get(runs::get))
        .route("/api/runs/{id}/outline", get(history::run_plot::outline))
        .route("/api/runs/{id}/plot", get(history::run_plot::plot))
        .route("/api/runs/{id}/trigger", get(history::run_plot::trigger))
        .route("/api/runs/dismiss", post(runs::dismiss))
        .route("/api/runs/{id}/report", get(runs::report))
        .route("/api/runs/{id}/csv", get(run_table::get))
        .route("/api/exports/{id}", get(download::progress))
        .route("/api/replay", post(recording::control_replay))
        .route("/api/stats", get(stats::get))
        .route("/api/commands", get(commands::list).post(commands::send))
        .route("/api/sources/release", post(sources::release))
        .route("/api/sources/take", post(sources::take))
        .route("/metrics", get(metrics::expose))
        .merge(setup::routes())
        .merge(test_runs::routes())
        .method_not_allowed_fallback(async || {
            ApiError::new(
                StatusCode::METHOD_NOT_ALLOWED,
                "this route takes another method",
            )
        })
        .fallback(async || ApiError::not_found("there is no such route"))
        .layer(Extension(Arc::new(SlowWork::default())))
        .layer(DefaultBodyLimit::max(MAX_MESSAGE_BYTES))
        .layer(middleware::from_fn_with_state(state.clone(), guard))
        .route("/healthz", get("ok\n"))
        .with_state(state.clone());
    connections::accept(listener, router, state.refusals.clone()).await;
}

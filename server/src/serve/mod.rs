//! The routes, and the guard that every request passes.

mod access;
mod alarms;
mod channels;
mod commands;
mod connections;
mod error;
mod history;
mod inbox;
mod metrics;
mod recording;
mod runs;
mod screen;
mod seen;
mod setup;
mod slow_work;
mod socket;
mod sources;
mod state;

use std::sync::Arc;
use std::time::Duration;

use axum::extract::{DefaultBodyLimit, Path, Request, State};
use axum::http::{HeaderName, HeaderValue, StatusCode, header};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Extension, Router};
use tokio::net::TcpListener;

pub(crate) use access::{Access, new_token};
pub(crate) use error::Refusals;
pub use socket::ViewerMessage;
pub(crate) use state::AppState;

use error::Failure;
use slow_work::SlowWork;

/// The largest message, body or head that a viewer may send.
const MAX_MESSAGE_BYTES: usize = 64 << 10;
/// How long a request's head, and then the rest of it, may take.
const REQUEST_TIME: Duration = Duration::from_secs(10);

const HEADERS: [(HeaderName, &str); 4] = [
    (
        header::CONTENT_SECURITY_POLICY,
        "default-src 'self'; img-src 'self' data: blob:; base-uri 'none'; form-action 'self'",
    ),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (header::REFERRER_POLICY, "same-origin"),
    (header::CACHE_CONTROL, "no-store"),
];

/// The page that asks for the token can fetch no file, so its style and script are in it. It holds nobody's text.
const LOCKED_POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'self'";

type Shared = State<Arc<AppState>>;
type Slow = Extension<Arc<SlowWork>>;

/// Answers on `listener` for ever.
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
        .route("/api/channels/forget", post(channels::forget))
        .route("/api/channels/tare", post(channels::tare))
        .route("/api/trend.csv", get(channels::trend))
        .route("/api/history", get(history::plot))
        .route("/api/history.csv", get(history::csv))
        .route("/api/history/channels", get(history::channels))
        .route("/api/history/events", get(history::events))
        .route("/api/alarms", get(alarms::list))
        .route("/api/alarms/events", get(alarms::events))
        .route("/api/alarms/shelves", get(alarms::shelves))
        .route("/api/alarms/ack", post(alarms::acknowledge))
        .route("/api/alarms/shelve", post(alarms::shelve))
        .route("/api/bench", get(setup::describe))
        .route("/bench.toml", get(setup::download))
        .route("/api/recording", post(recording::switch))
        .route("/api/runs", get(runs::list))
        .route("/api/runs/tally", get(runs::tally))
        .route("/api/runs/dismiss", post(runs::dismiss))
        .route("/api/runs/{id}/report", get(runs::report))
        .route("/api/runs/{id}/csv", get(runs::csv))
        .route("/api/replay", post(recording::steer))
        .route("/api/stats", get(sources::stats))
        .route("/api/commands", get(commands::list).post(commands::send))
        .route("/api/sources/release", post(sources::release))
        .route("/api/sources/take", post(sources::take))
        .route("/metrics", get(metrics::expose))
        .merge(setup::routes())
        .method_not_allowed_fallback(async || {
            Failure::new(
                StatusCode::METHOD_NOT_ALLOWED,
                "this route takes another method",
            )
        })
        .fallback(async || Failure::not_found("there is no such route"))
        .layer(Extension(Arc::new(SlowWork::default())))
        .layer(DefaultBodyLimit::max(MAX_MESSAGE_BYTES))
        .layer(middleware::from_fn_with_state(state.clone(), guard))
        .route("/healthz", get("ok\n"))
        .with_state(state.clone());
    connections::accept(listener, router, state.refusals.clone()).await;
}

fn asset(path: &str) -> Result<impl IntoResponse + use<>, Failure> {
    let file =
        blockgauge_web::file(path).ok_or_else(|| Failure::not_found("there is no such file"))?;
    Ok(([(header::CONTENT_TYPE, file.content_type)], file.body))
}

async fn guard(State(state): Shared, request: Request, next: Next) -> Response {
    let opens_the_page = access::opens_the_page(&request);
    let mut response = admit(&state, request, next).await.into_response();
    state.refusals.count_response(&response);
    for (name, value) in HEADERS {
        let entry = response.headers_mut().entry(name);
        entry.or_insert(HeaderValue::from_static(value));
    }
    if opens_the_page && response.status() == StatusCode::UNAUTHORIZED {
        let (mut head, _) = response.into_parts();
        head.headers.remove(header::CONTENT_TYPE);
        let policy = HeaderValue::from_static(LOCKED_POLICY);
        head.headers.insert(header::CONTENT_SECURITY_POLICY, policy);
        return (head, asset("locked.html")).into_response();
    }
    response
}

async fn admit(state: &AppState, request: Request, next: Next) -> Result<Response, Failure> {
    let (mut head, body) = request.into_parts();
    let grant = state.access.check(&head, state.setup.get().public_view)?;
    head.extensions.insert(grant.clone());
    let answer =
        tokio::time::timeout(REQUEST_TIME, next.run(Request::from_parts(head, body))).await;
    let mut response = answer
        .map_err(|_| Failure::new(StatusCode::REQUEST_TIMEOUT, "the request took too long"))?;
    response
        .headers_mut()
        .extend(grant.cookie.map(|cookie| (header::SET_COOKIE, cookie)));
    Ok(response)
}

/// Runs what would hold up the frames on another thread.
async fn run_blocking<T: Send + 'static>(
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<T, Failure> {
    tokio::task::spawn_blocking(work)
        .await
        .map_err(Failure::internal)
}

/// The header of a file to save. Of `name` it keeps what is plain in a header and on any disk.
fn download(name: &str) -> [(HeaderName, String); 1] {
    let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "._-".contains(letter);
    let name = deunicode::deunicode(name).replace(|letter| !is_plain(letter), "_");
    [(
        header::CONTENT_DISPOSITION,
        format!("attachment; filename=\"{name}\""),
    )]
}

//! The middleware in front of every route but `/healthz`: it checks access, limits a request's time and adds the
//! security headers.

use axum::extract::{Request, State};
use axum::http::{HeaderName, HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

use super::access;
use super::error::ApiError;
use super::limits::{ENVELOPE_TIME, REQUEST_TIME};
use super::response::asset;
use super::state::{AppState, SharedState};

const HEADERS: [(HeaderName, &str); 4] = [
    (
        header::CONTENT_SECURITY_POLICY,
        "default-src 'self'; img-src 'self' data: blob:; base-uri 'none'; form-action 'self'",
    ),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (header::REFERRER_POLICY, "same-origin"),
    (header::CACHE_CONTROL, "no-store"),
];

/// The content security policy of the page that asks for the token. Without a token that page can fetch no file, so
/// its style and script are inline. That is safe because it contains no user-supplied text.
const LOCKED_POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'self'";

pub(super) async fn guard(State(state): SharedState, request: Request, next: Next) -> Response {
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

async fn admit(state: &AppState, request: Request, next: Next) -> Result<Response, ApiError> {
    let (mut head, body) = request.into_parts();
    let grant = state.access.check(&head, state.setup.get().public_view)?;
    head.extensions.insert(grant.clone());
    let allowed = match head.uri.path() {
        "/api/envelopes" => ENVELOPE_TIME,
        _ => REQUEST_TIME,
    };
    let answer = tokio::time::timeout(allowed, next.run(Request::from_parts(head, body))).await;
    let mut response = answer
        .map_err(|_| ApiError::new(StatusCode::REQUEST_TIMEOUT, "the request took too long"))?;
    response
        .headers_mut()
        .extend(grant.cookie.map(|cookie| (header::SET_COOKIE, cookie)));
    Ok(response)
}

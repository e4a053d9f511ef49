//! The API's error type, extractors that report bad input with it, and counters of refused
//! requests.

use std::collections::BTreeMap;
use std::error::Error;

use axum::Json;
use axum::extract::{FromRequest, FromRequestParts, Request};
use axum::http::request::Parts;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use bytes::Bytes;
use parking_lot::Mutex;
use serde::Serialize;
use serde::de::DeserializeOwned;
use ts_rs::TS;

use crate::model::bench::ActionError;
use crate::screen::hub::ViewError;

/// A failed request, answered as `{"error": …}`.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub(crate) struct ApiError {
    status: StatusCode,
    message: String,
    views: Option<Vec<String>>,
    is_closed: bool,
}

#[derive(Serialize, TS)]
pub(super) struct ErrorBody {
    error: String,
    /// The views that exist, if the request named one that does not.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    views: Option<Vec<String>>,
}

/// A response extension that marks a change as refused because set-up is closed, so that it is
/// counted as that.
#[derive(Clone)]
struct Closed;

impl ApiError {
    pub fn new(status: StatusCode, message: impl ToString) -> Self {
        Self {
            status,
            message: message.to_string(),
            views: None,
            is_closed: false,
        }
    }

    pub fn bad_request(message: impl ToString) -> Self {
        Self::new(StatusCode::BAD_REQUEST, message)
    }

    pub fn closed(message: impl ToString) -> Self {
        Self {
            is_closed: true,
            ..Self::new(StatusCode::FORBIDDEN, message)
        }
    }

    pub fn internal(message: impl ToString) -> Self {
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, message)
    }

    pub fn not_found(message: impl ToString) -> Self {
        Self::new(StatusCode::NOT_FOUND, message)
    }
}

impl IntoResponse for ApiError {
    fn into_response(self) -> Response {
        let body = ErrorBody {
            error: self.message,
            views: self.views,
        };
        let challenge = (self.status == StatusCode::UNAUTHORIZED)
            .then_some([(header::WWW_AUTHENTICATE, "Bearer")]);
        let closed = self.is_closed.then_some(axum::Extension(Closed));
        (self.status, challenge, closed, Json(body)).into_response()
    }
}

impl From<ViewError> for ApiError {
    fn from(error: ViewError) -> Self {
        let message = error.to_string();
        match error {
            ViewError::UnknownView { views, .. } => Self {
                views: Some(views),
                ..Self::not_found(message)
            },
            ViewError::TooManyViewers | ViewError::TooManyGames => {
                Self::new(StatusCode::SERVICE_UNAVAILABLE, message)
            }
        }
    }
}

impl From<ActionError> for ApiError {
    fn from(error: ActionError) -> Self {
        let status = match error {
            ActionError::NoSuchChannel(_) => StatusCode::NOT_FOUND,
            ActionError::NoTare(_) | ActionError::NoValue(_) => StatusCode::CONFLICT,
            ActionError::ShelfTooLong => StatusCode::BAD_REQUEST,
        };
        Self::new(status, error)
    }
}

/// Extracts a JSON body whatever its content type, so that a plain `curl -d` works.
pub(crate) struct JsonBody<T>(pub T);

impl<S: Send + Sync, T: DeserializeOwned> FromRequest<S> for JsonBody<T> {
    type Rejection = ApiError;

    async fn from_request(request: Request, state: &S) -> Result<Self, ApiError> {
        let body = Bytes::from_request(request, state).await;
        let body =
            body.map_err(|rejection| ApiError::new(rejection.status(), rejection.body_text()))?;
        serde_json::from_slice(&body)
            .map(Self)
            .map_err(|error| ApiError::bad_request(format!("the JSON body is wrong: {error}")))
    }
}

/// Extracts the query string, and reports a bad one as a JSON error.
pub(crate) struct QueryParams<T>(pub T);

impl<S: Send + Sync, T: DeserializeOwned> FromRequestParts<S> for QueryParams<T> {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, ApiError> {
        let query = axum::extract::Query::try_from_uri(&parts.uri);
        query.map(|query| Self(query.0)).map_err(|rejection| {
            // The cause names the parameter; the rejection itself only says that it could not deserialise.
            let cause = rejection.source().unwrap_or(&rejection).to_string();
            ApiError::bad_request(cause.replace("unknown variant", "there is no"))
        })
    }
}

/// Counts refused requests and connections by reason, for `/api/stats` and `/metrics`.
#[derive(Default)]
pub(crate) struct Refusals(Mutex<BTreeMap<&'static str, u64>>);

impl Refusals {
    pub fn count(&self, guard: &'static str) {
        *self.0.lock().entry(guard).or_default() += 1;
    }

    /// Counts a response if its status means that an access check or a limit refused the request.
    pub fn count_response(&self, response: &Response) {
        self.count(match response.status() {
            _ if response.extensions().get::<Closed>().is_some() => "setup",
            StatusCode::UNAUTHORIZED => "token",
            StatusCode::FORBIDDEN => "origin",
            StatusCode::REQUEST_TIMEOUT => "slow_request",
            StatusCode::PAYLOAD_TOO_LARGE => "body_size",
            StatusCode::TOO_MANY_REQUESTS => "unread_responses",
            StatusCode::SERVICE_UNAVAILABLE => "viewers",
            _ => return,
        });
    }

    pub fn counts(&self) -> BTreeMap<&'static str, u64> {
        self.0.lock().clone()
    }
}

//! The routes that describe, edit and download the bench's configuration.
//!
//! Anyone with the token may edit channels and pages. Sources, commands and `on_alarm` reach the
//! world outside, so changing them also requires set-up to be *open* (see `editing::require_open`).

pub(super) mod bench;
pub(super) mod channel;
pub(super) mod editing;
pub(super) mod envelopes;
mod forget;
pub(super) mod messages;
mod pages;
pub(super) mod preview;
pub(super) mod tables;
mod title;
mod to_try;

use std::sync::Arc;

use axum::routing::{get, post};
use axum::{Extension, Router};

pub(super) use bench::{describe, download};

use super::state::AppState;

/// Returns the routes that the viewer's set-up forms use.
pub(super) fn routes() -> Router<Arc<AppState>> {
    Router::new()
        .route("/api/envelopes", post(envelopes::make))
        .route("/api/envelopes/remove", post(envelopes::remove))
        .route("/api/channels/edit", post(channel::edit))
        .route("/api/channels/forget", post(forget::forget))
        .route("/api/channels/messages", get(messages::list))
        .route("/api/channels/reading", post(channel::reading))
        .route("/api/expression", post(channel::check_expression))
        .route("/api/pages", get(pages::list).post(pages::arrange))
        .route("/api/setup", get(tables::list).post(tables::change))
        .route("/api/setup/preview", post(preview::show))
        .route("/api/setup/undo", post(editing::undo))
        .route("/api/setup/afresh", post(editing::start_afresh))
        .route("/api/title", post(title::set))
        .route("/api/sources/send", post(tables::send))
        .layer(Extension(preview::Previews::default()))
}

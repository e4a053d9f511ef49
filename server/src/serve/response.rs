//! Responses and headers that several routes share.

use axum::http::{HeaderName, header};
use axum::response::IntoResponse;
use serde::Serialize;

use super::error::ApiError;

/// The body `{}`, for an action that has nothing to report.
#[derive(Serialize)]
pub(super) struct Empty {}

/// Returns one of the viewer's embedded files.
pub(super) fn asset(path: &str) -> Result<impl IntoResponse + use<>, ApiError> {
    let file =
        blockgauge_web::file(path).ok_or_else(|| ApiError::not_found("there is no such file"))?;
    Ok(([(header::CONTENT_TYPE, file.content_type)], file.body))
}

/// Returns the header that makes a browser save the response as `name`. Characters that are unsafe in a header or in
/// a file name are replaced.
pub(super) fn download(name: &str) -> [(HeaderName, String); 1] {
    let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "._-".contains(letter);
    let name = deunicode::deunicode(name).replace(|letter| !is_plain(letter), "_");
    [(
        header::CONTENT_DISPOSITION,
        format!("attachment; filename=\"{name}\""),
    )]
}

//! The `/api/history` routes, which `docs/reference/http.md` describes. Times in responses are Unix milliseconds.

pub(super) mod catalog;
pub(super) mod csv;
pub(super) mod events;
pub(super) mod find;
pub(super) mod plot;
pub(super) mod plot_response;
mod query;
mod request;
pub(super) mod run_plot;
mod samples;
pub(super) mod spectrum;
pub(super) mod statistics;
pub(super) mod xy;

//! The HTTP server: the viewer's files, the JSON API and the WebSocket. `routes.rs` lists the routes.
//!
//! A JSON response is a struct that derives `Serialize` and `ts_rs::TS`. The test in `typescript.rs` generates the
//! viewer's type declarations from these structs, so that `tsc` checks the viewer against the server.

mod access;
mod across_runs;
mod alarms;
mod attachment;
mod channels;
mod client_stream;
mod commands;
mod connections;
mod download;
mod error;
mod guard;
mod history;
mod inbox;
mod limits;
mod metrics;
mod notes;
mod recording;
mod response;
mod routes;
mod run_query;
mod run_table;
mod runs;
mod samples;
mod screen;
mod seen;
mod setup;
mod slow_work;
mod socket;
mod sources;
mod state;
mod stats;
mod test_runs;
mod time_parameter;
#[cfg(test)]
mod typescript;
mod wait;

pub(crate) use access::{Access, new_token};
pub(crate) use routes::serve;
pub use socket::ViewerMessage;
pub(crate) use state::AppState;

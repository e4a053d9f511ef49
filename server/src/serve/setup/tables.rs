//! Lists and edits the tables of sources, commands and tests, and sends typed text to a port. All require set-up to be open.

use std::sync::Arc;

use axum::extract::State;
use axum::{Extension, Json};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::editing::{EditResponse, authorize, require_open, submit};
use super::preview::Previews;
use crate::input::{self, Destination, Source, SourceKind};
use crate::model::config::{Config, edit};
use crate::recording::format::TYPED_SEPARATOR;
use crate::serve::commands;
use crate::serve::error::{ApiError, JsonBody};
use crate::serve::response::Empty;
use crate::serve::slow_work::run_blocking;
use crate::serve::state::{AppState, SharedState};
use crate::setup::tables::{self, Keys, TableChange};
use crate::setup::{Edit, EditLabel, Surroundings};

const MAX_TYPED_BYTES: usize = 1024;

/// The sources, commands and tests that a viewer can edit, and the serial ports that it can choose from.
#[derive(Serialize, TS)]
pub struct SetupTables {
    sources: Vec<SourceTable>,
    #[ts(type = "Array<Record<string, any>>")]
    commands: Vec<Keys>,
    #[ts(type = "Array<Record<string, any>>")]
    tests: Vec<Keys>,
    #[ts(type = "Array<{ path: string; device: string; usb: string | null }>")]
    ports: Vec<serde_json::Value>,
}

/// A running source, with the keys of its table or of the flag that added it.
#[derive(Serialize, TS)]
struct SourceTable {
    name: Arc<str>,
    table: &'static str,
    #[ts(type = "Record<string, any> | null")]
    keys: Option<Keys>,
    in_file: bool,
    /// What a command's `to` must say to reach this source, if it takes commands.
    to: Option<String>,
}

pub async fn list(State(state): SharedState) -> Result<Json<SetupTables>, ApiError> {
    require_open(&state)?;
    run_blocking(move || Json(list_tables(&state))).await
}

fn list_tables(state: &AppState) -> SetupTables {
    let file = state.setup.without_flags();
    let mut document = edit::document(&file.bench);
    // The file's sources of each kind are in the order of its tables of that kind.
    let mut in_file: Vec<(&Source, Keys)> = Vec::new();
    for kind in tables::SOURCE_KINDS {
        let sources = file.sources.iter();
        let sources = sources.filter(|source| source.transport.kind().name() == *kind);
        in_file.extend(sources.zip(tables::visible_tables(&mut document, kind)));
    }
    let describe = |(name, source): (_, Source)| {
        let (transport, kind) = (&source.transport, source.transport.kind());
        let index = in_file
            .iter()
            .position(|(it, _)| is_same_source(it, &source));
        let keys = index.map(|index| in_file.remove(index).1);
        let port = transport.port().map(|port| port.display().to_string());
        tables::SOURCE_KINDS
            .contains(&kind.name())
            .then(|| SourceTable {
                name,
                table: kind.name(),
                in_file: keys.is_some(),
                keys: keys.or_else(|| Some(tables::visible_keys(&transport.flag_keys()?))),
                to: source
                    .name
                    .clone()
                    .or(port)
                    .filter(|_| kind.takes_commands()),
            })
    };
    let ports = input::ports().unwrap_or_default();
    SetupTables {
        sources: state
            .sources
            .named()
            .into_iter()
            .filter_map(describe)
            .collect(),
        commands: tables::visible_tables(&mut document, "command"),
        tests: tables::visible_tables(&mut document, "test"),
        ports: ports.iter().map(input::PortInfo::to_json).collect(),
    }
}

/// Returns whether a running source comes from this one in the file. A flag may have changed its baud rate.
fn is_same_source(in_file: &Source, running: &Source) -> bool {
    let (first, second) = (&in_file.transport, &running.transport);
    let same_port = first.port().is_some() && first.port() == second.port();
    first.kind() == second.kind()
        && in_file.name == running.name
        && (same_port || first.address() == second.address())
}

pub async fn change(
    State(state): SharedState,
    Extension(previews): Extension<Previews>,
    JsonBody(change): JsonBody<TableChange>,
) -> EditResponse {
    let (own, asked) = (state.clone(), change.clone());
    run_blocking(move || authorize(&own, &asked).map(|()| previews.release_for(&asked))).await??;
    let label = EditLabel {
        words: change.describe(),
        needs_setup: true,
    };
    let has_file = state.setup.has_file();
    let path = state.setup.options.location.path();
    let (path, flagged) = (
        path.unwrap_or("".as_ref()).to_owned(),
        state.setup.flagged_sources(),
    );
    let rewrite = move |config: &Config| {
        let (path, flagged) = (&*path, &*flagged);
        change.apply(config, &Surroundings { path, flagged }, has_file)
    };
    submit(&state, Edit::Rewrite(label, Box::new(rewrite))).await
}

/// Bytes that a user has typed for a source, as either text or hexadecimal.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SendRequest {
    source: String,
    text: Option<String>,
    hex: Option<String>,
    issued_ms: Option<u64>,
}

pub(super) async fn send(
    State(state): SharedState,
    JsonBody(typed): JsonBody<SendRequest>,
) -> Result<Json<Empty>, ApiError> {
    require_open(&state)?;
    let (bytes, shown) = match (typed.text, typed.hex) {
        (Some(text), None) => (
            text.clone().into_bytes(),
            text.trim_end_matches(['\r', '\n'])
                .replace(char::is_control, " "),
        ),
        (None, Some(hex)) => {
            let digits = hex.replace("0x", "").replace([' ', ',', ':'], "");
            let bytes = data_encoding::HEXUPPER_PERMISSIVE.decode(digits.as_bytes());
            let invalid = |_| {
                ApiError::bad_request("write bytes of two hexadecimal digits each, as in AA 55")
            };
            (bytes.map_err(invalid)?, hex)
        }
        _ => return Err(ApiError::bad_request("give either `text` or `hex`")),
    };
    if !(1..=MAX_TYPED_BYTES).contains(&bytes.len()) {
        return Err(ApiError::bad_request(format_args!(
            "send 1 to {MAX_TYPED_BYTES} bytes"
        )));
    }
    let mut sources = state.sources.named().into_iter();
    let found = sources.find(|(name, _)| **name == typed.source);
    if found
        .is_none_or(|(_, it)| !matches!(it.transport.kind(), SourceKind::Serial | SourceKind::Tcp))
    {
        return Err(ApiError::not_found(format_args!(
            "there is no serial or TCP source {:?}",
            typed.source
        )));
    }
    let name = format!("{}{TYPED_SEPARATOR}{shown}", typed.source);
    let began = state.live.now();
    let to = Destination::Serial(typed.source);
    let issued = commands::issued(&state, typed.issued_ms, false);
    let sent = state.sources.send_bytes(&name, &to, bytes, issued).await;
    sent.map_err(commands::refusal)?;
    state
        .live
        .visit(|bench, _| bench.note_command(&name, None, began));
    Ok(Json(Empty {}))
}

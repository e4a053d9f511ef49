//! Sources and commands: listing and changing their tables, and typing to a port. All need set-up to be open.

use axum::extract::State;
use axum::http::StatusCode;
use axum::{Extension, Json};
use serde::Deserialize;
use serde_json::{Value, json};

use super::preview::Previews;
use super::{require_open, saved};
use crate::input::Destination;
use crate::input::{self, PortInfo, SourceKind};
use crate::model::config::{Config, edit};
use crate::serve::access::Grant;
use crate::serve::error::{Failure, Posted};
use crate::serve::slow_work::run_blocking;
use crate::serve::state::{AppState, Shared};
use crate::setup::tables::{self, TableChange};
use crate::setup::{Action, Setup};

const MAX_TYPED_BYTES: usize = 1024;

pub async fn list(
    State(state): Shared,
    Extension(grant): Extension<Grant>,
) -> Result<Json<Value>, Failure> {
    if !grant.can_control {
        return Err(Failure::new(
            StatusCode::UNAUTHORIZED,
            "the set-up is shown only with the token",
        ));
    }
    require_open(&state)?;
    run_blocking(move || {
        let config = state.setup.get().bench.clone();
        let ports = input::ports().unwrap_or_default();
        Json(json!({
            "sources": sources(&state, &config),
            "commands": tables::shown(&mut edit::document(&config), "command"),
            "ports": ports.iter().map(PortInfo::to_json).collect::<Value>(),
        }))
    })
    .await
}

/// Each running source with its table, or with the keys of the flag that it comes from.
fn sources(state: &AppState, config: &Config) -> Value {
    let path = state.setup.terms.home.path().unwrap_or("".as_ref());
    let mut in_file = Vec::new();
    let mut document = edit::document(config);
    for source in Setup::parse(&config.text, path).unwrap_or_default().sources {
        let kind = source.transport.kind().name();
        let index = in_file
            .iter()
            .filter(|(other, _, _)| *other == kind)
            .count();
        in_file.push((
            kind,
            source,
            tables::shown(&mut document, kind).into_iter().nth(index),
        ));
    }
    let describe = |(name, source): (_, input::Source)| {
        let (transport, kind) = (&source.transport, source.transport.kind());
        let own = in_file.iter().position(|(other_kind, other, _)| {
            let is_alike = other.transport.address() == transport.address()
                || other
                    .transport
                    .port()
                    .is_some_and(|port| Some(port) == transport.port());
            *other_kind == kind.name() && other.name == source.name && is_alike
        });
        let was = own.and_then(|index| in_file.remove(index).2);
        let flagged = || Some(tables::open_keys(&transport.flag_keys()?));
        let port = transport.port().map(|port| port.display().to_string());
        tables::is_source_kind(kind.name()).then(|| {
            json!({
                "name": name,
                "table": kind.name(),
                "keys": was.clone().or_else(flagged),
                "in_file": was.is_some(),
                "to": source.name.clone().or(port).filter(|_| kind.takes_commands()),
            })
        })
    };
    state
        .sources
        .named()
        .into_iter()
        .filter_map(describe)
        .collect()
}

/// Refuses what this daemon's viewers may not set. It blocks.
pub(super) fn admit(state: &AppState, change: &TableChange) -> Result<(), Failure> {
    require_open(state)?;
    change
        .admit(|port| state.sources.has_port(port))
        .map_err(Failure::bad_request)?;
    if change.table == "udp" && state.setup.terms.overrides_udp {
        return Err(Failure::new(
            StatusCode::CONFLICT,
            "--udp overrides the bench file's UDP sources: start without it",
        ));
    }
    Ok(())
}

pub async fn change(
    State(state): Shared,
    Extension(previews): Extension<Previews>,
    Posted(change): Posted<TableChange>,
) -> Result<Json<Value>, Failure> {
    let (own, asked) = (state.clone(), change.clone());
    run_blocking(move || admit(&own, &asked).map(|()| previews.end_those_of(&asked))).await??;
    let action = Action {
        words: change.in_words(),
        needs_setup: true,
    };
    let has_file = state.setup.has_file();
    let edited = state
        .setup
        .change(action, move |config| change.apply(config, has_file));
    edited.await.map_err(Failure::bad_request)?;
    Ok(saved(&state))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Typed {
    source: String,
    text: Option<String>,
    hex: Option<String>,
}

pub async fn send(
    State(state): Shared,
    Posted(typed): Posted<Typed>,
) -> Result<Json<Value>, Failure> {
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
            let mend =
                |_| Failure::bad_request("write bytes of two hexadecimal digits each, as in AA 55");
            (bytes.map_err(mend)?, hex)
        }
        _ => return Err(Failure::bad_request("give either `text` or `hex`")),
    };
    if !(1..=MAX_TYPED_BYTES).contains(&bytes.len()) {
        return Err(Failure::bad_request(format_args!(
            "send 1 to {MAX_TYPED_BYTES} bytes"
        )));
    }
    let mut sources = state.sources.named().into_iter();
    let found = sources.find(|(name, _)| **name == typed.source);
    if found
        .is_none_or(|(_, it)| !matches!(it.transport.kind(), SourceKind::Serial | SourceKind::Tcp))
    {
        return Err(Failure::not_found(format_args!(
            "there is no serial or TCP source {:?}",
            typed.source
        )));
    }
    let (name, began) = (format!("{} < {shown}", typed.source), state.live.now());
    let to = Destination::Serial(typed.source);
    let sent = state.sources.send_bytes(&to, bytes).await;
    sent.map_err(|cause| Failure::new(StatusCode::BAD_GATEWAY, cause))?;
    state
        .live
        .visit(|bench, _| bench.note_command(&name, None, began));
    Ok(Json(json!({})))
}

//! Generates the viewer's TypeScript declarations from the response types, and checks that the checked-in file is up
//! to date. List each new response type in [`generate`]; the types of its fields are found from there.
//!
//! A field whose type cannot derive `TS` names its TypeScript type: `#[ts(type = "Level | null")]` for an enum of the
//! gauges crate, and `#[ts(type = "string")]` for a timestamp.

use std::any::TypeId;
use std::collections::BTreeMap;
use std::{env, fs};

use regex::Regex;
use serde::de::DeserializeOwned;
use ts_rs::{Config, TS, TypeVisitor};

use super::{
    across_runs, alarms, channels, commands, download, error, history, notes, recording, runs,
    screen, setup, socket, stats, test_runs,
};
use crate::model::bench::{Alarm, AlarmEvent, Cause, Level, Quality};
use crate::model::config::edit::pages::Group;

const FILE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../web/src/api-types.d.ts");
const REGENERATE: &str = "UPDATE_TYPES=1 cargo test --workspace --lib typescript";

fn generate() -> String {
    let mut types = Declarations::default();
    types.visit::<AlarmEvent>();
    types.visit::<Group>();
    types.visit::<Alarm>();
    types.visit::<across_runs::RunsSummary>();
    types.visit::<across_runs::UnitValues>();
    types.visit::<alarms::Acknowledged>();
    types.visit::<alarms::ShelvedChannel>();
    types.visit::<channels::Channel>();
    types.visit::<channels::TareOffset>();
    types.visit::<commands::CommandStatus>();
    types.visit::<download::ExportProgress>();
    types.visit::<error::ErrorBody>();
    types.visit::<history::catalog::HistoryCatalog>();
    types.visit::<history::events::HistoryEvents>();
    types.visit::<history::find::HistoryFound>();
    types.visit::<history::plot_response::HistoryPlot>();
    types.visit::<history::spectrum::HistorySpectrum>();
    types.visit::<history::statistics::HistoryStatistics>();
    types.visit::<history::xy::HistoryXy>();
    types.visit::<history::run_plot::RunOutline>();
    types.visit::<setup::envelopes::EnvelopeOutcome>();
    types.visit::<history::run_plot::RunTrigger>();
    types.visit::<notes::RunMarks>();
    types.visit::<recording::Recording>();
    types.visit::<recording::RecordingResponse>();
    types.visit::<recording::Replay>();
    types.visit::<runs::RunDetails>();
    types.visit::<runs::RunRecord>();
    types.visit::<runs::RunSummary>();
    types.visit::<runs::RunTally>();
    types.visit::<screen::Registers>();
    types.visit::<setup::bench::Bench>();
    types.visit::<setup::channel::ExpressionCheck>();
    types.visit::<setup::channel::RawReading>();
    types.visit::<setup::editing::EditOutcome>();
    types.visit::<setup::messages::CanMessage>();
    types.visit::<setup::preview::PreviewStatus>();
    types.visit::<setup::tables::SetupTables>();
    types.visit::<socket::ServerMessage<'_>>();
    types.visit::<stats::Stats>();
    types.visit::<test_runs::StartedTest>();
    types.visit::<test_runs::Tests>();
    types.string_enum::<Cause>("Cause");
    types.string_enum::<Level>("Level");
    types.string_enum::<Quality>("Quality");
    types.into_text()
}

/// TypeScript declarations by name, each with the Rust type that it comes from.
#[derive(Default)]
struct Declarations(BTreeMap<String, (TypeId, String)>);

impl TypeVisitor for Declarations {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        // Primitives and containers have no path, and need no declaration.
        if T::output_path().is_none() {
            return;
        }
        // `JSON.parse` makes a `number` of every integer, never a `bigint`.
        let config = Config::new().with_large_int("number");
        let (name, id) = (T::ident(&config), TypeId::of::<T>());
        match self.0.insert(name.clone(), (id, T::decl(&config))) {
            Some((other, _)) => assert_eq!(other, id, "two response types are called {name}"),
            None => T::visit_dependencies(self),
        }
    }
}

impl Declarations {
    /// Declares an enum that does not derive `TS`. Serde's error for an unknown variant lists the known ones.
    fn string_enum<T: DeserializeOwned + 'static>(&mut self, name: &str) {
        let error = serde_json::from_value::<T>("".into()).err().unwrap();
        let quoted = Regex::new(r"`\w+`").unwrap();
        let message = error.to_string();
        let variants = Vec::from_iter(quoted.find_iter(&message).map(|found| found.as_str()));
        assert!(!variants.is_empty(), "{message}");
        let declaration = format!("type {name} = {};", variants.join(" | ").replace('`', "\""));
        self.0
            .insert(name.to_owned(), (TypeId::of::<T>(), declaration));
    }

    /// Writes one field to a line. Doc comments are left out, so that editing one does not outdate the file.
    fn into_text(self) -> String {
        let doc_comment = Regex::new(r"(?s)\s*/\*\*.*?\*/\s*").unwrap();
        let field = Regex::new(r#"([{,]) ("?\w+"?\??: )"#).unwrap();
        let mut text = format!(
            "// Generated from the daemon's response types. Do not edit, but run:\n// {REGENERATE}\n"
        );
        for (_, declaration) in self.0.into_values() {
            let declaration = doc_comment.replace_all(&declaration, " ");
            let declaration = field.replace_all(&declaration, "$1\n  $2");
            text += &format!("\nexport {}\n", declaration.replace(", }", ",\n}"));
        }
        text
    }
}

#[test]
fn the_viewers_declarations_are_up_to_date() {
    let generated = generate();
    if env::var_os("UPDATE_TYPES").is_some() {
        fs::write(FILE, &generated).unwrap();
    }
    assert!(
        fs::read_to_string(FILE).unwrap() == generated,
        "web/src/api-types.d.ts is out of date: run `{REGENERATE}`"
    );
}

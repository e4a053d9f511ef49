//! `[[lcd]]`, `[[notify]]` and `record`.

use std::path::Path;

use serde::Deserialize;

use crate::base::keys::{Field, Result, Taken};
use crate::base::span::Span;
use crate::base::view::View;
use crate::input::serial;
use crate::model::config::{Lcd, Notify, Record};

/// One `[[notify]]`.
#[derive(Clone, Debug)]
pub struct Hook {
    pub notify: Notify,
    pub style: HookStyle,
}

/// The form of a webhook's posts.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum HookStyle {
    #[default]
    Json,
    /// Mattermost takes it too.
    Slack,
    Discord,
    Ntfy,
}

pub(super) fn lcd(field: Field<'_>, folder: &Path, taken: &mut Taken) -> Result<Lcd> {
    let table = field.table("[[lcd]]", &[&["path", "baud", "view", "rotate"]])?;
    Ok(Lcd {
        path: taken.port(table.require("path", "\"/dev/ttyACM0\"")?, folder)?,
        baud: serial::baud(table)?,
        view: table
            .get("view", view)?
            .unwrap_or_else(|| "auto".to_owned()),
        rotate: table.get("rotate", |field| field.interval(100))?,
    })
}

/// A page or a channel may come later, so only the form of its name is checked.
fn view(field: Field<'_>) -> Result<String> {
    let name = field.filled()?;
    if View::parse(&name, Span::default()).is_some() {
        return Ok(name);
    }
    let fixed: Vec<_> = View::fixed().map(|view| view.to_string()).collect();
    Err(field.problem(format_args!(
        "cannot be {name:?}: write page/NAME, channel/NAME, {}",
        fixed.join(", ")
    )))
}

pub(super) fn notify(field: Field<'_>) -> Result<Hook> {
    let table = field.table("[[notify]]", &[&["url", "style", "heartbeat"]])?;
    let notify = Notify {
        url: table
            .require("url", "\"https://example.com/hook\"")?
            .url("http")?,
        heartbeat: table.get("heartbeat", |field| field.interval(100))?,
    };
    let style = table.get("style", Field::choice)?.unwrap_or_default();
    Ok(Hook { notify, style })
}

pub(super) fn record(field: Field<'_>, folder: &Path) -> Result<Record> {
    if field.as_str().is_some() {
        return field.path(folder).map(Record::to);
    }
    if !field.is_table() {
        return Err(field.wrong_type("a folder or one table", "write record = \"recordings\""));
    }
    let table = field.table("[record]", &[&["dir", "max_file_size", "around_alarms"]])?;
    let plain = Record::to(table.require("dir", "\"recordings\"")?.path(folder)?);
    Ok(Record {
        max_file_bytes: table
            .get("max_file_size", Field::size)?
            .unwrap_or(plain.max_file_bytes),
        around_alarms: table.get("around_alarms", |field| field.interval(1))?,
        ..plain
    })
}

//! Parses the outputs of a bench file: `[[notify]]` webhooks and `record`.

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::Deserialize;

use crate::base::keys::{Field, Result};

/// Where and how to record.
#[derive(Clone, Debug, PartialEq)]
pub struct Record {
    /// The folder that holds the recordings.
    pub dir: PathBuf,
    /// The size at which the next file begins.
    pub max_file_bytes: u64,
    /// Keeps only this long before and after each alarm.
    pub around_alarms: Option<Duration>,
}

impl Record {
    /// Records everything to `dir`.
    pub fn to(dir: PathBuf) -> Self {
        // About a million rows, which is all that a spreadsheet opens.
        Self {
            dir,
            max_file_bytes: 32 << 20,
            around_alarms: None,
        }
    }
}

/// A webhook, from one `[[notify]]` table.
#[derive(Clone, Debug)]
pub struct Hook {
    pub url: String,
    /// How often to post that the daemon is alive.
    pub heartbeat: Option<Duration>,
    pub style: HookStyle,
}

/// The body format of a webhook's posts.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum HookStyle {
    #[default]
    Json,
    /// Mattermost accepts this format too.
    Slack,
    Discord,
    Ntfy,
}

/// Without a login, ntfy's public service takes 250 messages a day. Heartbeats must leave most of them to the alarms.
fn shortest_heartbeat(url: &str) -> Duration {
    let is_rationed = url.contains("://ntfy.sh/") && !url.contains("auth=");
    Duration::from_secs(if is_rationed { 15 * 60 } else { 0 })
}

pub(super) fn notify(field: Field<'_>) -> Result<Hook> {
    let table = field.table("[[notify]]", &[&["url", "style", "heartbeat"]])?;
    let url = table
        .require("url", "\"https://example.com/hook\"")?
        .url("http")?;
    let heartbeat = table.get("heartbeat", |field| field.interval(100))?;
    Ok(Hook {
        heartbeat: heartbeat.map(|every| every.max(shortest_heartbeat(&url))),
        url,
        style: table.get("style", Field::choice)?.unwrap_or_default(),
    })
}

pub(super) fn record(field: Field<'_>, folder: &Path) -> Result<Record> {
    if field.as_str().is_some() {
        return field.path(folder).map(Record::to);
    }
    if !field.is_table() {
        return Err(field.wrong_type("a folder or one table", "write record = \"recordings\""));
    }
    let table = field.table("[record]", &[&["dir", "max_file_size", "around_alarms"]])?;
    let default = Record::to(table.require("dir", "\"recordings\"")?.path(folder)?);
    Ok(Record {
        max_file_bytes: table
            .get("max_file_size", Field::size)?
            .unwrap_or(default.max_file_bytes),
        around_alarms: table.get("around_alarms", |field| field.interval(1))?,
        ..default
    })
}

#[cfg(test)]
mod tests {
    use super::shortest_heartbeat;

    #[test]
    fn only_the_anonymous_public_ntfy_service_slows_heartbeats() {
        let urls = [
            "https://ntfy.sh/rig",
            "https://me:pw@ntfy.sh/rig",
            "https://ntfy.example.com/rig",
        ];
        assert_eq!(
            urls.map(|url| shortest_heartbeat(url).as_secs()),
            [900, 0, 0]
        );
    }
}

//! Reads an `[[mqtt]]` table of the bench file.

use std::path::Path;
use std::sync::Arc;

use super::settings::Mqtt;
use crate::base::keys::top::{Key, Reach};
use crate::base::keys::{Field, Result, Table, Taken};
use crate::input::source::{SourceTable, Transport};

pub const TABLE: SourceTable = SourceTable {
    key: Key {
        name: "mqtt",
        reach: Reach::Secret,
    },
    keys: &[&["url", "topics", "username", "password", "ca_file"]],
    read,
};

fn read(table: Table<'_>, folder: &Path, _: &mut Taken) -> Result<Arc<dyn Transport>> {
    let url_field = table.require("url", "\"mqtt://localhost:1883\"")?;
    let url = url_field.url("mqtt")?;
    if url.contains('@') {
        return Err(url_field.problem("holds a login: move it to `username` and `password`"));
    }
    let topics_field = table.require("topics", "[\"bench/#\"]")?;
    let topics = table.list("topics", topic)?;
    if topics.is_empty() {
        return Err(topics_field.problem("is empty: list one, as in [\"bench/#\"]"));
    }
    if table.field("password").is_some() {
        table.require("username", "\"bench\"")?;
    }
    if let Some(field) = table
        .field("ca_file")
        .filter(|_| !url.starts_with("mqtts:"))
    {
        return Err(field.problem("is only for TLS: start `url` with mqtts://"));
    }
    Ok(Arc::new(Mqtt {
        url,
        topics,
        username: table.get("username", Field::text)?,
        password: table.get("password", Field::text)?,
        ca_file: table.get("ca_file", |field| field.path(folder))?,
    }))
}

fn topic(field: Field<'_>) -> Result<String> {
    let topic = field.line(1024)?;
    if !rumqttc::valid_filter(&topic) {
        return Err(field.problem(format_args!(
            "cannot hold {topic:?}: `+` stands alone between slashes, and `#` alone at the end"
        )));
    }
    Ok(topic)
}

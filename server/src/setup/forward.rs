//! Parses `[[forward]]` tables, which send the history to a time-series database.

use std::time::Duration;

use crate::base::keys::{Field, Result, Taken};

/// A server that the history is forwarded to.
#[derive(Clone, Debug, PartialEq)]
pub struct Forward {
    pub url: String,
    /// The interval that values are summarised over. `None` sends every sample.
    pub every: Option<Duration>,
    pub token: Option<String>,
}

impl Forward {
    /// Returns the host and port, the only part of the URL that is sure to hold no secret.
    pub fn host(&self) -> String {
        let rest = self.url_without_login();
        rest.split(['/', '?']).next().unwrap_or_default().to_owned()
    }

    /// Returns the URL from its host on. It identifies the server even if the password changes.
    pub fn url_without_login(&self) -> &str {
        let rest = self.url.split_once("://").map_or("", |(_, rest)| rest);
        let host_ends = rest.find(['/', '?']).unwrap_or(rest.len());
        &rest[rest[..host_ends].rfind('@').map_or(0, |at| at + 1)..]
    }
}

pub(super) fn forward(field: Field<'_>, has_history: bool, taken: &mut Taken) -> Result<Forward> {
    let table = field.table("[[forward]]", &[&["url", "every", "token"]])?;
    let url = table.require("url", "\"http://metrics.example.com:8428/write\"")?;
    if !has_history {
        return Err(field.problem("sends from the history: remove it, or history = false"));
    }
    let every = table.get("every", |field| match field.as_str() {
        Some(word) if word.eq_ignore_ascii_case("sample") => Ok(None),
        _ => field.interval(1).map(Some),
    })?;
    let forward = Forward {
        url: url.url("http")?,
        every: every.unwrap_or(Some(Duration::from_secs(1))),
        token: table.get("token", |field| field.line(1024))?,
    };
    // The usual error would show the URL, which may hold a secret.
    let key = format!("{} {:?}", forward.url_without_login(), forward.every);
    taken
        .claim("server", key, url.place())
        .map_err(|_| url.problem("repeats an earlier one: remove one of them"))?;
    Ok(forward)
}

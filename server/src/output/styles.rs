//! Formats a post for its service: plain JSON, Slack, Discord or ntfy.

use serde_json::json;

use super::body::{Urgency, WebhookBody};
use crate::setup::HookStyle;

/// Discord takes 2,000 characters and ntfy 4,096 bytes. Escaping at most doubles this.
const MAX_TEXT_BYTES: usize = 1000;

pub(super) struct Message {
    pub headers: Vec<(&'static str, &'static str)>,
    pub body: String,
}

pub(super) fn message(body: &WebhookBody<'_>, style: HookStyle) -> Message {
    let (kept, cut) = (body.text).split_at(body.text.floor_char_boundary(MAX_TEXT_BYTES - 1));
    let text = format!("{kept}{}", if cut.is_empty() { "" } else { "…" });
    let json = match style {
        HookStyle::Json => json!(body),
        // Only the text goes, because Mattermost would take the body's `channel` for the chat
        // channel. `<` needs no escape, since the text has none.
        HookStyle::Slack => json!({
            "text": text.replace('&', "&amp;").replace('>', "&gt;"),
            "mrkdwn": false,
        }),
        HookStyle::Discord => json!({
            "content": without_markdown(&text),
            "allowed_mentions": { "parse": [] },
        }),
        HookStyle::Ntfy => return for_ntfy(text, body.urgency),
    };
    Message {
        headers: vec![("content-type", "application/json")],
        body: json.to_string(),
    }
}

/// Formats a post for ntfy. The priority decides whether a phone rings, and the tag is shown as an
/// emoji.
fn for_ntfy(text: String, urgency: Urgency) -> Message {
    let (priority, tag) = match urgency {
        Urgency::Alarm => ("5", "rotating_light"),
        Urgency::Warning => ("4", "warning"),
        Urgency::Resolved => ("3", "white_check_mark"),
        Urgency::Routine => ("1", "heartbeat"),
    };
    Message {
        headers: vec![
            ("content-type", "text/plain; charset=utf-8"),
            ("priority", priority),
            ("tags", tag),
        ],
        body: text,
    }
}

/// Escapes Markdown, so that `cell_1_temp` does not turn into italics.
fn without_markdown(text: &str) -> String {
    let escaped = text.chars().flat_map(|character| {
        let backslash = r"\*_~`|#>".contains(character).then_some('\\');
        backslash.into_iter().chain([character])
    });
    escaped.collect()
}

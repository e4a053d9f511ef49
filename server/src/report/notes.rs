//! Adds people's notes to a finished HTML report. They are written after the verdict, whose saved report stays as it is.

use jiff::Timestamp;

use super::markup::escaped;
use crate::import::Timeline;

/// Marks the notes' place. A user's text cannot contain it, since that is escaped.
pub(super) const PLACE: &str = "<!--notes-->";
/// In a report that an earlier release saved, they go before this.
const FOOTER: &str = "<footer>";

/// Inserts `notes`, each a text with the moment that it is about.
pub(crate) fn with_notes<'a>(
    report: Vec<u8>,
    notes: impl Iterator<Item = (&'a str, Option<Timestamp>)>,
) -> Vec<u8> {
    let item = |(text, time): (&str, Option<Timestamp>)| {
        let time = time.map(|time| {
            let timeline = Timeline::new(time.as_microsecond(), false);
            let time = timeline.format(timeline.start, "%Y-%m-%d %H:%M:%S%.3f");
            format!(" <small>at {time} ({})</small>", timeline.zone_name())
        });
        let text = escaped(text).replace('\n', "<br>");
        format!("<li><bdi>{text}</bdi>{}</li>", time.unwrap_or_default())
    };
    let items = String::from_iter(notes.map(item));
    if items.is_empty() {
        return report;
    }
    let mut page = String::from_utf8_lossy(&report).into_owned();
    let place = page.find(PLACE).or(page.find(FOOTER)).unwrap_or(page.len());
    page.insert_str(
        place,
        &format!(r#"<aside class="none notes"><h2>Notes</h2><ul>{items}</ul></aside>"#),
    );
    page.into_bytes()
}

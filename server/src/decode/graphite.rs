//! Graphite's plain text: `path[;key=value…] value time`.

use super::batch::Batch;
use super::marks::{self, COMMA, EQUALS, SEMICOLON, SPACE, TAB};
use super::tags::Tags;
use super::words::{has_letter, is_timestamp};
use super::{Reading, Stamp, number};

/// Stages the sample of `record`, if it is valid. Unless the source is set to this format
/// (`is_fixed`), the time must be a plausible Unix time or -1.
pub fn read(record: &str, is_fixed: bool, tags: &mut Tags, batch: &mut Batch) -> Option<()> {
    let (series, rest) = marks::until(record, SPACE | TAB);
    if !is_fixed && (series.ends_with([':', '=', ',']) || !has_letter(series)) {
        return None;
    }
    let value_text = marks::skip(rest, SPACE | TAB);
    let (reading, rest) = number::leading(value_text)?;
    let time_text = marks::skip(rest.strip_prefix([' ', '\t'])?, SPACE | TAB);
    let Reading::Value(time) = number::whole(time_text)? else {
        return None;
    };
    let (path, tag_list) = marks::until(series, SEMICOLON);
    let is_path = || {
        number::whole(path).is_none()
            && !is_timestamp(path)
            && marks::until(path, COMMA | EQUALS).1.is_empty()
    };
    if path.is_empty() || !(is_fixed || ((time == -1.0 || time >= 1e9) && is_path())) {
        return None;
    }
    batch.push(path);
    if let Some(tag_list) = tag_list.strip_prefix(';') {
        tags.clear();
        tags.add_list(record, tag_list, ';', '=');
        tags.values(record).for_each(|value| batch.push(value));
    }
    batch.add("", reading, "");
    batch.found_value(value_text);
    if time != -1.0 {
        batch.stamp("time", Some(Stamp::of(time)));
        batch.found_stamp(time_text);
    }
    Some(())
}

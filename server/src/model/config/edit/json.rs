//! Converts between the JSON that a viewer sends and the TOML of the bench file.

use serde_json::{Map, Value as Json};
use toml_edit::{Array, InlineTable, Item, TableLike, Value};

use crate::base::number::plain;

/// A longer list gets a line for each entry.
const LINE_WIDTH: usize = 90;

/// Null has no TOML, and is left out of lists and tables.
pub fn to_toml(json: &Json) -> Option<Value> {
    Some(match json {
        Json::Null => return None,
        Json::Bool(flag) => (*flag).into(),
        Json::String(text) => string(text),
        Json::Number(number) => {
            // `toml_edit` would write 1e-7 with all its zeros.
            let number = number.as_f64().unwrap_or(f64::NAN);
            plain(number).parse().unwrap_or_else(|_| number.into())
        }
        Json::Array(items) => wrapped(items.iter().filter_map(to_toml).collect()).into(),
        Json::Object(entries) => {
            let entries = entries.iter();
            let entries = entries.filter_map(|(key, value)| Some((key, to_toml(value)?)));
            InlineTable::from_iter(entries).into()
        }
    })
}

/// Writes a string on one line. A multi-line string would pick up the file's line endings.
fn string(text: &str) -> Value {
    let escaped = text.contains(char::is_control).then(|| Json::from(text));
    let escaped = escaped.and_then(|json| json.to_string().replace('\x7f', "\\u007f").parse().ok());
    escaped.unwrap_or_else(|| text.into())
}

fn wrapped(mut list: Array) -> Array {
    if list.to_string().len() > LINE_WIDTH {
        list.iter_mut()
            .for_each(|item| item.decor_mut().set_prefix("\n    "));
        list.set_trailing_comma(true);
        list.set_trailing("\n");
    }
    list
}

pub fn to_json(table: &dyn TableLike) -> Map<String, Json> {
    let entry = |(key, item): (&str, &Item)| {
        Some((key.to_owned(), of_value(&item.clone().into_value().ok()?)))
    };
    table.iter().filter_map(entry).collect()
}

fn of_value(value: &Value) -> Json {
    match value {
        Value::String(text) => text.value().as_str().into(),
        Value::Integer(number) => (*number.value()).into(),
        Value::Float(number) => (*number.value()).into(),
        Value::Boolean(flag) => (*flag.value()).into(),
        Value::Datetime(time) => time.value().to_string().into(),
        Value::Array(items) => items.iter().map(of_value).collect(),
        Value::InlineTable(table) => to_json(table).into(),
    }
}

/// Equality for which 1 and 1.0 are one number, as they are to a browser.
pub fn is_same(left: &Json, right: &Json) -> bool {
    match (left, right) {
        (Json::Number(left), Json::Number(right)) => left.as_f64() == right.as_f64(),
        (Json::Array(left), Json::Array(right)) => {
            left.len() == right.len() && left.iter().zip(right).all(|(l, r)| is_same(l, r))
        }
        (Json::Object(left), Json::Object(right)) => {
            let has = |(key, value)| right.get(key).is_some_and(|other| is_same(value, other));
            left.len() == right.len() && left.iter().all(has)
        }
        _ => left == right,
    }
}

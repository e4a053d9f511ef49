//! Finds the messages that a DBC file declares to be J1939.

use super::syntax::{Attribute, Dbc, Owner};
use crate::decode::can::database::EXTENDED;

const FRAME_FORMAT: &str = "VFrameFormat";
const PROTOCOL: &str = "ProtocolType";
const J1939_FORMAT: &str = "J1939PG";
/// The number of that format in Vector's list, for a file that has no list of its own.
const J1939_NUMBER: f64 = 3.0;

/// A message's own format decides, and otherwise the network's protocol or the default format.
pub fn is_j1939(dbc: &Dbc<'_>, id: u32) -> bool {
    let value = |owner, name| dbc.attributes.get(&(owner, name)).copied();
    let is_j1939_format = |format| match (format, dbc.message_choices.get(FRAME_FORMAT)) {
        (Attribute::Text(name), _) => name == J1939_FORMAT,
        (Attribute::Number(number), Some(names)) => {
            names.get(number as usize) == Some(&J1939_FORMAT)
        }
        (Attribute::Number(number), None) => number == J1939_NUMBER,
    };
    let by_default = || {
        let protocol = value(Owner::Network, PROTOCOL).or(value(Owner::Default, PROTOCOL));
        matches!(protocol, Some(Attribute::Text(name)) if name.eq_ignore_ascii_case("J1939"))
            || value(Owner::Default, FRAME_FORMAT).is_some_and(is_j1939_format)
    };
    id & EXTENDED != 0
        && value(Owner::Part((id, "")), FRAME_FORMAT).map_or_else(by_default, is_j1939_format)
}

//! Finds the messages that a DBC file declares to be J1939.

use can_dbc::{AttributeDefinition, AttributeValue, AttributeValueType, Dbc};
use foldhash::HashMap;

use crate::decode::can::database::EXTENDED;

const FRAME_FORMAT: &str = "VFrameFormat";
const PROTOCOL: &str = "ProtocolType";
const J1939_FORMAT: &str = "J1939PG";
/// The number of that format in Vector's list, for a file that has no list of its own.
const J1939_NUMBER: u64 = 3;

pub struct Protocols {
    is_j1939_by_default: bool,
    /// Whether a message is J1939, for those that state their own format.
    stated: HashMap<u32, bool>,
}

impl Protocols {
    pub fn of(dbc: &Dbc) -> Self {
        let formats = dbc.attribute_definitions.iter().find_map(|it| match it {
            AttributeDefinition::Message(name, AttributeValueType::Enum(formats))
                if name == FRAME_FORMAT =>
            {
                Some(formats)
            }
            _ => None,
        });
        let is_j1939 = |format: &AttributeValue| match (format, formats) {
            (AttributeValue::String(name), _) => name == J1939_FORMAT,
            (&AttributeValue::Uint(number), Some(formats)) => formats
                .get(number as usize)
                .is_some_and(|name| name == J1939_FORMAT),
            (&AttributeValue::Uint(number), None) => number == J1939_NUMBER,
            _ => false,
        };
        let protocol = dbc
            .attribute_values_database
            .iter()
            .find(|it| it.name == PROTOCOL);
        let protocol = protocol
            .map(|it| &it.value)
            .or(dbc.attribute_default(PROTOCOL));
        let names_j1939 = matches!(protocol, Some(AttributeValue::String(name)) if name.eq_ignore_ascii_case("J1939"));
        let stated = dbc
            .attribute_values_message
            .iter()
            .filter(|it| it.name == FRAME_FORMAT);
        Self {
            is_j1939_by_default: names_j1939
                || dbc.attribute_default(FRAME_FORMAT).is_some_and(is_j1939),
            stated: stated
                .map(|it| (it.message_id.raw(), is_j1939(&it.value)))
                .collect(),
        }
    }

    pub fn is_j1939(&self, id: u32) -> bool {
        id & EXTENDED != 0 && *self.stated.get(&id).unwrap_or(&self.is_j1939_by_default)
    }
}

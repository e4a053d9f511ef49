//! A command, and the bytes that it makes.

use serde::Serialize;

use crate::base::number::plain;
use crate::decode::modbus::Register;

/// Where a command goes.
#[derive(Clone, Debug, PartialEq)]
pub enum Destination {
    /// A serial source, by its name or its path.
    Serial(String),
    /// A UDP address, as `HOST:PORT`.
    Udp(String),
}

/// Stands for the value in a command's text.
pub const PLACEHOLDER: &str = "{value}";

/// Something that a button or an alarm sends.
#[derive(Clone, Debug, PartialEq)]
pub struct Command {
    pub name: String,
    pub to: Destination,
    pub message: Message,
    /// The values that it takes, if it takes one.
    pub value: Option<ValueRange>,
    /// The channel that holds the device's own value.
    pub readback: Option<String>,
    /// Whether a viewer asks before it sends.
    pub confirm: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Message {
    /// The same each time.
    Bytes(Vec<u8>),
    /// Text with [`PLACEHOLDER`] in it.
    Template(String),
    /// Sets a Modbus register or coil to the value.
    Write(Register),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct ValueRange {
    pub min: f64,
    pub max: f64,
    /// Of a viewer's slider. A value between two steps is sent as it is.
    pub step: Option<f64>,
}

impl Command {
    /// What to send for `value`, or why that is no value for it.
    pub fn bytes(&self, value: Option<f64>) -> Result<Vec<u8>, String> {
        let name = &self.name;
        let value = match (self.value, value) {
            (None, None) => 0.0,
            (None, Some(_)) => return Err(format!("the command {name:?} takes no value")),
            // Adding zero takes the sign from -0.
            (Some(range), Some(value)) if (range.min..=range.max).contains(&value) => value + 0.0,
            (Some(range), _) => {
                let (min, max) = (plain(range.min), plain(range.max));
                return Err(format!(
                    "the command {name:?} needs a `value` from {min} to {max}"
                ));
            }
        };
        Ok(match &self.message {
            Message::Bytes(bytes) => bytes.clone(),
            // With no exponent, which few devices read.
            Message::Template(text) => text.replace(PLACEHOLDER, &value.to_string()).into(),
            Message::Write(register) => register
                .write_message(value)
                .ok_or_else(|| format!("{} does not fit the register", plain(value)))?,
        })
    }
}

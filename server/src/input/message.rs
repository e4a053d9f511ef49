//! A `[[command]]` of the bench file, and how it is encoded as bytes.

use serde::{Deserialize, Serialize};

use crate::base::number::plain;
use crate::decode::modbus::Register;

/// Where a command goes.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Destination {
    /// A serial, TCP or Modbus source, by its name or its path.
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
    /// The channel on which the device reports its actual value.
    pub readback: Option<String>,
    /// Whether the viewer asks for confirmation before sending.
    pub confirm: bool,
}

/// What a command sends.
#[derive(Clone, Debug, PartialEq)]
pub enum Message {
    /// Fixed bytes.
    Bytes(Vec<u8>),
    /// Text with [`PLACEHOLDER`] in it.
    Template(String),
    /// Sets a Modbus register or coil to the value.
    Write(Register),
}

/// The values that a command accepts.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct ValueRange {
    pub min: f64,
    pub max: f64,
    /// The step of the viewer's slider and number box. A program may send values in between.
    pub step: Option<f64>,
}

impl Command {
    /// Encodes the command for `value`. Fails if the value is missing, unexpected or out of range.
    pub fn bytes(&self, value: Option<f64>) -> Result<Vec<u8>, String> {
        let name = &self.name;
        let value = match (self.value, value) {
            (None, None) => 0.0,
            (None, Some(_)) => return Err(format!("the command {name:?} takes no value")),
            // Adding zero turns -0 into 0.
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
            // `to_string` never writes an exponent, which few devices can read.
            Message::Template(text) => text.replace(PLACEHOLDER, &value.to_string()).into(),
            Message::Write(register) => register
                .write_message(value)
                .ok_or_else(|| format!("{} does not fit the register", plain(value)))?,
        })
    }
}

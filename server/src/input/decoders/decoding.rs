//! The settings of a decoder, as the bench file gives them. Each codec implements [`Decoding`].

use std::fmt::Debug;
use std::path::Path;
use std::sync::Arc;

use super::decoder::Decoder;
use crate::base::comparable::Comparable;
use crate::base::keys::{Result, Table};

/// One codec's keys in a source's table, and the function that reads them.
pub struct CodecKeys {
    pub keys: &'static [&'static str],
    pub read: fn(Table<'_>, SourceContext<'_>) -> Result<Arc<dyn Decoding>>,
}

/// What a codec needs to know about its source in order to read its keys.
#[derive(Clone, Copy)]
pub struct SourceContext<'a> {
    /// The folder that relative paths start from.
    pub folder: &'a Path,
    /// Whether the bytes come as a stream that can be written to, and not as packets.
    pub is_stream: bool,
}

/// The validated settings of a source's decoder.
pub trait Decoding: Comparable + Debug + Send + Sync {
    /// Creates a decoder. Unnamed columns get `columns_after` before their names.
    fn decoder(&self, columns_after: Option<&str>) -> Decoder;

    /// Returns the names of the source's channels, if they are known beforehand.
    fn fields(&self) -> Option<Vec<&str>> {
        None
    }

    /// Returns the name of each CAN message, with the names of its channels.
    fn messages(&self) -> Vec<(&str, Vec<String>)> {
        Vec::new()
    }

    fn handshake(&self) -> Handshake {
        Handshake::default()
    }
}

/// The bytes that are sent to a device after its stream opens, and before it closes.
#[derive(Clone, Debug, Default)]
pub struct Handshake {
    pub greeting: Vec<u8>,
    pub farewell: Vec<u8>,
}

/// Reads the `prefix` key, which every codec has.
pub(super) fn prefix(table: Table<'_>) -> Result<Option<String>> {
    table.get("prefix", |field| field.line(100))
}

//! The decoding of a Modbus source. Its transport makes the requests and finds the answers.

use std::sync::Arc;

use super::decoder::{Codec, Decoder};
use super::decoding::{CodecKeys, Decoding, SourceContext, prefix};
use crate::base::keys::{Result, Table};
use crate::decode::ChannelWriter;

pub const KEYS: CodecKeys = CodecKeys {
    keys: &["read", "prefix"],
    read,
};

#[derive(Debug, PartialEq)]
struct Modbus {
    prefix: Option<String>,
    channels: usize,
}

fn read(table: Table<'_>, _: SourceContext<'_>) -> Result<Arc<dyn Decoding>> {
    Ok(Arc::new(Modbus {
        prefix: prefix(table)?,
        channels: table.list("read", Ok)?.len(),
    }))
}

impl Decoding for Modbus {
    fn decoder(&self, _columns_after: Option<&str>) -> Decoder {
        let writer = ChannelWriter::new("modbus", self.prefix.as_deref(), self.channels);
        Decoder::new(Codec::Modbus(writer))
    }
}

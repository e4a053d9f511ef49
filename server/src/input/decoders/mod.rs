//! Connects transports to the code in `decode`. Any decoder works behind any transport.
//!
//! A source's keys select a codec and give its [`Decoding`], from which a [`Decoder`] is created
//! when the source starts.

mod binary;
pub mod can;
mod capture;
mod decoder;
mod decoding;
pub mod modbus;
mod probe;
pub mod quantity;
pub mod text;

use std::sync::Arc;

pub use capture::RawBytes;
pub use decoder::{Decoder, PacketOrigin, Piece};
pub use decoding::{CodecKeys, Decoding, Handshake, SourceContext};
pub use probe::Fit;

use crate::base::keys::{Result, Table};

/// The codecs that a source selects by having their first key. With none of them, it reads text.
const CODECS: &[CodecKeys] = &[binary::KEYS, can::KEYS];

/// Returns the keys of all codecs.
pub fn keys() -> Vec<&'static str> {
    let all = [&text::KEYS].into_iter().chain(CODECS);
    let mut keys: Vec<_> = all.flat_map(|codec| codec.keys).copied().collect();
    keys.sort_unstable();
    keys.dedup();
    keys
}

/// Reads the decoder's keys in a source's `table`. `required` is the codec that the transport
/// needs, if it works with only one.
pub fn read(
    table: Table<'_>,
    required: Option<&'static CodecKeys>,
    context: SourceContext<'_>,
) -> Result<Arc<dyn Decoding>> {
    let is_asked_for = |codec: &&CodecKeys| table.field(codec.keys[0]).is_some();
    let chosen = required.or_else(|| CODECS.iter().find(is_asked_for));
    let codec = chosen.unwrap_or(&text::KEYS);
    let mut foreign = keys().into_iter().filter(|key| !codec.keys.contains(key));
    if let Some(field) = foreign.find_map(|key| table.field(key)) {
        let owner = CODECS.iter().find(|codec| codec.keys.contains(&field.key));
        return Err(match owner.filter(|_| chosen.is_none()) {
            Some(owner) => field.problem(format_args!(
                "needs a `{}`: add one, or remove it",
                owner.keys[0]
            )),
            None => field.problem(format_args!(
                "cannot go with `{}`: remove it",
                codec.keys[0]
            )),
        });
    }
    (codec.read)(table, context)
}

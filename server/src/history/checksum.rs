//! Serialises stored values with a CRC-32, since SQLite has no checksums of its own.

use anyhow::Result;
use serde::{Deserialize, Serialize};

/// The error for stored bytes that differ from those that were written.
#[derive(Debug, thiserror::Error)]
#[error("a part of it fails its checksum")]
pub(super) struct Damaged;

/// Serialises `value`, and appends a checksum.
pub(super) fn pack(value: &impl Serialize) -> Result<Vec<u8>> {
    Ok(with_checksum(postcard::to_allocvec(value)?))
}

pub(super) fn with_checksum(mut bytes: Vec<u8>) -> Vec<u8> {
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    bytes
}

pub(super) fn unpack<'a, T: Deserialize<'a>>(bytes: &'a [u8]) -> Result<T> {
    let (body, sum) = bytes.split_last_chunk().ok_or(Damaged)?;
    anyhow::ensure!(crc32fast::hash(body).to_le_bytes() == *sum, Damaged);
    Ok(postcard::from_bytes(body).map_err(|_| Damaged)?)
}

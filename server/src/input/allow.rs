//! The `allow` key of UDP and TCP listeners: the networks that may send.

use std::net::IpAddr;

use ipnet::IpNet;

use crate::base::keys::{Field, Result, Table};

/// The reason that is listed for a refused datagram or connection.
pub(super) const REFUSAL: &str = "the sender is not in `allow`";

/// Reads `allow`. Without the key the list is empty, which allows anyone.
pub(super) fn read(table: Table<'_>) -> Result<Vec<IpNet>> {
    let allow = table.list("allow", Field::network)?;
    if let Some(field) = table.field("allow").filter(|_| allow.is_empty()) {
        return Err(field.problem("is empty: list the senders, or remove it to allow anyone"));
    }
    Ok(allow)
}

pub(super) fn permits(allow: &[IpNet], peer: IpAddr) -> bool {
    allow.is_empty() || allow.iter().any(|net| net.contains(&peer))
}

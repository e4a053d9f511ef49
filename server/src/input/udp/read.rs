//! Reads a `[[udp]]` table of the bench file.

use std::net::Ipv4Addr;
use std::path::Path;
use std::sync::Arc;

use super::Udp;
use crate::base::keys::top::{Key, Reach};
use crate::base::keys::{DEFAULT_PORT, Field, Result, Table, Taken};
use crate::input::allow;
use crate::input::source::{SourceTable, Transport};

pub const TABLE: SourceTable = SourceTable {
    key: Key {
        name: "udp",
        reach: Reach::Copied,
    },
    keys: &[&["listen", "allow"]],
    read,
};

fn read(table: Table<'_>, _: &Path, taken: &mut Taken) -> Result<Arc<dyn Transport>> {
    let listen = table.get("listen", Field::address)?;
    let listen = listen.unwrap_or((Ipv4Addr::LOCALHOST, DEFAULT_PORT).into());
    if listen.port() != 0 {
        taken.claim("address", listen.to_string(), table.place_of("listen"))?;
    }
    Ok(Arc::new(Udp {
        allow: allow::read(table)?,
        ..Udp::on(listen)
    }))
}

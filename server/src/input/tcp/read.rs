//! Reads a `[[tcp]]` table of the bench file.

use std::path::Path;
use std::sync::Arc;

use super::settings::{Role, Tcp};
use super::socket;
use crate::base::keys::top::{Key, Reach};
use crate::base::keys::{Field, Result, Table, Taken};
use crate::input::allow;
use crate::input::source::{SourceTable, Transport};
use crate::input::stream::{POLL_KEYS, read_poll};

pub const TABLE: SourceTable = SourceTable {
    key: Key {
        name: "tcp",
        reach: Reach::Copied,
    },
    keys: &[&["connect", "listen", "allow", "column_prefix"], POLL_KEYS],
    read,
};

fn read(table: Table<'_>, _: &Path, taken: &mut Taken) -> Result<Arc<dyn Transport>> {
    let role = match (
        table.field("listen"),
        table.field("connect"),
        table.field("allow"),
    ) {
        (Some(listen), Some(_), _) => {
            return Err(listen.problem("cannot go with `connect`: remove one of them"));
        }
        (Some(listen), None, _) => {
            let address = listen.address()?;
            if address.port() != 0 {
                taken.claim("TCP address", address.to_string(), listen.place())?;
            }
            Role::Listen(address, allow::read(table)?)
        }
        (None, _, Some(allow)) => {
            return Err(allow.problem("needs a `listen`: add one, or remove it"));
        }
        (None, _, None) => Role::Connect(host(table.require("connect", "\"psu.lab:5025\"")?)?),
    };
    Ok(Arc::new(Tcp {
        role,
        poll: read_poll(table)?,
    }))
}

/// Reads a `HOST:PORT` to connect to.
pub fn host(field: Field<'_>) -> Result<String> {
    socket::parse_host(&field.text_or_port()?).map_err(|error| field.invalid(error))
}

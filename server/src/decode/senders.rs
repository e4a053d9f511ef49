//! Keeps the CSV headers of each sender on a shared socket or broker, with bounded count and
//! memory.

use std::net::SocketAddr;
use std::time::Duration;

use foldhash::HashMap;

use super::Reason;
use super::tables::Tables;
use crate::base::clock::Moment;

const MAX_SENDERS: usize = 1024;
/// The memory for all senders' headers together.
const MAX_BYTES: usize = 4 << 20;
/// How long a sender with a header must be silent before it can be evicted for a new one.
const ABANDONED_AFTER: Duration = Duration::from_secs(60);

/// Identifies the sender that a header belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SenderKey {
    Address(SocketAddr),
    /// The hash of an MQTT topic.
    Topic(u64),
}

/// The senders that have sent rows or lines of text.
#[derive(Debug, Default)]
pub struct Senders {
    known: HashMap<SenderKey, Tables>,
    bytes: usize,
}

impl Senders {
    /// Calls `read` with the tables of `sender`. Fails if there is then no room to keep their
    /// headers.
    #[inline]
    pub fn with(
        &mut self,
        sender: SenderKey,
        now: Moment,
        read: impl FnOnce(&mut Tables),
    ) -> Result<(), Reason> {
        let tables = if let Some(tables) = self.known.get_mut(&sender) {
            self.bytes -= tables.bytes();
            read(tables);
            if self.bytes + tables.bytes() <= MAX_BYTES {
                self.bytes += tables.bytes();
                return Ok(());
            }
            self.known.remove(&sender).unwrap_or_default()
        } else {
            let mut tables = Tables::default();
            read(&mut tables);
            tables
        };
        if tables.is_blank() {
            Ok(())
        } else {
            self.admit(sender, tables, now)
        }
    }

    /// Stores a sender's tables, evicting others if needed: first those without a header, then the
    /// longest silent.
    fn admit(&mut self, sender: SenderKey, tables: Tables, now: Moment) -> Result<(), Reason> {
        let bytes = tables.bytes();
        while self.known.len() >= MAX_SENDERS || self.bytes + bytes > MAX_BYTES {
            let weakest = self
                .known
                .iter()
                .min_by_key(|(_, known)| (known.has_header(), known.last_heard()));
            let may_go =
                |known: &Tables| !known.has_header() || now - known.last_heard() >= ABANDONED_AFTER;
            let Some((&evicted, _)) = weakest.filter(|(_, known)| may_go(known)) else {
                return if bytes == 0 {
                    Ok(())
                } else {
                    Err(Reason::TooManySenders)
                };
            };
            self.bytes -= self.known.remove(&evicted).map_or(0, |known| known.bytes());
        }
        self.bytes += bytes;
        self.known.insert(sender, tables);
        Ok(())
    }
}

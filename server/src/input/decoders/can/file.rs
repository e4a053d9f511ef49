//! Loads a DBC file.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use encoding_rs::Encoding;

use crate::decode::can::Database;

const MAX_DBC_BYTES: u64 = 32 << 20;

/// The bytes of a DBC file. A flag that names one is handled before the encoding is known.
#[derive(Debug)]
pub struct DbcFile {
    path: PathBuf,
    bytes: Vec<u8>,
    database: OnceLock<Result<Arc<Database>, String>>,
}

impl DbcFile {
    pub fn read(path: &Path) -> Result<Self, String> {
        let name = path.display();
        let unreadable = |error| format!("{name} cannot be read: {error}");
        let file = fs::metadata(path).map_err(unreadable)?;
        if !file.is_file() || file.len() > MAX_DBC_BYTES {
            return Err(format!("{name} must be a file of at most 32 MiB"));
        }
        Ok(Self {
            path: path.to_owned(),
            bytes: fs::read(path).map_err(unreadable)?,
            database: OnceLock::new(),
        })
    }

    /// Returns all its signals. It is parsed once, although a replay opens its log many times.
    pub fn database(&self, encoding: Option<&'static Encoding>) -> Result<Arc<Database>, String> {
        let parse = || self.parse(encoding, |_| true).map(Arc::new);
        self.database.get_or_init(parse).clone()
    }

    /// Returns the signals that are `wanted`. It is an error if all of them must be left out.
    pub(super) fn parse(
        &self,
        encoding: Option<&'static Encoding>,
        mut wanted: impl FnMut(&str) -> bool,
    ) -> Result<Database, String> {
        let (name, mut has_signals) = (self.path.display(), false);
        let wanted = |name: &str| {
            has_signals = true;
            wanted(name)
        };
        let database = Database::parse(&self.bytes, encoding, wanted)
            .map_err(|mistake| format!("{name}, {mistake}"))?;
        let is_empty = database.labels().next().is_none();
        match database.omissions.first() {
            Some(mistake) if is_empty => Err(format!("{name}, {mistake}")),
            _ if !has_signals => Err(format!("{name} has no signals")),
            _ => Ok(database),
        }
    }
}

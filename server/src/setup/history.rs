//! Parses the `history` key: `false`, or a table with `dir` and `max_size`.

use std::path::{Path, PathBuf};

use crate::base::keys::{Field, Result, Table};

const MIN_BYTES: u64 = 1_000_000;

/// Whether, where and how much history is kept.
#[derive(Clone, Debug, PartialEq)]
pub struct HistorySettings {
    pub is_on: bool,
    /// The folder. By default it is beside the state file.
    pub dir: Option<PathBuf>,
    pub max_bytes: u64,
}

impl Default for HistorySettings {
    fn default() -> Self {
        Self {
            is_on: true,
            dir: None,
            max_bytes: 500_000_000,
        }
    }
}

pub(super) fn read(top: Table<'_>, folder: &Path) -> Result<HistorySettings> {
    let mut settings = HistorySettings::default();
    let Some(field) = top.field("history") else {
        return Ok(settings);
    };
    if field.is_table() {
        let table = field.table("[history]", &[&["dir", "max_size"]])?;
        settings.dir = table.get("dir", |field| field.path(folder))?;
        settings.max_bytes = table.get("max_size", size)?.unwrap_or(settings.max_bytes);
    } else {
        let fix = "write history = { dir = \"history\", max_size = \"2GB\" }, or false";
        let wrong = |_| field.wrong_type("one table or false", fix);
        settings.is_on = field.flag().map_err(wrong)?;
    }
    Ok(settings)
}

fn size(field: Field<'_>) -> Result<u64> {
    let bytes = field.size().ok().filter(|&bytes| bytes >= MIN_BYTES);
    bytes.ok_or_else(|| field.problem("must be a size of 1 MB or more: write one such as \"2GB\""))
}

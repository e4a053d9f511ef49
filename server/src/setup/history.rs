//! `history`.

use std::path::{Path, PathBuf};

use crate::base::keys::{Field, Result, Table};

const LEAST_BYTES: u64 = 1_000_000;

/// Whether, where and how much history is kept.
#[derive(Clone, Debug, PartialEq)]
pub struct Keeping {
    pub is_on: bool,
    /// By default it is beside the state file.
    pub dir: Option<PathBuf>,
    pub max_bytes: u64,
}

impl Default for Keeping {
    fn default() -> Self {
        Self {
            is_on: true,
            dir: None,
            max_bytes: 500_000_000,
        }
    }
}

pub(super) fn keeping(top: Table<'_>, folder: &Path) -> Result<Keeping> {
    let mut keeping = Keeping::default();
    let Some(field) = top.field("history") else {
        return Ok(keeping);
    };
    if field.is_table() {
        let table = field.table("[history]", &[&["dir", "max_size"]])?;
        keeping.dir = table.get("dir", |field| field.path(folder))?;
        keeping.max_bytes = table.get("max_size", size)?.unwrap_or(keeping.max_bytes);
    } else {
        let mend = "write history = { dir = \"history\", max_size = \"2GB\" }, or false";
        let wrong = |_| field.wrong_type("one table or false", mend);
        keeping.is_on = field.flag().map_err(wrong)?;
    }
    Ok(keeping)
}

fn size(field: Field<'_>) -> Result<u64> {
    let bytes = field.size().ok().filter(|&bytes| bytes >= LEAST_BYTES);
    bytes.ok_or_else(|| field.problem("must be a size of 1 MB or more: write one such as \"2GB\""))
}

//! The history's SQLite file.
//!
//! A track's samples are cut into chunks, each with a summary. When it has 32 summaries of one
//! level, they become a group with a summary of its own. The summaries that are in no group are the
//! track's roots, so a read starts from a few dozen rows, however long the history.

mod folder;
mod limits;
mod migration;
mod read;
mod retention;
mod salvage;
mod schema;
mod write;

use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use rusqlite::{Connection, ErrorCode};

pub(super) use folder::Folder;
pub(super) use read::DbReader;
pub(super) use salvage::salvage;
pub(super) use write::DbWriter;

use super::checksum::Damaged;

/// Returns whether `error` means that the file is damaged, and not merely inaccessible.
pub(super) fn is_damage(error: &anyhow::Error) -> bool {
    use rusqlite::Error::*;
    match error.downcast_ref() {
        Some(SqliteFailure(failure, _)) => matches!(
            failure.code,
            // `Unknown` is the code for a missing table.
            ErrorCode::DatabaseCorrupt
                | ErrorCode::NotADatabase
                | ErrorCode::ConstraintViolation
                | ErrorCode::Unknown
        ),
        Some(_) => true,
        None => error.is::<Damaged>() || error.is::<rusqlite::types::FromSqlError>(),
    }
}

/// Returns whether `error` is damage to the file's pages, after which its other rows are worth copying.
pub(super) fn is_bad_page(error: &anyhow::Error) -> bool {
    let code = error
        .downcast_ref()
        .and_then(rusqlite::Error::sqlite_error_code);
    error.is::<Damaged>() || code == Some(ErrorCode::DatabaseCorrupt)
}

/// Returns the content of a row that the writer has read, or logs that the row is damaged and skipped.
fn intact<T>(content: Result<T>) -> Option<T> {
    let warn = |error: &anyhow::Error| {
        tracing::warn!("a damaged part of the history is left out: {error}")
    };
    content.inspect_err(warn).ok()
}

fn connect(path: &Path) -> Result<Connection> {
    let connection = Connection::open(path)?;
    connection.busy_timeout(Duration::from_secs(1))?;
    connection.set_prepared_statement_cache_capacity(32);
    // A small cache, in KiB, since the operating system caches the file too.
    connection.pragma_update(None, "cache_size", -512)?;
    // On macOS, a plain `fsync` leaves the data in the drive's cache.
    connection.pragma_update(None, "fullfsync", true)?;
    Ok(connection)
}

fn number(connection: &Connection, query: &str) -> Result<i64> {
    let mut query = connection.prepare_cached(query)?;
    Ok(query.query_row([], |row| row.get(0))?)
}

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
mod write;

use std::path::Path;
use std::time::Duration;

use anyhow::{Result, bail};
use rusqlite::{Connection, ErrorCode};

pub(super) use folder::Folder;
pub(super) use read::DbReader;
pub(super) use salvage::salvage;
pub(super) use write::DbWriter;

use super::checksum::Damaged;

const VERSION: i64 = 2;
/// SQLite's `application_id`: "BkGh" in ASCII.
const APPLICATION: i64 = 0x426b_4768;
/// The page size of a new file. Each page of a row takes a system call to read, and each row leaves part of a page
/// empty.
const PAGE_BYTES: u64 = 2048;

const SCHEMA: &str = "
    CREATE TABLE progress (last_id INTEGER, time INTEGER, chunk_bytes INTEGER, notes INTEGER);
    INSERT INTO progress VALUES (0, 0, 0, 0);
    CREATE TABLE roots (
        channel INTEGER, id INTEGER, level INTEGER, last INTEGER, data BLOB,
        PRIMARY KEY (channel, id)) WITHOUT ROWID;
    CREATE TABLE groups (id INTEGER PRIMARY KEY, last INTEGER, data BLOB);
    CREATE TABLE chunks (id INTEGER PRIMARY KEY, data BLOB);
    CREATE TABLE journal (id INTEGER PRIMARY KEY, time INTEGER, data BLOB);
    CREATE TABLE standing (data BLOB);
    CREATE TABLE notes (
        id INTEGER PRIMARY KEY, is_stretch INTEGER, first INTEGER, last INTEGER, weight INTEGER,
        data BLOB, unit TEXT);
    CREATE INDEX notes_by_time ON notes (is_stretch, last, first, weight);
";

/// The part of the schema that a migration creates too. `channels` has a row for each track.
const TRACKS_AND_LIMITS: &str = "
    CREATE TABLE channels (
        id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT, label TEXT, unit TEXT,
        first INTEGER, last INTEGER);
    CREATE INDEX channels_by_name ON channels (name, unit);
    CREATE TABLE limits (
        id INTEGER PRIMARY KEY, name TEXT, time INTEGER, unit TEXT,
        alarm_low REAL, warn_low REAL, warn_high REAL, alarm_high REAL);
    CREATE INDEX limits_by_time ON limits (name, time);
";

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

/// Makes the tables in a new file, and migrates an older one. Refuses a newer file, or one that is not a history.
fn prepare(connection: &Connection) -> Result<()> {
    if number(connection, "SELECT count(*) FROM sqlite_schema")? == 0 {
        connection.execute_batch(&format!(
            "PRAGMA page_size = {PAGE_BYTES}; PRAGMA auto_vacuum = INCREMENTAL; BEGIN; {SCHEMA}
            {TRACKS_AND_LIMITS}
            PRAGMA application_id = {APPLICATION}; PRAGMA user_version = {VERSION}; COMMIT;"
        ))?;
    }
    if number(connection, "PRAGMA application_id")? != APPLICATION {
        bail!("its file is another program's");
    }
    let version = number(connection, "PRAGMA user_version")?;
    if version == 1 {
        migration::from_version_1(connection)?;
    } else if version != VERSION {
        bail!("it has version {version}, and this Blockgauge reads version {VERSION}");
    }
    Ok(connection.pragma_update(None, "journal_mode", "WAL")?)
}

//! Creates the tables of a new history file, and checks the version of an existing one.

use anyhow::{Result, bail};
use rusqlite::Connection;

use super::migration::{self, TRACKS_AND_LIMITS};
use super::number;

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

/// Makes the tables in a new file, and migrates an older one. Refuses a newer file, or one that is not a history.
pub(super) fn prepare(connection: &Connection) -> Result<()> {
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

//! Brings the file of an earlier release up to the present version, in one transaction.

use anyhow::Result;
use rusqlite::Connection;

use super::read::{data, rows};
use crate::history::checksum::unpack;
use crate::history::notes::Note;

/// The tables that version 2 replaces or adds. `channels` has a row for each track.
pub(super) const TRACKS_AND_LIMITS: &str = "
    CREATE TABLE channels (
        id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT, label TEXT, unit TEXT,
        first INTEGER, last INTEGER);
    CREATE INDEX channels_by_name ON channels (name, unit);
    CREATE TABLE limits (
        id INTEGER PRIMARY KEY, name TEXT, time INTEGER, unit TEXT,
        alarm_low REAL, warn_low REAL, warn_high REAL, alarm_high REAL);
    CREATE INDEX limits_by_time ON limits (name, time);
";

/// Version 1 has one unit for each channel, which becomes that of its only track and of its events. It has no limits.
pub(super) fn from_version_1(connection: &Connection) -> Result<()> {
    let transaction = connection.unchecked_transaction()?;
    connection.execute_batch(&format!(
        "ALTER TABLE channels RENAME TO old_channels; {TRACKS_AND_LIMITS}
        UPDATE sqlite_sequence SET name = 'channels' WHERE name = 'old_channels';
        INSERT INTO channels SELECT * FROM old_channels;
        DROP TABLE old_channels;
        ALTER TABLE notes ADD COLUMN unit TEXT;
        PRAGMA user_version = 2;"
    ))?;
    let query = "SELECT data, id FROM notes WHERE NOT is_stretch";
    let events = rows(connection, query, [], |row| {
        let name = unpack::<Note>(data(row)?).ok().map(|note| note.name);
        Ok((name, row.get::<_, i64>(1)?))
    })?;
    let update = "UPDATE notes SET unit = (SELECT unit FROM channels WHERE name = ?) WHERE id = ?";
    for event in events {
        connection.prepare_cached(update)?.execute(event)?;
    }
    Ok(transaction.commit()?)
}

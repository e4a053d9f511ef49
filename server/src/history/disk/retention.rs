//! Retention: keeps the file within its size limit by deleting the oldest samples first, and their summaries much
//! later.

use anyhow::Result;

use super::read::rows;
use super::{DbWriter, Folder, number};

/// A history that holds less than this is not worth keeping, however full its disk.
const LEAST_BYTES: u64 = 500_000;
/// The write-ahead log is checkpointed at this size, or at a sixteenth of `max_size` if that is less.
const LOG_BYTES: u64 = 4_000_000;
/// SQLite's index of that log.
const LOG_INDEX_BYTES: u64 = 32 << 10;
/// One note is kept for every this many bytes of the limit, so that notes take about a tenth of it.
const BYTES_FOR_A_NOTE: u64 = 1000;

impl DbWriter {
    pub fn file_bytes(&self) -> Result<u64> {
        Ok(number(&self.connection, "PRAGMA page_count")? as u64 * self.page_bytes)
    }

    fn used_bytes(&self) -> Result<u64> {
        let free = number(&self.connection, "PRAGMA freelist_count")? as u64 * self.page_bytes;
        Ok(self.file_bytes()?.saturating_sub(free))
    }

    /// Returns how large the file may be, and sizes the write-ahead log to match. On a nearly full disk the file
    /// reuses the space that it has.
    pub(super) fn allowed_bytes(&self, folder: &Folder, max_bytes: u64) -> Result<u64> {
        let log = (max_bytes / 16).min(LOG_BYTES);
        let (connection, pages) = (&self.connection, log / self.page_bytes);
        connection.pragma_update(None, "wal_autocheckpoint", pages as i64)?;
        connection.pragma_update(None, "journal_size_limit", (2 * log) as i64)?;
        let wanted = max_bytes.saturating_sub(4 * log + LOG_INDEX_BYTES);
        let possible = folder.room().unwrap_or(u64::MAX);
        let possible = possible.saturating_add(self.file_bytes()?);
        Ok(wanted.min(possible).max(LEAST_BYTES))
    }

    /// Deletes until no more than `allowed` bytes are in use.
    pub(super) fn make_room(&mut self, allowed: u64) -> Result<()> {
        let too_many = self.progress.notes - (allowed / BYTES_FOR_A_NOTE) as i64;
        if too_many > 0 {
            let delete = "DELETE FROM notes WHERE id IN (SELECT id FROM notes ORDER BY id LIMIT ?)";
            self.progress.notes -= self.run(delete, [too_many])? as i64;
        }
        while let Some(excess @ 1..) = self.used_bytes()?.checked_sub(allowed) {
            // Samples are deleted first, until they take only half of the space.
            let spare = (self.progress.chunk_bytes as u64).saturating_sub(allowed / 2);
            let has_freed = (spare > 0 && self.delete_chunks(excess.min(spare))?)
                || self.delete_oldest_summaries()?
                || self.delete_chunks(excess)?;
            if !has_freed {
                break;
            }
        }
        Ok(())
    }

    /// Deletes the oldest chunks until at least `bytes` are freed, and returns whether there were any.
    fn delete_chunks(&mut self, bytes: u64) -> Result<bool> {
        let (mut freed, mut last) = (0, 0);
        let query = "SELECT id, length(data) FROM chunks ORDER BY id";
        let mut query = self.connection.prepare_cached(query)?;
        for row in query.query_map([], |row| <(i64, i64)>::try_from(row))? {
            let (id, length) = row?;
            (freed, last) = (freed + length, id);
            if freed as u64 >= bytes {
                break;
            }
        }
        self.progress.chunk_bytes -= freed;
        Ok(self.run("DELETE FROM chunks WHERE id <= ?", [last])? > 0)
    }

    /// Deletes the oldest eighth of the summaries, and everything else that is as old.
    fn delete_oldest_summaries(&mut self) -> Result<bool> {
        let query = "SELECT last FROM groups UNION ALL SELECT last FROM roots ORDER BY last LIMIT 1
            OFFSET ((SELECT count(*) FROM groups) + (SELECT count(*) FROM roots)) / 8";
        let horizon = rows(&self.connection, query, [], |row| Ok(row.get::<_, i64>(0)?))?;
        let Some(&horizon) = horizon.first() else {
            return Ok(false);
        };
        self.run("DELETE FROM groups WHERE last <= ?", [horizon])?;
        self.run("DELETE FROM roots WHERE last <= ?", [horizon])?;
        self.run("DELETE FROM channels WHERE last <= ?", [horizon])?;
        let orphans =
            "DELETE FROM limits WHERE time <= ? AND name NOT IN (SELECT name FROM channels)";
        self.run(orphans, [horizon])?;
        self.progress.notes -= self.run("DELETE FROM notes WHERE last <= ?", [horizon])? as i64;
        // The journal may name a deleted channel, or hold a piece that a deleted root had superseded.
        self.run("DELETE FROM journal WHERE time <= ?", [horizon])?;
        self.channels.clear();
        self.journalled = None;
        Ok(true)
    }

    /// Returns free pages to the file system until the file has at most `bytes`.
    pub(super) fn shrink_to(&self, bytes: u64) -> Result<()> {
        let pages = self.file_bytes()?.saturating_sub(bytes) / self.page_bytes;
        if pages > 0 {
            let connection = &self.connection;
            connection.pragma(None, "incremental_vacuum", pages as i64, |_| Ok(()))?;
        }
        Ok(())
    }
}

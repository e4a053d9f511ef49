//! Reads the file on a connection of its own, concurrently with the writer.

use std::ops::Range;

use anyhow::Result;
use rusqlite::{Connection, Params, Row, Transaction};

use super::Folder;
use crate::history::channel::{Description, Listed};
use crate::history::checksum::unpack;
use crate::history::chunk::Chunk;
use crate::history::codec;
use crate::history::notes::Note;
use crate::history::series::Micros;
use crate::history::summary::{Id, Summary};

pub(in crate::history) struct DbReader(Connection);

/// Runs `query`, and converts each row with `read`.
pub(super) fn rows<T>(
    connection: &Connection,
    query: &str,
    params: impl Params,
    read: impl Fn(&Row<'_>) -> Result<T>,
) -> Result<Vec<T>> {
    let mut query = connection.prepare_cached(query)?;
    query.query_and_then(params, read)?.collect()
}

/// Returns the blob in the first column.
pub(super) fn data<'a>(row: &'a Row<'_>) -> Result<&'a [u8]> {
    Ok(row.get_ref(0)?.as_blob()?)
}

pub(super) fn description(row: &Row<'_>) -> Result<Description> {
    Ok(Description {
        label: row.get("label")?,
        unit: row.get("unit")?,
    })
}

impl DbReader {
    pub fn open(folder: &Folder) -> Result<Self> {
        let connection = super::connect(&folder.file())?;
        // The first read opens SQLite's WAL and index files, which must happen before a temporary folder is
        // unlinked.
        super::number(&connection, "SELECT last_id FROM progress")?;
        Ok(Self(connection))
    }

    /// Starts a read transaction. Until it is dropped, all reads see one snapshot of the file.
    pub fn hold(&self) -> Result<Transaction<'_>> {
        Ok(self.0.unchecked_transaction()?)
    }

    /// Returns all channels that have chunks, or only the one called `name`.
    pub fn channels(&self, name: Option<&str>) -> Result<Vec<Listed>> {
        let listed = |row: &Row<'_>| {
            Ok(Listed {
                name: row.get(1)?,
                description: description(row)?,
                first: row.get(4)?,
                last: row.get(5)?,
            })
        };
        let all = "SELECT * FROM channels WHERE last IS NOT NULL";
        match name {
            Some(name) => rows(&self.0, &format!("{all} AND name = ?"), [name], listed),
            None => rows(&self.0, all, [], listed),
        }
    }

    /// Returns the summaries that cover a channel's chunks up to `id`, in the order of writing.
    pub fn roots(&self, name: &str, id: Id) -> Result<Vec<Summary>> {
        let query = "SELECT data FROM roots
            WHERE channel = (SELECT id FROM channels WHERE name = ?) ORDER BY id";
        let mut roots: Vec<Summary> = rows(&self.0, query, [name], |row| unpack(data(row)?))?;
        while let Some(newer) = roots.pop_if(|root| root.id > id) {
            if newer.level > 0 {
                roots.extend(self.group(newer.id)?.unwrap_or_default());
            }
        }
        Ok(roots)
    }

    /// Returns a group's members, unless they have been deleted.
    pub fn group(&self, id: Id) -> Result<Option<Vec<Summary>>> {
        let query = "SELECT data FROM groups WHERE id = ?";
        Ok(rows(&self.0, query, [id], |row| unpack(data(row)?))?.pop())
    }

    /// Returns a chunk's samples, unless they have been deleted.
    pub fn chunk(&self, id: Id) -> Result<Option<Chunk>> {
        let query = "SELECT data FROM chunks WHERE id = ?";
        Ok(rows(&self.0, query, [id], |row| codec::decode(data(row)?))?.pop())
    }

    /// Returns the most severe periods, or events, that overlap `range`, among those up to `id`.
    pub fn notes(
        &self,
        is_period: bool,
        range: &Range<Micros>,
        id: Id,
        at_most: usize,
    ) -> Result<Vec<Note>> {
        let query = "SELECT data FROM notes WHERE id IN (
            SELECT id FROM notes WHERE is_stretch = ? AND last >= ? AND first < ? AND id <= ?
            ORDER BY weight DESC, last DESC LIMIT ?)";
        let params = (is_period, range.start, range.end, id, at_most as i64);
        rows(&self.0, query, params, |row| unpack(data(row)?))
    }
}

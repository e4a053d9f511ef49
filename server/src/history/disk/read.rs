//! Reads the file on a connection of its own, concurrently with the writer.

use std::cell::RefCell;
use std::ops::Range;

use anyhow::Result;
use rusqlite::{Connection, Params, Row, Transaction};

use super::{Folder, is_damage};
use crate::history::channel::{Description, Listed, Unit};
use crate::history::checksum::unpack;
use crate::history::chunk::Chunk;
use crate::history::codec;
use crate::history::notes::Note;
use crate::history::series::Micros;
use crate::history::summary::{Id, Summary};

pub(in crate::history) struct DbReader {
    pub(super) connection: Connection,
    /// The damaged rows that reads have skipped.
    lost_rows: RefCell<Vec<Id>>,
}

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
        Ok(Self {
            connection,
            lost_rows: RefCell::default(),
        })
    }

    /// Returns whether a damaged row was skipped since [`Self::take_lost_rows`] was last called.
    pub fn has_lost_rows(&self) -> bool {
        !self.lost_rows.borrow().is_empty()
    }

    /// Returns the IDs of the damaged rows that were skipped since the last call.
    pub fn take_lost_rows(&self) -> Vec<Id> {
        self.lost_rows.take()
    }

    /// Returns the content of row `id`, or `None` if it is damaged.
    fn unless_damaged<T>(&self, id: Id, content: Result<T>) -> Result<Option<T>> {
        match content {
            Err(error) if is_damage(&error) => {
                self.lost_rows.borrow_mut().push(id);
                Ok(None)
            }
            other => other.map(Some),
        }
    }

    /// Decodes the blob that `query` selects for `id`. Returns `None` if the row is deleted or damaged.
    fn by_id<T>(
        &self,
        query: &str,
        id: Id,
        decode: impl Fn(&[u8]) -> Result<T>,
    ) -> Result<Option<T>> {
        let found = rows(&self.connection, query, [id], |row| decode(data(row)?));
        Ok(self
            .unless_damaged(id, found)?
            .and_then(|mut found| found.pop()))
    }

    /// Starts a read transaction. Until it is dropped, all reads see one snapshot of the file.
    pub fn hold(&self) -> Result<Transaction<'_>> {
        Ok(self.connection.unchecked_transaction()?)
    }

    /// Returns all tracks that have chunks, or only those of the channel `name`.
    pub fn tracks(&self, name: Option<&str>) -> Result<Vec<Listed>> {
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
            Some(name) => rows(
                &self.connection,
                &format!("{all} AND name = ?"),
                [name],
                listed,
            ),
            None => rows(&self.connection, all, [], listed),
        }
    }

    /// Returns the summaries that cover a track's chunks up to `id`, in the order of writing.
    pub fn roots(&self, name: &str, unit: &Unit, id: Id) -> Result<Vec<Summary>> {
        let query = "SELECT data, id FROM roots
            WHERE channel = (SELECT id FROM channels WHERE name = ? AND unit IS ?) ORDER BY id";
        let roots = rows(&self.connection, query, (name, unit), |row| {
            self.unless_damaged::<Summary>(row.get(1)?, data(row).and_then(unpack))
        })?;
        let mut roots = Vec::from_iter(roots.into_iter().flatten());
        while let Some(newer) = roots.pop_if(|root| root.id > id) {
            if newer.level > 0 {
                roots.extend(self.group(newer.id)?.unwrap_or_default());
            }
        }
        Ok(roots)
    }

    /// Returns a group's members, unless they are deleted or damaged.
    pub fn group(&self, id: Id) -> Result<Option<Vec<Summary>>> {
        let query = "SELECT data FROM groups WHERE id = ?";
        self.by_id(query, id, |bytes| unpack(bytes))
    }

    /// Returns a chunk's samples, unless they are deleted or damaged.
    pub fn chunk(&self, id: Id) -> Result<Option<Chunk>> {
        let query = "SELECT data FROM chunks WHERE id = ?";
        self.by_id(query, id, codec::decode)
    }

    /// Returns whether a chunk can be read, without decompressing it.
    pub fn has_chunk(&self, id: Id) -> Result<bool> {
        let query = "SELECT data FROM chunks WHERE id = ?";
        Ok(self
            .by_id(query, id, |bytes| unpack::<()>(bytes))?
            .is_some())
    }

    /// Returns the most severe periods, or events, that overlap `range`, among those up to `id`.
    pub fn notes(
        &self,
        is_period: bool,
        range: &Range<Micros>,
        id: Id,
        at_most: usize,
    ) -> Result<Vec<Note>> {
        let query = "SELECT data, id, unit FROM notes WHERE id IN (
            SELECT id FROM notes WHERE is_stretch = ? AND last >= ? AND first < ? AND id <= ?
            ORDER BY weight DESC, last DESC LIMIT ?)";
        let params = (is_period, range.start, range.end, id, at_most as i64);
        let notes = rows(&self.connection, query, params, |row| {
            let note = data(row).and_then(unpack::<Note>);
            let (note, unit) = (self.unless_damaged(row.get(1)?, note)?, row.get(2)?);
            Ok(note.map(|note| Note { unit, ..note }))
        })?;
        Ok(notes.into_iter().flatten().collect())
    }
}

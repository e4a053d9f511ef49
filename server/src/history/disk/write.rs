//! Writes each plan to the file in one transaction, and recovers the journal after a crash.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::{Result, ensure};
use foldhash::HashMap;
use rusqlite::{Connection, Params};

use super::read::{data, description, rows};
use super::{Folder, intact, number};
use crate::base::files::make_private;
use crate::history::channel::{Description, Unit};
use crate::history::checksum::{Damaged, pack, unpack};
use crate::history::codec::{Encoder, JournalPiece, pack_pieces, unpack_pieces};
use crate::history::notes::Note;
use crate::history::packed::Packed;
use crate::history::recent::{ChannelWrite, WritePlan};
use crate::history::series::{Micros, Series};
use crate::history::summary::{Id, Summary};

const GROUP_MEMBERS: usize = 32;
/// SQLite holds a row in memory twice over while it writes it.
const JOURNAL_ROW_SAMPLES: usize = 16_384;
/// The largest file whose integrity is checked at start-up. Damage to a larger one is found when it is read.
const CHECKED_AT_START_BYTES: u64 = 16_000_000;

/// The one row of the table `progress`.
#[derive(Clone, Copy)]
pub(in crate::history) struct FileProgress {
    pub last_id: Id,
    /// The latest time of any plan.
    pub time: Micros,
    pub(super) chunk_bytes: i64,
    pub(super) notes: i64,
}

pub(in crate::history) struct DbWriter {
    pub(super) connection: Connection,
    pub(super) page_bytes: u64,
    pub progress: FileProgress,
    /// A cache of recently used rows of the table `channels`.
    pub(super) channels: HashMap<(Arc<str>, Unit), (i64, Description)>,
    /// How many samples the journal holds, or `None` if it must be rewritten.
    pub journalled: Option<usize>,
    encoder: Encoder,
}

impl DbWriter {
    pub fn open(folder: &Folder, max_bytes: u64) -> Result<Self> {
        let connection = super::connect(&folder.file())?;
        // It holds the lines that were typed to ports. SQLite gives a new write-ahead log the same permissions.
        for ending in ["sqlite", "sqlite-wal"] {
            make_private(&folder.file().with_extension(ending));
        }
        let is_persistent = folder.persistent_path().is_some();
        connection.pragma_update(
            None,
            "synchronous",
            if is_persistent { "FULL" } else { "OFF" },
        )?;
        super::schema::prepare(&connection)?;
        let progress = connection.query_row("SELECT * FROM progress", [], |row| {
            Ok(FileProgress {
                last_id: row.get(0)?,
                time: row.get(1)?,
                chunk_bytes: row.get(2)?,
                notes: row.get(3)?,
            })
        })?;
        let mut disk = Self {
            page_bytes: number(&connection, "PRAGMA page_size")? as u64,
            connection,
            progress,
            channels: HashMap::default(),
            journalled: Some(0),
            encoder: Encoder::default(),
        };
        if disk.file_bytes()? <= CHECKED_AT_START_BYTES {
            let check = "SELECT count(*) FROM pragma_quick_check(1) WHERE quick_check != 'ok'";
            ensure!(number(&disk.connection, check)? == 0, Damaged);
        }
        if let Some(left) = disk.recovery_plan()? {
            disk.write(&left, folder, max_bytes)?;
        }
        Ok(disk)
    }

    /// Returns a plan that turns the journal left by a crash into chunks, and closes the periods that were open.
    fn recovery_plan(&self) -> Result<Option<WritePlan>> {
        let query = "SELECT data, id, time FROM journal ORDER BY id";
        let journal: Vec<(Vec<u8>, Id, Micros)> =
            rows(&self.connection, query, [], |row| Ok(row.try_into()?))?;
        let query = "SELECT channel, max(id) FROM roots GROUP BY channel";
        let mut sealed: HashMap<i64, Id> = HashMap::default();
        if !journal.is_empty() {
            let pair = |row: &rusqlite::Row<'_>| Ok(<(i64, Id)>::try_from(row)?);
            sealed.extend(rows(&self.connection, query, [], pair)?);
        }
        let mut open: BTreeMap<i64, Series> = BTreeMap::new();
        for (bytes, id, time) in &journal {
            for (channel, piece) in intact(unpack_pieces(bytes, *time)).unwrap_or_default() {
                if sealed.get(&channel) < Some(id) {
                    let series = open.entry(channel).or_default();
                    series.append(&piece, 0..piece.len());
                }
            }
        }
        let mut channels = Vec::new();
        for (channel, series) in open {
            let mut left = Packed::from(series);
            let next = || (!left.is_empty()).then(|| Arc::new(left.take_chunk()));
            let chunks = Vec::from_iter(std::iter::from_fn(next));
            let query = "SELECT * FROM channels WHERE id = ?";
            channels.extend(rows(&self.connection, query, [channel], |row| {
                Ok(ChannelWrite {
                    name: row.get("name")?,
                    description: description(row)?,
                    chunks: chunks.clone(),
                    journal: JournalPiece::default(),
                })
            })?);
        }
        let query = "SELECT data FROM standing";
        let standing = rows(&self.connection, query, [], |row| {
            Ok(intact(unpack::<Vec<Note>>(data(row)?)))
        })?;
        let mut notes = standing.into_iter().flatten().next().unwrap_or_default();
        for note in &mut notes {
            note.to.get_or_insert(self.progress.time.max(note.from));
        }
        Ok(
            (!journal.is_empty() || !notes.is_empty()).then(|| WritePlan {
                channels,
                replaces_journal: true,
                notes,
                limits: Vec::new(),
                standing: Some(Vec::new()),
                now: self.progress.time,
            }),
        )
    }

    /// Writes all of `plan` or none, and keeps the folder within `max_bytes`.
    pub fn write(&mut self, plan: &WritePlan, folder: &Folder, max_bytes: u64) -> Result<()> {
        let before = self.progress;
        let written = self.transact(plan, folder, max_bytes);
        if written.is_err() {
            self.run("ROLLBACK", []).ok();
            self.channels.clear();
            (self.progress, self.journalled) = (before, None);
        }
        written
    }

    fn transact(&mut self, plan: &WritePlan, folder: &Folder, max_bytes: u64) -> Result<()> {
        let chunks = plan.channels.iter().flat_map(|channel| &channel.chunks);
        let encoded = chunks.map(|chunk| {
            let series = chunk.series();
            Ok((Summary::of_chunk(&series), self.encoder.encode(&series)?))
        });
        let encoded = encoded.collect::<Result<Vec<_>>>()?;
        let allowed = self.allowed_bytes(folder, max_bytes)?;
        self.run("BEGIN IMMEDIATE", [])?;
        if plan.replaces_journal {
            self.run("DELETE FROM journal", [])?;
            self.channels.clear();
            self.journalled = Some(0);
        }
        // Room is made first, so that the new rows take the pages of the old.
        let coming = encoded
            .iter()
            .map(|(_, bytes)| bytes.len() as u64)
            .sum::<u64>();
        self.make_room(allowed - coming.min(allowed / 4))?;
        let (mut encoded, mut pieces) = (encoded.into_iter(), Vec::new());
        for planned in &plan.channels {
            let channel = self.channel(planned)?;
            for (summary, bytes) in encoded.by_ref().take(planned.chunks.len()) {
                self.add_chunk(channel, summary, &bytes)?;
            }
            if planned.journal.count > 0 {
                pieces.push((channel, &planned.journal));
                self.journalled = self.journalled.map(|count| count + planned.journal.count);
            }
        }
        let longest = pieces.iter().map(|(_, piece)| piece.count).max();
        for pieces in pieces.chunks(JOURNAL_ROW_SAMPLES.div_ceil(longest.unwrap_or(1))) {
            let row = (self.next_id(), plan.now, pack_pieces(pieces)?);
            self.run("INSERT INTO journal VALUES (?, ?, ?)", row)?;
        }
        self.add_notes(plan)?;
        self.add_limits(&plan.limits, allowed)?;
        self.make_room(allowed)?;
        // A last plan leaves the file as small as it can be.
        let is_last = plan.replaces_journal && pieces.is_empty();
        self.shrink_to(if is_last { 0 } else { allowed })?;
        let progress = &mut self.progress;
        progress.time = progress.time.max(plan.now);
        let row = (
            progress.last_id,
            progress.time,
            progress.chunk_bytes,
            progress.notes,
        );
        let update = "UPDATE progress SET last_id = ?, time = ?, chunk_bytes = ?, notes = ?";
        self.run(update, row)?;
        self.run("COMMIT", []).map(drop)
    }

    pub(super) fn run(&self, statement: &str, params: impl Params) -> Result<usize> {
        Ok(self.connection.prepare_cached(statement)?.execute(params)?)
    }

    fn next_id(&mut self) -> Id {
        self.progress.last_id += 1;
        self.progress.last_id
    }

    /// Returns a track's ID, after inserting or updating its row.
    fn channel(&mut self, planned: &ChannelWrite) -> Result<i64> {
        let (name, wanted) = (&planned.name, &planned.description);
        let key = (name.clone(), wanted.unit.clone());
        let known = match self.channels.get(&key) {
            Some((id, known)) if known == wanted => return Ok(*id),
            Some(known) => Some(known.clone()),
            None => {
                let query = "SELECT id, label, unit FROM channels WHERE name = ? AND unit IS ?";
                let read = |row: &rusqlite::Row<'_>| Ok((row.get(0)?, description(row)?));
                rows(&self.connection, query, (name, &wanted.unit), read)?.pop()
            }
        };
        let row = (&wanted.label, &wanted.unit, name);
        let id = match known {
            Some((id, known)) if known == *wanted => id,
            Some((id, _)) => {
                let update = "UPDATE channels SET label = ? WHERE unit IS ? AND name = ?";
                self.run(update, row).map(|_| id)?
            }
            None => {
                let insert = "INSERT INTO channels (label, unit, name) VALUES (?, ?, ?)";
                self.run(insert, row)?;
                self.connection.last_insert_rowid()
            }
        };
        self.channels.insert(key, (id, wanted.clone()));
        Ok(id)
    }

    fn add_chunk(&mut self, channel: i64, mut root: Summary, bytes: &[u8]) -> Result<()> {
        root.id = self.next_id();
        self.run("INSERT INTO chunks VALUES (?, ?)", (root.id, bytes))?;
        self.progress.chunk_bytes += bytes.len() as i64;
        let widen = "UPDATE channels SET first = min(ifnull(first, ?1), ?1),
            last = max(ifnull(last, ?2), ?2) WHERE id = ?3";
        self.run(widen, (root.first, root.last, channel))?;
        while let Some(mut members) = self.take_peers(channel, root.level)? {
            members.push(root);
            root = Summary::of_group(self.next_id(), &members);
            let row = (root.id, root.last, pack(&members)?);
            self.run("INSERT INTO groups VALUES (?, ?, ?)", row)?;
        }
        let row = (channel, root.id, root.level, root.last, pack(&root)?);
        self.run("INSERT INTO roots VALUES (?, ?, ?, ?, ?)", row)?;
        Ok(())
    }

    /// Removes and returns a channel's roots of `level`, if one more would complete a group.
    fn take_peers(&self, channel: i64, level: u8) -> Result<Option<Vec<Summary>>> {
        let (connection, key) = (&self.connection, (channel, level));
        let query = "SELECT count(*) FROM roots WHERE channel = ? AND level = ?";
        let mut count = connection.prepare_cached(query)?;
        if count.query_row(key, |row| row.get::<_, u32>(0))? as usize + 1 < GROUP_MEMBERS {
            return Ok(None);
        }
        let query = "SELECT data FROM roots WHERE channel = ? AND level = ? ORDER BY id";
        let peers = rows(connection, query, key, |row| {
            Ok(intact(unpack::<Summary>(data(row)?)))
        })?;
        self.run("DELETE FROM roots WHERE channel = ? AND level = ?", key)?;
        Ok(Some(peers.into_iter().flatten().collect()))
    }

    fn add_notes(&mut self, plan: &WritePlan) -> Result<()> {
        for note in &plan.notes {
            let (id, kind, weight) = (self.next_id(), note.is_period(), note.weight());
            let row = (
                id,
                kind,
                note.from,
                note.to,
                weight,
                pack(note)?,
                &note.unit,
            );
            self.run("INSERT INTO notes VALUES (?, ?, ?, ?, ?, ?, ?)", row)?;
            self.progress.notes += 1;
        }
        if let Some(standing) = &plan.standing {
            self.run("DELETE FROM standing", [])?;
            self.run("INSERT INTO standing VALUES (?)", [pack(standing)?])?;
        }
        Ok(())
    }
}

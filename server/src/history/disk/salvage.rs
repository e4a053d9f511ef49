//! Copies what can still be read of a damaged file into a new one, so that a bad page costs only its own rows.

use std::path::Path;

use anyhow::Result;
use rusqlite::types::Value;
use rusqlite::{Connection, OpenFlags, Row, params_from_iter};

use super::read::rows;
use super::schema::prepare;
use super::{Folder, connect, number};

/// Fills the folder's new file from `damaged`. Without `with_journal`, it leaves out what a running daemon still has
/// in memory.
pub(in crate::history) fn salvage(
    damaged: &Path,
    folder: &Folder,
    with_journal: bool,
) -> Result<()> {
    let from = Connection::open_with_flags(damaged, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
    let last_id = number(&from, "SELECT last_id FROM progress")?;
    let time = number(&from, "SELECT time FROM progress")?;
    let to = connect(&folder.file())?;
    prepare(&to)?;
    let transaction = to.unchecked_transaction()?;
    let unfinished = ["journal", "standing"].into_iter().filter(|_| with_journal);
    for table in ["channels", "groups", "chunks", "notes", "limits"]
        .into_iter()
        .chain(unfinished)
    {
        // After a row that cannot be read, ever longer jumps find the end of the damage.
        let (mut next, mut jump) = (0, 1);
        while next <= last_id {
            let mut is_stuck = true;
            let is_complete = copy(
                &from,
                &to,
                table,
                "rowid >= ? ORDER BY rowid",
                next,
                |row| {
                    next = row
                        .get::<_, i64>(0)
                        .unwrap_or(next)
                        .max(next)
                        .saturating_add(1);
                    is_stuck = false;
                },
            )?;
            if is_complete {
                break;
            }
            jump = if is_stuck { jump + jump / 4 + 1 } else { 1 };
            next = next.saturating_add(jump);
        }
    }
    for channel in rows(&to, "SELECT id FROM channels", [], |row| Ok(row.get(0)?))? {
        copy(&from, &to, "roots", "channel = ?", channel, |_| {})?;
    }
    let update = "UPDATE progress SET last_id = ?, time = ?, notes = (SELECT count(*) FROM notes),
        chunk_bytes = (SELECT ifnull(sum(length(data)), 0) FROM chunks)";
    to.execute(update, (last_id, time))?;
    Ok(transaction.commit()?)
}

/// Copies the rows of `table` that meet `condition`, until one cannot be read. Returns whether all could.
fn copy(
    from: &Connection,
    to: &Connection,
    table: &str,
    condition: &str,
    parameter: i64,
    mut copied: impl FnMut(&Row<'_>),
) -> Result<bool> {
    let Ok(mut select) = from.prepare_cached(&format!("SELECT * FROM {table} WHERE {condition}"))
    else {
        return Ok(false);
    };
    let (names, count) = (
        Vec::from_iter(select.column_names()).join(", "),
        select.column_count(),
    );
    let places = vec!["?"; count].join(", ");
    let mut insert = to.prepare_cached(&format!(
        "INSERT OR IGNORE INTO {table} ({names}) VALUES ({places})"
    ))?;
    let mut found = select.query([parameter])?;
    loop {
        let row = match found.next() {
            Ok(Some(row)) => row,
            end => return Ok(end.is_ok()),
        };
        let values: Result<Vec<Value>, _> = (0..count).map(|index| row.get(index)).collect();
        let Ok(values) = values else {
            return Ok(false);
        };
        insert.execute(params_from_iter(values))?;
        copied(row);
    }
}

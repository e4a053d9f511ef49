//! Reads a source's `poll` key: one query, a table with a list of `queries`, or a bare list.

use std::time::Duration;

use super::{Poll, Query};
use crate::base::keys::{Field, Result, Table};
use crate::input::decoders::text;

/// The keys of a source that can be polled.
pub const POLL_KEYS: &[&str] = &["poll", "every", "timeout", "terminator", "answer_gap"];
/// The keys of a whole round. They may stand beside `poll`, in it, or in one of its queries.
const TIMING_KEYS: &[&str] = POLL_KEYS.split_at(1).1;
const QUERY_KEYS: &[&str] = &["send", "send_hex", "name", "pattern"];

const DEFAULT_EVERY: Duration = Duration::from_secs(1);
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(1);

pub fn read_poll(source: Table<'_>) -> Result<Option<Poll>> {
    let Some(field) = source.field("poll") else {
        return match TIMING_KEYS.iter().find_map(|key| source.field(key)) {
            Some(field) => Err(field.problem("needs a `poll`: add one, or remove it")),
            None => Ok(None),
        };
    };
    let (mut queries, mut tables) = (Vec::new(), vec![source]);
    gather(field, &mut queries, &mut tables)?;
    if queries.is_empty() {
        return Err(field.problem("asks nothing: write { send = \"SI\\r\\n\", every = \"1s\" }"));
    }
    Ok(Some(Poll {
        queries,
        every: agreed(&tables, "every", |field| field.interval(1))?.unwrap_or(DEFAULT_EVERY),
        timeout: agreed(&tables, "timeout", |field| field.interval(1))?.unwrap_or(DEFAULT_TIMEOUT),
        terminator: agreed(&tables, "terminator", Field::filled)?.map(Vec::from),
        answer_gap: agreed(&tables, "answer_gap", |field| field.interval(1))?,
    }))
}

/// Collects the queries in `field`, and every table on the way.
fn gather<'a>(
    field: Field<'a>,
    queries: &mut Vec<Query>,
    tables: &mut Vec<Table<'a>>,
) -> Result<()> {
    for item in field.items() {
        if item.as_str().is_some() {
            let (send, name, pattern) = (item.filled()?.into(), None, None);
            queries.push(Query {
                send,
                name,
                pattern,
            });
            continue;
        }
        let table = item.table("`poll`", &[QUERY_KEYS, TIMING_KEYS, &["queries"]])?;
        tables.push(table);
        let listed_in_send = table
            .field("send")
            .filter(|send| send.value.get_ref().is_array());
        let Some(list) = table.field("queries").or(listed_in_send) else {
            queries.push(query(table)?);
            continue;
        };
        let mut beside_list = QUERY_KEYS.iter().filter_map(|key| table.field(key));
        if let Some(stray) = beside_list.find(|field| field.key != list.key) {
            return Err(stray.problem("belongs to one query: move it into the list"));
        }
        gather(list, queries, tables)?;
    }
    Ok(())
}

fn query(table: Table<'_>) -> Result<Query> {
    let name = table.get("name", Field::name)?;
    let send = match (table.field("send_hex"), table.field("send")) {
        (Some(hex), None) => hex.hex()?,
        (Some(hex), Some(_)) => {
            return Err(hex.problem("cannot go with `send`: remove one of them"));
        }
        (None, _) => table.require("send", "\"MEAS:VOLT?\\n\"")?.filled()?.into(),
    };
    Ok(Query {
        send,
        pattern: table.get("pattern", |field| text::pattern(field, name.is_none()))?,
        name,
    })
}

/// Returns the value of `key`, on which all the tables that set it must agree.
fn agreed<'a, T: PartialEq>(
    tables: &[Table<'a>],
    key: &'a str,
    read: impl Fn(Field<'a>) -> Result<T>,
) -> Result<Option<T>> {
    let mut agreed = None;
    for field in tables.iter().filter_map(|table| table.field(key)) {
        let value = Some(read(field)?);
        if agreed.is_some() && agreed != value {
            return Err(field.problem("holds for all of a port's queries: set it once"));
        }
        agreed = value;
    }
    Ok(agreed)
}

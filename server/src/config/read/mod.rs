//! Reads a bench file's text into a [`Config`], and names the first thing that is wrong.

mod channel;
mod field;
mod merged;
mod output;
mod poll;
mod source;
mod table;
#[cfg(test)]
mod tests;

use std::collections::HashSet;
use std::path::Path;

use toml::Spanned;
use toml::de::DeTable;

use super::{Config, ConfigError, NamePattern, Page, file};
use crate::fonts::Font;
use field::Field;
use table::Table;

/// The keys that stand above the first table.
const TOP_KEYS: &[&str] = &[
    "title",
    "theme",
    "font",
    "idle_after",
    "max_channels",
    "http",
    "public_view",
    "record",
];
const TABLES: &[&str] = &[
    "udp", "serial", "mqtt", "channel", "page", "command", "lcd", "notify",
];

/// The most names in all `[[channel]]` tables, and in all pages, with ranges spelt out.
const MAX_NAMES: usize = 16_384;

/// What is wrong, and at which byte.
struct Problem {
    offset: usize,
    message: String,
}

type Result<T> = std::result::Result<T, Problem>;

pub(super) fn parse(original: &str, path: &Path) -> std::result::Result<Config, ConfigError> {
    if original.len() > file::MAX_FILE_BYTES {
        return Err(file::too_large(path));
    }
    // TOML would keep the CR in a string of several lines.
    let text = original.replace("\r\n", "\n");
    let folder = path.parent().unwrap_or(path);
    let config = DeTable::parse(&text)
        .map_err(|error| syntax(&error, &text))
        .and_then(|document| bench(document.get_ref(), folder))
        .map_err(|problem| ConfigError::new(path, problem.message).at(&text, problem.offset))?;
    Ok(Config {
        text: original.into(),
        ..config
    })
}

/// As [`parse`], and also checks the font that the file names.
pub(super) fn parse_with_font(text: &str, path: &Path) -> std::result::Result<Config, ConfigError> {
    let config = parse(text, path)?;
    let Some(Err(message)) = config.font.as_deref().map(Font::load) else {
        return Ok(config);
    };
    let font = |document: Spanned<DeTable>| Some(document.get_ref().get("font")?.span().start);
    let offset = DeTable::parse(text).ok().and_then(font).unwrap_or_default();
    Err(ConfigError::new(path, message).at(text, offset))
}

/// The parser's own words, with a mend for the slips that bench files invite.
fn syntax(error: &toml::de::Error, text: &str) -> Problem {
    let offset = error.span().map_or(0, |span| span.start);
    let (before, after) = text.split_at(text.floor_char_boundary(offset));
    let before = before.rsplit('\n').next().unwrap_or_default();
    let line = format!("{before}{}", after.lines().next().unwrap_or_default());
    let value = line.split_once('=').map_or("", |parts| parts.1.trim());
    let is_bare = value.starts_with(|first: char| first.is_alphanumeric() || "-/.".contains(first));
    let mend = match error.message() {
        cause if cause.contains("duplicate") && line.trim().starts_with('[') => {
            "write a table that repeats in double brackets, as in [[channel]]"
        }
        cause if cause.contains("duplicate") => "remove one, or start a new table between them",
        cause if cause.contains("escape") || cause.contains("unicode") => {
            "put text with backslashes in 'single quotes'"
        }
        _ if line.contains(['“', '”', '„', '‘', '’']) => "use straight \"quotes\"",
        _ if line.contains('\r') => "save the file with LF or CRLF line ends",
        _ if line.contains('\u{a0}') => "type the spaces again, since one is a no-break space",
        _ if line.starts_with("```") => "remove the ``` that was copied with the example",
        _ if is_bare => "put text and times in \"quotes\", and write numbers as in 2.5",
        _ => "check the quotes, brackets and `=` here",
    };
    // The parser guesses a type from a bare word's first letter, and would call `Temp` a bad boolean.
    let cause = match error.message() {
        cause if is_bare && cause.starts_with("invalid ") => "the value cannot be read",
        cause => cause,
    };
    Problem {
        offset,
        message: format!("{cause}: {mend}"),
    }
}

fn bench(document: &DeTable<'_>, folder: &Path) -> Result<Config> {
    let top = Table::new(document, "the file", 0, &[TOP_KEYS, TABLES])?;
    let defaults = Config::default();
    let idle_after = top.get("idle_after", |field| field.interval_or_never(0))?;
    let max_channels = top.get("max_channels", |field| field.whole(1..=1_000_000))?;
    let mut taken = Taken::default();
    let mut config = Config {
        title: top.get("title", |field| field.line(256))?,
        theme: top.get("theme", Field::choice)?.unwrap_or_default(),
        font: top.get("font", |field| field.path(folder))?,
        idle_after: idle_after.unwrap_or(defaults.idle_after),
        max_channels: max_channels.map_or(defaults.max_channels, |count| count as usize),
        http: top.get("http", Field::address)?,
        public_view: top.get("public_view", Field::flag)?.unwrap_or_default(),
        record: top.get("record", |field| output::record(field, folder))?,
        udp: top.list("udp", |field| source::udp(field, &mut taken))?,
        serial: top.list("serial", |field| source::serial(field, folder, &mut taken))?,
        mqtt: top.list("mqtt", |field| source::mqtt(field, folder, &mut taken))?,
        lcds: top.list("lcd", |field| output::lcd(field, folder, &mut taken))?,
        notify: top.list("notify", output::notify)?,
        pages: pages(top, &mut taken)?,
        ..defaults
    };
    config.commands = top.list("command", |field| {
        output::command(field, &config.serial, folder, &mut taken)
    })?;

    let mut room = MAX_NAMES;
    let mut tables = Vec::new();
    top.list("channel", |field| {
        let (table, rules) = channel::rules(field, &config.commands, &mut room)?;
        tables.extend(std::iter::repeat_n(table, rules.len()));
        config.channels.extend(rules);
        Ok(())
    })?;
    merged::check(&config, &tables)?;
    Ok(config)
}

fn pages(top: Table<'_>, taken: &mut Taken) -> Result<Vec<Page>> {
    let mut room = MAX_NAMES;
    top.list("page", |field| {
        let table = field.table("[[page]]", &[&["name", "channels"]])?;
        let name = taken.name("page", table.require("name", "\"engine\"")?)?;
        table.require("channels", "[\"rpm\", \"oil.*\"]")?;
        let channels = table
            .list("channels", |item| names(item, &mut room))?
            .concat();
        Ok(Page { name, channels })
    })
}

/// A name, a glob or a range, spelt out and taken from `room`.
fn names(field: Field<'_>, room: &mut usize) -> Result<Vec<NamePattern>> {
    let names = NamePattern::expand(field.name()?.trim()).map_err(|error| field.invalid(error))?;
    *room = room.checked_sub(names.len()).ok_or_else(|| {
        field.problem(format_args!(
            "takes the file past {MAX_NAMES} names: use `*`"
        ))
    })?;
    Ok(names)
}

/// The names, ports and addresses that only one table may have.
#[derive(Default)]
struct Taken(HashSet<(&'static str, String)>);

impl Taken {
    fn claim(&mut self, kind: &'static str, what: String, field: Field<'_>) -> Result<()> {
        let problem = field.problem(format_args!(
            "repeats the {kind} {what:?}: change one of them"
        ));
        self.0.insert((kind, what)).then_some(()).ok_or(problem)
    }

    fn name(&mut self, kind: &'static str, field: Field<'_>) -> Result<String> {
        let name = field.name()?;
        self.claim(kind, name.clone(), field)?;
        Ok(name)
    }

    fn port(&mut self, field: Field<'_>, folder: &Path) -> Result<std::path::PathBuf> {
        let path = field.port(folder)?;
        self.claim("port", path.display().to_string(), field)?;
        Ok(path)
    }
}

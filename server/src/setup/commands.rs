//! Parses `[[command]]` tables: the messages that a button or an alarm sends to a device.

use std::net::{Ipv4Addr, SocketAddr};
use std::path::Path;

use crate::base::keys::{Field, Result, Table, Taken, is_com_port};
use crate::base::names::nearest;
use crate::base::number::plain;
use crate::input::Destination;
use crate::input::RegisterMap;
use crate::input::Source;
use crate::input::message::{Command, Message, PLACEHOLDER, ValueRange};

/// A command has exactly one of these keys.
const MESSAGE_KEYS: &[&str] = &["send", "send_hex", "write"];

/// Reads one `[[command]]`. Its `to` is resolved against `sources`.
pub(super) fn command(
    field: Field<'_>,
    sources: &[Source],
    folder: &Path,
    taken: &mut Taken,
) -> Result<Command> {
    let keys = [
        &["name", "to"],
        MESSAGE_KEYS,
        &["value", "readback", "confirm"],
    ];
    let table = field.table("[[command]]", &keys)?;
    let to = table.require("to", "\"scale\" or \"192.0.2.7:9000\"")?;
    let name = taken.name("command", table.require("name", "\"Zero\"")?)?;
    let to = destination(to, sources, folder)?;
    let mut messages = MESSAGE_KEYS.iter().filter_map(|key| table.field(key));
    if let (Some(first), Some(second)) = (messages.next(), messages.next()) {
        return Err(second.problem(format_args!(
            "cannot go with `{}`: remove one of them",
            first.key
        )));
    }
    let (message, value) = match (modbus_at(&to, sources), table.field("write")) {
        (Some(modbus), _) => write(table, modbus)?,
        (None, Some(field)) => return Err(field.problem("needs `to` to name a [[modbus]] source")),
        (None, None) => {
            let value = table.get("value", value_range)?;
            (message(table, value.is_some())?, value)
        }
    };
    Ok(Command {
        name,
        to,
        message,
        value,
        readback: table.get("readback", Field::name)?,
        confirm: table.get("confirm", Field::flag)?.unwrap_or_default(),
    })
}

/// Refuses an `on_alarm` whose command needs a value, since an alarm has none to give.
pub(super) fn check_on_alarm(top: Table<'_>, commands: &[Command]) -> Result<()> {
    let channels = top.field("channel").into_iter().flat_map(Field::items);
    let needs_value = |field: &Field| {
        let mut with_value = commands.iter().filter(|command| command.value.is_some());
        with_value.any(|command| field.as_str() == Some(&command.name))
    };
    let mut named = channels.filter_map(|channel| {
        Table::lenient(channel.value.get_ref().as_table()?).field("on_alarm")
    });
    named.find(needs_value).map_or(Ok(()), |field| {
        Err(field.problem("names a command that takes a value: add one that sends a fixed value"))
    })
}

fn message(table: Table<'_>, takes_value: bool) -> Result<Message> {
    if let Some(field) = table.field("send_hex") {
        if takes_value {
            return Err(
                field.problem("has no place for a `value`: use `send`, or remove the value")
            );
        }
        return field.hex().map(Message::Bytes);
    }
    let field = table.require("send", "\"Z\\r\\n\"")?;
    match field.filled()? {
        text if !takes_value => Ok(Message::Bytes(text.into())),
        text if text.contains(PLACEHOLDER) => Ok(Message::Template(text)),
        _ => Err(field.problem(format_args!(
            "has no place for the value: put {PLACEHOLDER} in it"
        ))),
    }
}

/// Returns the registers of the Modbus source that `to` names, if it names one.
fn modbus_at<'a>(to: &Destination, sources: &'a [Source]) -> Option<&'a RegisterMap> {
    let Destination::Serial(to) = to else {
        return None;
    };
    let by_name = sources
        .iter()
        .find(|source| source.name.as_ref() == Some(to));
    let by_path = || {
        sources
            .iter()
            .find(|source| source.transport.port() == Some(to.as_ref()))
    };
    by_name.or_else(by_path)?.transport.register_map()
}

/// Reads a Modbus write. It has either a constant value, or a range that the operator chooses from.
fn write(table: Table<'_>, modbus: &RegisterMap) -> Result<(Message, Option<ValueRange>)> {
    let (register, inner) = modbus.read_write(table.require("write", "{ holding = 5 }")?)?;
    let field = match (inner.field("value"), table.field("value")) {
        (Some(_), Some(field)) => {
            return Err(field.problem("is in `write` too: remove one of them"));
        }
        (Some(field), None) => field,
        (None, _) => table.require("value", "1 or { min = 0, max = 100 }")?,
    };
    let message_of = |value: f64| {
        let fix = "check `type` and `factor`; a coil is 0 or 1";
        register.write_message(value).ok_or_else(|| {
            field.problem(format_args!(
                "has {}, which cannot be written there: {fix}",
                plain(value)
            ))
        })
    };
    if !field.is_table() {
        let constant = field.flag().map(f64::from).or_else(|_| field.number())?;
        return Ok((Message::Bytes(message_of(constant)?), None));
    }
    let range = value_range(field)?;
    message_of(range.min).and(message_of(range.max))?;
    Ok((Message::Write(register), Some(range)))
}

fn value_range(field: Field<'_>) -> Result<ValueRange> {
    let table = field.table("`value`", &[&["min", "max", "step"]])?;
    let min = table.require("min", "0")?.number()?;
    let max = table.require("max", "100")?.number()?;
    if min >= max {
        return Err(table
            .place_of("max")
            .problem("must be above `min`: change one of them"));
    }
    let step = table.get("step", Field::number)?;
    if step.is_some_and(|step| step <= 0.0) {
        return Err(table
            .place_of("step")
            .problem("must be above 0: write one such as 0.1"));
    }
    Ok(ValueRange { min, max, step })
}

/// Resolves `to` as a source's name, the end of a source's port path, or a UDP address, in that order.
fn destination(field: Field<'_>, sources: &[Source], folder: &Path) -> Result<Destination> {
    let to = field.text_or_port()?;
    let path = field.port(folder).ok();
    let by_path = |path: &Path| Destination::Serial(path.display().to_string());
    let writable = sources
        .iter()
        .filter(|source| source.transport.kind().takes_commands());
    let names = writable.filter_map(|source| source.name.as_deref());
    if names.clone().any(|name| name == to) {
        return Ok(Destination::Serial(to));
    }
    let ports = sources.iter().filter_map(|source| source.transport.port());
    let fits = |port: &&Path| Some(*port) == path.as_deref() || port.ends_with(&to);
    if let [port] = ports.clone().filter(fits).collect::<Vec<_>>()[..]
        && !to.is_empty()
    {
        return Ok(by_path(port));
    }
    if let Some(address) = udp_address(to.strip_prefix("udp://").unwrap_or(&to)) {
        return Ok(Destination::Udp(address));
    }
    // A file without ports may be used with `--serial`.
    let looks_like_port = to.starts_with('/') || is_com_port(&to);
    if let Some(path) = path.filter(|_| ports.count() == 0 && looks_like_port) {
        return Ok(by_path(&path));
    }
    let fix = match nearest(&to, names) {
        Some(nearest) => format!("did you mean {nearest:?}?"),
        None => {
            "write the name of a [[serial]], [[tcp]] or [[modbus]] source, or HOST:PORT for UDP"
                .to_owned()
        }
    };
    Err(field.problem(format_args!("is {to:?}, which leads nowhere: {fix}")))
}

/// Accepts `HOST:PORT`, or a bare port, which means loopback.
fn udp_address(text: &str) -> Option<String> {
    let on_loopback = |port| SocketAddr::from((Ipv4Addr::LOCALHOST, port));
    if let Ok(address) = text.parse().map(on_loopback).or_else(|_| text.parse()) {
        return (address.port() > 0).then(|| address.to_string());
    }
    let (host, port) = text.split_once(':')?;
    let is_host = host.contains(|c: char| c.is_ascii_alphabetic())
        && host
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "-._".contains(c));
    (is_host && port.parse::<u16>().ok()? > 0).then(|| text.to_owned())
}

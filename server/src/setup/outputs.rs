//! `[[command]]`, `[[lcd]]`, `[[notify]]` and `record`.

use std::net::{Ipv4Addr, SocketAddr};
use std::path::Path;

use crate::base::keys::{Field, Result, Taken, is_com_port};
use crate::base::names::nearest;
use crate::base::span::Span;
use crate::base::view::View;
use crate::input::{Source, serial};
use crate::model::config::{Command, Destination, Lcd, Notify, Record};

pub(super) fn command(
    field: Field<'_>,
    sources: &[Source],
    folder: &Path,
    taken: &mut Taken,
) -> Result<Command> {
    let table = field.table("[[command]]", &[&["name", "to", "send"]])?;
    let to = table.require("to", "\"scale\" or \"192.0.2.7:9000\"")?;
    Ok(Command {
        name: taken.name("command", table.require("name", "\"Zero\"")?)?,
        to: destination(to, sources, folder)?,
        send: table.require("send", "\"Z\\r\\n\"")?.filled()?,
    })
}

fn destination(field: Field<'_>, sources: &[Source], folder: &Path) -> Result<Destination> {
    let to = field.text_or_port()?;
    let path = field.port(folder).ok();
    let by_path = |path: &Path| Destination::Serial(path.display().to_string());
    let takers = sources
        .iter()
        .filter(|source| source.transport.kind().takes_commands);
    let names = takers.filter_map(|source| source.name.as_deref());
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
    let mend = match nearest(&to, names) {
        Some(nearest) => format!("did you mean {nearest:?}?"),
        None => "write the name of a [[serial]] source, or HOST:PORT for UDP".to_owned(),
    };
    Err(field.problem(format_args!("is {to:?}, which leads nowhere: {mend}")))
}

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

pub(super) fn lcd(field: Field<'_>, folder: &Path, taken: &mut Taken) -> Result<Lcd> {
    let table = field.table("[[lcd]]", &[&["path", "baud", "view", "rotate"]])?;
    Ok(Lcd {
        path: taken.port(table.require("path", "\"/dev/ttyACM0\"")?, folder)?,
        baud: serial::baud(table)?,
        view: table
            .get("view", view)?
            .unwrap_or_else(|| "auto".to_owned()),
        rotate: table.get("rotate", |field| field.interval(100))?,
    })
}

/// A page or a channel may come later, so only the form of its name is checked.
fn view(field: Field<'_>) -> Result<String> {
    let name = field.filled()?;
    if View::parse(&name, Span::default()).is_some() {
        return Ok(name);
    }
    let fixed: Vec<_> = View::fixed().map(|view| view.to_string()).collect();
    Err(field.problem(format_args!(
        "cannot be {name:?}: write page/NAME, channel/NAME, {}",
        fixed.join(", ")
    )))
}

pub(super) fn notify(field: Field<'_>) -> Result<Notify> {
    let table = field.table("[[notify]]", &[&["url", "heartbeat"]])?;
    Ok(Notify {
        url: table
            .require("url", "\"https://example.com/hook\"")?
            .url("http")?,
        heartbeat: table.get("heartbeat", |field| field.interval(100))?,
    })
}

pub(super) fn record(field: Field<'_>, folder: &Path) -> Result<Record> {
    if field.as_str().is_some() {
        return field.path(folder).map(Record::to);
    }
    if !field.is_table() {
        return Err(field.wrong_type("a folder or one table", "write record = \"recordings\""));
    }
    let table = field.table("[record]", &[&["dir", "max_file_size", "around_alarms"]])?;
    let plain = Record::to(table.require("dir", "\"recordings\"")?.path(folder)?);
    Ok(Record {
        max_file_bytes: table
            .get("max_file_size", Field::size)?
            .unwrap_or(plain.max_file_bytes),
        around_alarms: table.get("around_alarms", |field| field.interval(1))?,
        ..plain
    })
}

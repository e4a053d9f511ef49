//! `[[udp]]`, `[[serial]]` and `[[mqtt]]`.

use std::net::{IpAddr, Ipv4Addr};
use std::path::Path;

use axum::http::Uri;
use encoding_rs::Encoding;
use ipnet::IpNet;
use regex::Regex;

use super::field::Field;
use super::table::Table;
use super::{Result, Taken, poll};
use crate::config::{
    DEFAULT_BAUD, DEFAULT_PORT, Framing, MqttSource, Parity, SerialSource, UdpSource,
};
use crate::formats::{Pattern, ReadOptions};

/// The keys that any source takes.
const KEYS: &[&str] = &[
    "name",
    "format",
    "prefix",
    "columns",
    "pattern",
    "name_from",
    "encoding",
];

pub(super) fn udp(field: Field<'_>, taken: &mut Taken) -> Result<UdpSource> {
    let table = field.table("[[udp]]", &[&["listen", "allow"], KEYS])?;
    let listen = table.get("listen", Field::address)?;
    let listen = listen.unwrap_or((Ipv4Addr::LOCALHOST, DEFAULT_PORT).into());
    if listen.port() != 0 {
        let place = table.field("listen").unwrap_or(field);
        taken.claim("address", listen.to_string(), place)?;
    }
    let allow = table.list("allow", network)?;
    if let Some(field) = table.field("allow").filter(|_| allow.is_empty()) {
        return Err(field.problem("is empty: list the senders, or remove it to allow anyone"));
    }
    Ok(UdpSource {
        name: name(table, taken)?,
        listen,
        allow,
        read: read_options(table)?,
    })
}

pub(super) fn serial(field: Field<'_>, folder: &Path, taken: &mut Taken) -> Result<SerialSource> {
    let own_keys = &["path", "baud", "framing", "dtr", "poll"];
    let table = field.table("[[serial]]", &[own_keys, poll::TIMING_KEYS, KEYS])?;
    let path = taken.port(table.require("path", "\"/dev/ttyUSB0\"")?, folder)?;
    let plain = SerialSource::on(path, baud(table)?);
    Ok(SerialSource {
        name: name(table, taken)?,
        framing: table.get("framing", framing)?.unwrap_or(plain.framing),
        dtr: table.get("dtr", Field::flag)?.unwrap_or(plain.dtr),
        poll: poll::poll(table)?,
        read: read_options(table)?,
        ..plain
    })
}

pub(super) fn mqtt(field: Field<'_>, folder: &Path, taken: &mut Taken) -> Result<MqttSource> {
    let own_keys = &["url", "topics", "username", "password", "ca_file"];
    let table = field.table("[[mqtt]]", &[own_keys, KEYS])?;
    let url_field = table.require("url", "\"mqtt://localhost:1883\"")?;
    let url = url(url_field, "mqtt")?;
    if url.contains('@') {
        return Err(url_field.problem("holds a login: move it to `username` and `password`"));
    }
    let topics_field = table.require("topics", "[\"bench/#\"]")?;
    let topics = table.list("topics", topic)?;
    if topics.is_empty() {
        return Err(topics_field.problem("is empty: list one, as in [\"bench/#\"]"));
    }
    if table.field("password").is_some() {
        table.require("username", "\"bench\"")?;
    }
    if let Some(field) = table
        .field("ca_file")
        .filter(|_| !url.starts_with("mqtts:"))
    {
        return Err(field.problem("is only for TLS: start `url` with mqtts://"));
    }
    Ok(MqttSource {
        name: name(table, taken)?,
        url,
        topics,
        username: table.get("username", Field::text)?,
        password: table.get("password", Field::text)?,
        ca_file: table.get("ca_file", |field| field.path(folder))?,
        read: read_options(table)?,
    })
}

pub(super) fn baud(table: Table<'_>) -> Result<u32> {
    let baud = table.get("baud", |field| field.whole(1..=100_000_000))?;
    Ok(baud.unwrap_or(DEFAULT_BAUD))
}

/// A URL of `scheme` or of its TLS form. The error does not repeat it, as it may hold a secret.
pub(super) fn url(field: Field<'_>, scheme: &str) -> Result<String> {
    let text = field.str()?.trim();
    let is_usable = text.parse::<Uri>().is_ok_and(|uri| {
        let given = uri.scheme_str().unwrap_or_default();
        let host = uri.host().unwrap_or_default();
        let ends_in_host = uri
            .authority()
            .is_some_and(|all| all.as_str().ends_with(host));
        let has_usable_port = ends_in_host || uri.port_u16().is_some_and(|port| port > 0);
        given.strip_suffix('s').unwrap_or(given) == scheme && !host.is_empty() && has_usable_port
    });
    is_usable.then(|| text.to_owned()).ok_or_else(|| {
        field.problem(format_args!(
            "is no usable URL: write {scheme}://HOST[:PORT], or {scheme}s:// for TLS"
        ))
    })
}

/// A regular expression. It must have a named group if nothing else names its channel.
pub(super) fn pattern(field: Field<'_>, needs_names: bool) -> Result<Pattern> {
    let regex = Regex::new(field.str()?).map_err(|error| {
        let error = error.to_string();
        let cause = error
            .lines()
            .last()
            .unwrap_or_default()
            .trim_start_matches("error: ");
        field.problem(format_args!("is no regular expression: {cause}"))
    })?;
    if needs_names && regex.capture_names().flatten().next().is_none() {
        return Err(field.problem("names no channel: add a group such as (?<weight>[-+0-9.]+)"));
    }
    Ok(Pattern(regex))
}

fn name(table: Table<'_>, taken: &mut Taken) -> Result<Option<String>> {
    table
        .field("name")
        .map(|field| taken.name("source", field))
        .transpose()
}

fn read_options(table: Table<'_>) -> Result<ReadOptions> {
    if let (Some(_), Some(pattern)) = (table.field("format"), table.field("pattern")) {
        return Err(pattern.problem("reads records in place of `format`: remove one of them"));
    }
    Ok(ReadOptions {
        format: table.get("format", Field::choice)?,
        prefix: table.get("prefix", |field| field.line(100))?,
        columns: columns(table)?,
        pattern: table.get("pattern", |field| pattern(field, true))?,
        name_from: table.list("name_from", Field::name)?,
        encoding: table.get("encoding", encoding)?,
    })
}

fn columns(table: Table<'_>) -> Result<Vec<String>> {
    let is_one_text = |field: &Field| field.as_str().is_some_and(|text| text.contains(','));
    if let Some(field) = table.field("columns").filter(is_one_text) {
        return Err(field.wrong_type("a list", "write it as in [\"volts\", \"amps\"]"));
    }
    let mut taken = Taken::default();
    table.list("columns", |field| match field.str()? {
        "" => Ok(String::new()),
        _ => taken.name("column", field),
    })
}

fn encoding(field: Field<'_>) -> Result<&'static Encoding> {
    // Records are split at ASCII line ends before they are decoded.
    let encoding = Encoding::for_label(field.str()?.as_bytes());
    encoding
        .filter(|encoding| encoding.is_ascii_compatible())
        .ok_or_else(|| {
            field.problem(
                "is unknown, or not based on ASCII: write one such as \"latin1\" or \"gbk\"",
            )
        })
}

fn network(field: Field<'_>) -> Result<IpNet> {
    let text = field.line(64)?;
    let network = text
        .parse()
        .or_else(|_| text.parse::<IpAddr>().map(IpNet::from));
    network.map_err(|_| {
        field.problem(format_args!(
            "cannot hold {text:?}: write \"192.0.2.7\" or \"192.0.2.0/24\""
        ))
    })
}

fn topic(field: Field<'_>) -> Result<String> {
    let topic = field.line(1024)?;
    if !rumqttc::valid_filter(&topic) {
        return Err(field.problem(format_args!(
            "cannot hold {topic:?}: `+` stands alone between slashes, and `#` alone at the end"
        )));
    }
    Ok(topic)
}

fn framing(field: Field<'_>) -> Result<Framing> {
    let problem =
        || field.problem("must be 5 to 8 bits, N, E or O, and 1 or 2: write it as \"7E1\"");
    let text = field
        .str()
        .map_err(|_| problem())?
        .to_ascii_uppercase()
        .replace('-', "");
    let &[data @ b'5'..=b'8', parity, stop @ b'1'..=b'2'] = text.as_bytes() else {
        return Err(problem());
    };
    let parity = match parity {
        b'N' => Parity::None,
        b'E' => Parity::Even,
        b'O' => Parity::Odd,
        _ => return Err(problem()),
    };
    Ok(Framing {
        data_bits: data - b'0',
        parity,
        stop_bits: stop - b'0',
    })
}

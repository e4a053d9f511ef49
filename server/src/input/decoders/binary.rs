//! Reads a source's `frame` key, which describes its binary frames.

use std::sync::Arc;

use serde::Deserialize;
use serde::de::value::{Error, StrDeserializer};

use super::decoder::{Codec, Decoder};
use super::decoding::{CodecKeys, Decoding, SourceContext, prefix};
use super::quantity;
use crate::base::keys::{Field, Result, Table, Taken};
use crate::base::names::MAX_NAME_BYTES;
use crate::decode::binary::{self, Check, Frames, Layout, Layouts, MAX_FRAME_BYTES, Stuffing};
use crate::decode::raw::{Scaling, Type};

pub const KEYS: CodecKeys = CodecKeys {
    keys: &["frame", "prefix"],
    read,
};

const FRAME_KEYS: &[&str] = &[
    "fields",
    "sync",
    "order",
    "check",
    "check_sync",
    "check_from",
    "check_order",
    "tail",
    "stuffing",
];
const MAX_KINDS: usize = 256;
const PADDING: &str = "_";

#[derive(Debug, PartialEq)]
struct Binary {
    layouts: Arc<Layouts>,
    prefix: Option<String>,
}

impl Decoding for Binary {
    fn decoder(&self, _columns_after: Option<&str>) -> Decoder {
        let frames = Frames::new(self.layouts.clone(), self.prefix.as_deref());
        Decoder::new(Codec::Binary(frames))
    }

    fn fields(&self) -> Option<Vec<&str>> {
        Some(self.layouts.labels().map(|label| &*label.name).collect())
    }
}

fn read(source: Table<'_>, context: SourceContext<'_>) -> Result<Arc<dyn Decoding>> {
    let mut layouts = Layouts {
        kinds: Vec::new(),
        stuffing: None,
    };
    let frame = source.require("frame", "{ fields = [\"speed:f32\"] }")?;
    for field in frame.items() {
        let table = field.table("`frame`", &[FRAME_KEYS])?;
        let stuffing: Option<Stuffing> = table.get("stuffing", Field::choice)?;
        if !layouts.kinds.is_empty() && stuffing != layouts.stuffing {
            return Err(table
                .place_of("stuffing")
                .problem("must have the same `stuffing` as the other kinds of frame"));
        }
        if stuffing.is_none() && context.is_stream {
            table.require(
                "sync",
                "\"AA 55\", or stuffing = \"cobs\", so that frames can be found in a stream",
            )?;
        }
        let kind = layout(table, layouts.labels().count())?;
        let is_alike = |other: &Layout| {
            other.sync.starts_with(&kind.sync) || kind.sync.starts_with(&other.sync)
        };
        if layouts.kinds.iter().any(is_alike) {
            let sync = table.require("sync", "\"AA 02\", to tell the kinds of frame apart")?;
            return Err(
                sync.problem("cannot be told from an earlier frame's: give each kind its own")
            );
        }
        if layouts.kinds.len() == MAX_KINDS {
            return Err(field.problem(format_args!("has over {MAX_KINDS} kinds: remove some")));
        }
        layouts.kinds.push(kind);
        layouts.stuffing = stuffing;
    }
    if layouts.labels().next().is_none() {
        return Err(frame.problem("makes no channel: name a field, as in \"speed:f32\""));
    }
    Ok(Arc::new(Binary {
        layouts: Arc::new(layouts),
        prefix: prefix(source)?,
    }))
}

/// Reads one kind of frame. `channels` is the number of channels in the earlier kinds.
fn layout(table: Table<'_>, channels: usize) -> Result<Layout> {
    let sync = table.get("sync", Field::hex)?.unwrap_or_default();
    let order = table.get("order", Field::choice)?.unwrap_or_default();
    let check = table.get("check", check)?;
    let of_check = ["check_sync", "check_from", "check_order"]
        .into_iter()
        .find_map(|key| table.field(key));
    if let Some(field) = of_check.filter(|_| check.is_none()) {
        return Err(field.problem("needs a `check`: add one, or remove it"));
    }
    let (mut fields, mut length, mut taken) = (Vec::new(), sync.len(), Taken::default());
    let list = table.require("fields", "[\"t_us:u32\", \"speed:f32\"]")?;
    for item in list.items() {
        let FieldSpec {
            name,
            kind,
            count,
            scaling,
            unit,
        } = field_spec(item)?;
        for index in 0..count.unwrap_or(1) {
            if name != PADDING {
                let name = count.map_or_else(|| name.clone(), |_| format!("{name}.{index}"));
                taken.claim("field", name.clone(), item.place())?;
                fields.push(binary::Field {
                    start: length,
                    kind,
                    scaling,
                    label: quantity::label(
                        channels + fields.len(),
                        name,
                        unit.clone(),
                        kind,
                        scaling,
                    ),
                });
            }
            length += kind.bytes();
            if length > MAX_FRAME_BYTES {
                return Err(item.problem(format_args!(
                    "make a frame of over {MAX_FRAME_BYTES} bytes: split it"
                )));
            }
        }
    }
    if length == sync.len() {
        return Err(list.problem("is empty: list them, as in [\"speed:f32\"]"));
    }
    let tail = table.get("tail", Field::hex)?.unwrap_or_default();
    if let Some(field) = table
        .field("tail")
        .filter(|_| length + tail.len() > MAX_FRAME_BYTES)
    {
        return Err(field.problem(format_args!(
            "makes a frame of over {MAX_FRAME_BYTES} bytes: shorten it"
        )));
    }
    Ok(Layout {
        length: length + check.as_ref().map_or(0, Check::bytes) + tail.len(),
        check_from: check_from(table, sync.len(), length)?,
        tail,
        check_order: table.get("check_order", Field::choice)?.unwrap_or(order),
        sync,
        order,
        fields,
        check,
    })
}

/// Returns the offset at which the check starts. `length` is that of the sync and the fields.
fn check_from(table: Table<'_>, sync_bytes: usize, length: usize) -> Result<usize> {
    let covers_sync = table.get("check_sync", Field::flag)?.unwrap_or_default();
    match table.field("check_from") {
        Some(field) if covers_sync => {
            Err(field.problem("cannot go with `check_sync`, which means 0: remove one of them"))
        }
        Some(field) => Ok(field.whole(0..=length as u32 - 1)? as usize),
        None => Ok(if covers_sync { 0 } else { sync_bytes }),
    }
}

fn check(field: Field<'_>) -> Result<Check> {
    let name = field.line(64)?;
    Check::named(&name).map_err(|fix| field.problem(format_args!("cannot be {name:?}: {fix}")))
}

/// One item of `fields`.
struct FieldSpec {
    name: String,
    kind: Type,
    /// The length, if it is an array.
    count: Option<usize>,
    scaling: Scaling,
    unit: Option<String>,
}

fn field_spec(item: Field<'_>) -> Result<FieldSpec> {
    if item.is_table() {
        let table = item.table("a field", &[&["name", "type", "factor", "offset", "unit"]])?;
        let kind = table.require("type", "\"i16\"")?;
        return Ok(FieldSpec {
            scaling: quantity::scaling(table)?,
            unit: quantity::unit(table)?,
            ..plain(
                &table.require("name", "\"amps\"")?.name()?,
                &kind.line(64)?,
                kind,
            )?
        });
    }
    let text = item.line(MAX_NAME_BYTES)?;
    match text.rsplit_once(':') {
        Some((name, kind)) if !name.trim().is_empty() => plain(name, kind, item),
        _ => Err(item.problem(format_args!(
            "cannot hold {text:?}: write NAME:TYPE, as in \"speed:f32\""
        ))),
    }
}

/// Returns an unscaled field. `spelling` is a type such as `u16` or `u16[4]`; errors point at `field`.
fn plain(name: &str, spelling: &str, field: Field<'_>) -> Result<FieldSpec> {
    let problem = || {
        field.invalid(format_args!(
            "{spelling:?} is no type: write u8, u16, u24, u32, u64, the same with i, f32 or f64, and an array as u16[4]"
        ))
    };
    let lower = spelling.trim().to_ascii_lowercase();
    let (kind, count) = match lower
        .strip_suffix(']')
        .and_then(|rest| rest.split_once('['))
    {
        Some((kind, count)) => (
            kind,
            Some(
                count
                    .trim()
                    .parse()
                    .ok()
                    .filter(|&count| count > 0)
                    .ok_or_else(problem)?,
            ),
        ),
        None => (&*lower, None),
    };
    Ok(FieldSpec {
        name: name.trim().to_owned(),
        kind: Type::deserialize(StrDeserializer::<Error>::new(kind.trim()))
            .map_err(|_| problem())?,
        count,
        scaling: Scaling::NONE,
        unit: None,
    })
}

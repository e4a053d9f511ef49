//! The registers of a Modbus source: the bench file's `read` list, and a command's `write`.
//!
//! This is apart from the transport, because commands need it to encode their writes.

use super::decoders::quantity;
use crate::base::keys::{Field, Result, Table, Taken};
use crate::decode::modbus::{Area, Block, Protocol, ReadEntry, Register, Span};
use crate::decode::raw::Type;

/// The keys that say where a register is.
const ADDRESS_KEYS: &[&str] = &["holding", "input", "coil", "discrete", "device"];
/// The keys that a coil or a discrete input cannot have.
const NUMBER_KEYS: &[&str] = &["type", "order", "factor", "offset"];

/// What a Modbus source polls, and how its requests are framed.
#[derive(Clone, Debug, PartialEq)]
pub struct RegisterMap {
    pub protocol: Protocol,
    /// The device address of the entries and commands that name none.
    device: u8,
    /// The registers, grouped into one block for each request.
    pub blocks: Vec<Block>,
}

impl RegisterMap {
    /// Reads a `[[modbus]]` table's `protocol`, `device` and `read`.
    pub(super) fn read(table: Table<'_>, default_protocol: Protocol) -> Result<Self> {
        let protocol = table
            .get("protocol", Field::choice)?
            .unwrap_or(default_protocol);
        let mut map = Self {
            protocol,
            device: table
                .get("device", |field| device(field, protocol))?
                .unwrap_or(1),
            blocks: Vec::new(),
        };
        let (mut entries, mut names) = (Vec::new(), Taken::default());
        for item in table
            .require("read", "[{ name = \"temp\", holding = 0 }]")?
            .items()
        {
            let entry = item.table(
                "an entry of `read`",
                &[&["name", "unit"], ADDRESS_KEYS, NUMBER_KEYS],
            )?;
            let name = names.name("channel", entry.require("name", "\"temp\"")?)?;
            let register = map.register(entry)?;
            let label = quantity::label(
                entries.len(),
                name,
                quantity::unit(entry)?,
                register.kind,
                register.scaling,
            );
            entries.push(ReadEntry { register, label });
        }
        map.blocks = Block::plan(entries);
        Ok(map)
    }

    /// Reads a command's `write`. Returns the register, and the table, which may hold a constant
    /// `value`.
    pub fn read_write<'a>(&self, field: Field<'a>) -> Result<(Register, Table<'a>)> {
        let table = field.table("`write`", &[ADDRESS_KEYS, NUMBER_KEYS, &["value"]])?;
        if let Some(field) = table.field("input").or(table.field("discrete")) {
            return Err(
                field.problem("can only be read: write to a `holding` register or a `coil`")
            );
        }
        Ok((self.register(table)?, table))
    }

    fn register(&self, table: Table<'_>) -> Result<Register> {
        let mut addresses = Area::ALL
            .into_iter()
            .filter_map(|area| Some((area, table.field(area.key())?)));
        let (area, address) = match (addresses.next(), addresses.next()) {
            (Some((first, _)), Some((_, second))) => {
                return Err(second.problem(format_args!(
                    "cannot go with `{}`: remove one of them",
                    first.key()
                )));
            }
            (Some(found), None) => found,
            (None, _) => (
                Area::Holding,
                table.require("holding", "0, or an `input`, `coil` or `discrete`")?,
            ),
        };
        if let Some(field) = NUMBER_KEYS
            .iter()
            .find_map(|key| table.field(key))
            .filter(|_| area.has_bits())
        {
            return Err(field.problem(format_args!(
                "is not for a {}, which is 0 or 1: remove it",
                area.key()
            )));
        }
        let kind: Type = table.get("type", Field::choice)?.unwrap_or(Type::U16);
        if !kind.bytes().is_multiple_of(2) {
            return Err(table.place_of("type").problem(
                "must fill whole registers: write u16, i16, u32, i32, u64, i64, f32 or f64",
            ));
        }
        let count = kind.bytes() as u32 / 2;
        let start = address.whole(0..=65_536 - count).map_err(|problem| {
            let advice = address
                .number()
                .ok()
                .and_then(|number| area.numbering_advice(number as u32));
            advice.map_or(problem, |advice| address.invalid(advice))
        })?;
        Ok(Register {
            span: Span {
                device: table
                    .get("device", |field| device(field, self.protocol))?
                    .unwrap_or(self.device),
                area,
                start: start as u16,
                count: count as u16,
            },
            kind,
            order: table.get("order", Field::choice)?.unwrap_or_default(),
            scaling: quantity::scaling(table)?,
        })
    }
}

fn device(field: Field<'_>, protocol: Protocol) -> Result<u8> {
    // On an RTU bus, 0 is the broadcast address, which no device answers.
    let lowest = u32::from(protocol == Protocol::Rtu);
    Ok(field.whole(lowest..=255)? as u8)
}

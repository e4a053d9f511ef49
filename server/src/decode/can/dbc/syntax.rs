//! Parses the statements of a DBC file that affect decoding, and skips the others.
//!
//! The result borrows from the text, so a file of many megabytes takes little time and memory.

use std::ops::RangeInclusive;

use foldhash::HashMap;

use super::scanner::Scanner;
use crate::decode::can::database::{EXTENDED, HIGHEST_STANDARD_ID, Mistake};
use crate::decode::raw::Order;

const HIGHEST_EXTENDED_ID: u32 = 0x1FFF_FFFF;

/// A message's id, and a signal's name, which is empty for the message itself.
pub type Key<'a> = (u32, &'a str);

#[derive(Default)]
pub struct Dbc<'a> {
    pub messages: Vec<MessageEntry<'a>>,
    /// The named raw values of each signal, from `VAL_`.
    pub value_names: HashMap<Key<'a>, Vec<ValueName<'a>>>,
    /// Whether a signal is a floating-point number, from `SIG_VALTYPE_`.
    pub is_float: HashMap<Key<'a>, bool>,
    /// From `SG_MUL_VAL_`.
    pub multiplexing: HashMap<Key<'a>, Vec<Multiplexing<'a>>>,
    /// The attributes' values by their names, from `BA_`.
    pub attributes: HashMap<(Owner<'a>, &'a str), Attribute<'a>>,
    /// The choices of the messages' attributes that are enumerations, from `BA_DEF_`.
    pub message_choices: HashMap<&'a str, Vec<&'a str>>,
}

/// What an attribute's value belongs to.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Owner<'a> {
    /// Whatever has no value of its own, from `BA_DEF_DEF_`.
    Default,
    Network,
    Part(Key<'a>),
}

#[derive(Clone, Copy)]
pub enum Attribute<'a> {
    Text(&'a str),
    Number(f64),
}

pub struct MessageEntry<'a> {
    pub line: usize,
    /// Includes the [`EXTENDED`] flag.
    pub id: u32,
    pub name: &'a str,
    pub bytes: u64,
    pub signals: Vec<SignalEntry<'a>>,
}

pub struct SignalEntry<'a> {
    pub line: usize,
    pub name: &'a str,
    /// Whether other signals depend on it, and it on none.
    pub is_top_multiplexor: bool,
    /// The value of the multiplexor at which it is present.
    pub present_at: Option<u64>,
    pub start_bit: u64,
    pub size: u64,
    pub order: Order,
    pub is_signed: bool,
    pub factor: f64,
    pub offset: f64,
    pub range: (f64, f64),
    pub unit: &'a str,
}

pub struct ValueName<'a> {
    pub raw: i64,
    pub name: &'a str,
}

/// The values of a multiplexor at which a signal is present.
pub struct Multiplexing<'a> {
    pub multiplexor: &'a str,
    pub values: Vec<RangeInclusive<u64>>,
}

impl<'a> Dbc<'a> {
    pub fn parse(text: &'a str) -> Result<Self, Mistake> {
        let (mut dbc, scanner) = (Self::default(), &mut Scanner::new(text));
        let mut is_in_message = false;
        while scanner.next_statement() {
            let keyword = scanner.optional_word().unwrap_or_default();
            match (keyword, dbc.messages.last_mut()) {
                ("SG_", Some(message)) if is_in_message => message.signals.push(signal(scanner)?),
                ("SG_", _) => return Err(scanner.mistake("a `BO_` line above it")),
                _ => dbc.statement(keyword, scanner)?,
            }
            is_in_message = matches!(keyword, "BO_" | "SG_");
        }
        Ok(dbc)
    }

    fn statement(&mut self, keyword: &str, scanner: &mut Scanner<'a>) -> Result<(), Mistake> {
        match keyword {
            "VERSION" => _ = scanner.string()?,
            "NS_" | "BS_" | "BU_" => {
                scanner.expect(b':')?;
                scanner.skip_names();
            }
            "BO_" => self.messages.push(message(scanner)?),
            "CM_" => {
                while scanner.optional_word().is_some() {}
                scanner.string()?;
                scanner.take(b';');
            }
            "VAL_" => self.value_names(scanner)?,
            "SIG_VALTYPE_" => {
                let key = signal_key(scanner)?;
                scanner.take(b':');
                self.is_float.insert(key, scanner.integer::<u8>()? != 0);
                scanner.expect(b';')?;
            }
            "SG_MUL_VAL_" => {
                let entries = self.multiplexing.entry(signal_key(scanner)?).or_default();
                entries.push(multiplexing(scanner)?);
            }
            "BA_DEF_" => self.attribute_definition(scanner)?,
            "BA_DEF_DEF_" => {
                let key = (Owner::Default, scanner.string()?);
                self.attributes.insert(key, attribute_value(scanner)?);
            }
            "BA_" => self.attribute(scanner)?,
            "VAL_TABLE_" | "SIG_GROUP_" | "BO_TX_BU_" | "EV_" | "ENVVAR_DATA_" | "BA_REL_"
            | "BA_DEF_REL_" | "BA_DEF_DEF_REL_" => scanner.skip_statement()?,
            _ => return Err(scanner.mistake("a keyword such as `BO_` before it")),
        }
        Ok(())
    }

    fn value_names(&mut self, scanner: &mut Scanner<'a>) -> Result<(), Mistake> {
        // Those of an environment variable have no message id.
        let id = scanner.is_at_number().then(|| message_id(scanner));
        let (id, signal, mut names) = (id.transpose()?, scanner.word()?, Vec::new());
        while scanner.is_at_number() {
            names.push(ValueName {
                raw: scanner.integer()?,
                name: scanner.string()?,
            });
        }
        scanner.take(b';');
        self.value_names.extend(id.map(|id| ((id, signal), names)));
        Ok(())
    }

    fn attribute_definition(&mut self, scanner: &mut Scanner<'a>) -> Result<(), Mistake> {
        let (owner, name, kind) = (scanner.optional_word(), scanner.string()?, scanner.word()?);
        if (owner, kind) == (Some("BO_"), "ENUM") {
            let mut choices = vec![scanner.string()?];
            while scanner.take(b',') {
                choices.push(scanner.string()?);
            }
            self.message_choices.insert(name, choices);
        }
        scanner.skip_statement()
    }

    fn attribute(&mut self, scanner: &mut Scanner<'a>) -> Result<(), Mistake> {
        let name = scanner.string()?;
        let keyword = (!scanner.is_at_number()).then(|| scanner.optional_word());
        let owner = match keyword.flatten() {
            None => Owner::Network,
            Some("BO_") => Owner::Part((message_id(scanner)?, "")),
            Some("SG_") => Owner::Part(signal_key(scanner)?),
            Some(_) => return scanner.skip_statement(),
        };
        let value = attribute_value(scanner)?;
        self.attributes.insert((owner, name), value);
        Ok(())
    }
}

/// An id of over 11 bits is an extended one, whether or not it has the flag.
fn message_id(scanner: &mut Scanner<'_>) -> Result<u32, Mistake> {
    Ok(match scanner.integer()? {
        id @ ..=HIGHEST_STANDARD_ID => id,
        id => id & HIGHEST_EXTENDED_ID | EXTENDED,
    })
}

fn signal_key<'a>(scanner: &mut Scanner<'a>) -> Result<Key<'a>, Mistake> {
    Ok((message_id(scanner)?, scanner.word()?))
}

/// Reads `256 Pack: 8 BMS`.
fn message<'a>(scanner: &mut Scanner<'a>) -> Result<MessageEntry<'a>, Mistake> {
    let (line, id, name) = (scanner.line, message_id(scanner)?, scanner.word()?);
    scanner.expect(b':')?;
    let (bytes, _transmitter) = (scanner.integer()?, scanner.word()?);
    Ok(MessageEntry {
        line,
        id,
        name,
        bytes,
        signals: Vec::new(),
    })
}

/// Reads `Volts m1 : 8|16@1+ (0.01,0) [0|600] "V" Charger,Display`.
fn signal<'a>(scanner: &mut Scanner<'a>) -> Result<SignalEntry<'a>, Mistake> {
    let (line, name, mark) = (scanner.line, scanner.word()?, scanner.optional_word());
    let (is_top_multiplexor, present_at) = match mark {
        None => (false, None),
        // An `m` without a value can only mark the multiplexor.
        Some("M" | "m") => (true, None),
        Some(mark) => {
            let digits = mark.strip_prefix('m').map(|it| it.trim_end_matches('M'));
            let value = digits.and_then(|digits| digits.parse().ok());
            let mistake = || scanner.mistake("a mark such as `M` or `m3` before it");
            (false, Some(value.ok_or_else(mistake)?))
        }
    };
    scanner.expect(b':')?;
    let start_bit = scanner.integer()?;
    scanner.expect(b'|')?;
    let size = scanner.integer()?;
    scanner.expect(b'@')?;
    let order = match scanner.take(b'0') {
        true => Order::Big,
        false => scanner.expect(b'1').map(|()| Order::Little)?,
    };
    let is_signed = scanner.take(b'-');
    if !is_signed {
        scanner.expect(b'+')?;
    }
    let (factor, offset) = pair(scanner, *b"(,)")?;
    let (range, unit) = (pair(scanner, *b"[|]")?, scanner.string()?);
    while scanner.optional_word().is_some() && scanner.take(b',') {}
    Ok(SignalEntry {
        line,
        name,
        is_top_multiplexor,
        present_at,
        start_bit,
        size,
        order,
        is_signed,
        factor,
        offset,
        range,
        unit,
    })
}

/// Reads two numbers with these signs before, between and after them.
fn pair(scanner: &mut Scanner<'_>, signs: [u8; 3]) -> Result<(f64, f64), Mistake> {
    scanner.expect(signs[0])?;
    let first = scanner.float()?;
    scanner.expect(signs[1])?;
    let second = scanner.float()?;
    scanner.expect(signs[2])?;
    Ok((first, second))
}

/// Reads `Page 2-3, 7-7;`.
fn multiplexing<'a>(scanner: &mut Scanner<'a>) -> Result<Multiplexing<'a>, Mistake> {
    let (multiplexor, mut values) = (scanner.word()?, Vec::new());
    while values.is_empty() || scanner.take(b',') {
        let first = scanner.integer()?;
        scanner.expect(b'-')?;
        values.push(first..=scanner.integer()?);
    }
    scanner.expect(b';')?;
    Ok(Multiplexing {
        multiplexor,
        values,
    })
}

/// Reads the value at the end of an attribute's statement.
fn attribute_value<'a>(scanner: &mut Scanner<'a>) -> Result<Attribute<'a>, Mistake> {
    let value = match scanner.is_at_number() {
        true => Attribute::Number(scanner.float()?),
        false => Attribute::Text(scanner.string()?),
    };
    scanner.expect(b';')?;
    Ok(value)
}

//! Turns a DBC file's text into a [`Database`]. An error gives its line number.

use std::sync::Arc;

use can_dbc::{
    AttributeValue, ByteOrder, Dbc, DbcError, MultiplexIndicator, NumericValue,
    SignalExtendedValueType, ValDescription, ValueDescription, ValueType,
};
use foldhash::HashMap;
use pest::error::LineColLocation;

use super::database::{
    Bits, Coding, Condition, Database, EXTENDED, Group, MAX_DATA_BYTES, Message, Signal,
};
use crate::decode::MAX_UNIT_BYTES;
use crate::decode::raw::{Order, Scaling};
use crate::decode::{Hints, Label};

/// The pseudo-message in which Vector's editor keeps unassigned signals.
const NO_MESSAGE: &str = "VECTOR__INDEPENDENT_SIG_MSG";
const HIGHEST_STANDARD_ID: u32 = 0x7FF;
const MAX_MULTIPLEX_DEPTH: usize = 16;

#[derive(Debug, PartialEq)]
pub struct Mistake {
    /// Counted from 1.
    pub line: usize,
    pub cause: String,
}

impl Database {
    /// Parses `text`, and keeps the signals that are `wanted` by their own name or as
    /// `Message.Signal`.
    pub fn parse(text: &str, mut wanted: impl FnMut(&str) -> bool) -> Result<Self, Mistake> {
        let text = &format!("{}\n", text.replace("\r\n", "\n"));
        check_ids(text)?;
        let dbc = Dbc::try_from(text.as_str()).map_err(|error| syntax(&error, text))?;
        let file = File::new(&dbc, text);
        let mut owners: HashMap<&str, usize> = HashMap::default();
        for message in file.messages() {
            for signal in &message.signals {
                *owners.entry(file.name_of(message, signal)).or_default() += 1;
            }
        }
        let (mut database, mut channels) = (Self::default(), 0);
        for message in file.messages() {
            let name = file
                .long_names
                .get(&(message.id.raw(), ""))
                .copied()
                .unwrap_or(&message.name);
            let (mut groups, mut places) = (Vec::<Group>::new(), HashMap::default());
            for signal in &message.signals {
                let own_name = file.name_of(message, signal);
                let full_name = format!("{name}.{own_name}");
                if !(wanted(own_name) | wanted(&full_name)) {
                    continue;
                }
                let name = if owners[own_name] > 1 {
                    full_name
                } else {
                    own_name.to_owned()
                };
                let place = *places
                    .entry(file.conditions(message, signal)?)
                    .or_insert_with_key(|conditions| {
                        let (conditions, signals) = (conditions.clone(), Vec::new());
                        groups.push(Group {
                            conditions,
                            signals,
                        });
                        groups.len() - 1
                    });
                groups[place]
                    .signals
                    .push(file.signal(message, signal, name, channels)?);
                channels += 1;
            }
            let (name, length) = (name.to_owned(), message.size as usize);
            if let Some(other) = database.messages.insert(
                message.id.raw(),
                Message {
                    name,
                    length,
                    groups,
                },
            ) {
                let cause = format!("has the id of {}: change one of them", other.name);
                return Err(file.mistake(message, None, &cause));
            }
        }
        Ok(database)
    }
}

/// A message's id, and a signal's name or none.
type Key<'a> = (u32, &'a str);

/// A parsed DBC, with its per-signal sections indexed by message and signal.
struct File<'a> {
    dbc: &'a Dbc,
    text: &'a str,
    /// The full names. The format truncates names to 32 characters, and keeps the rest in an
    /// attribute.
    long_names: HashMap<Key<'a>, &'a str>,
    states: HashMap<Key<'a>, &'a [ValDescription]>,
    floats: HashMap<Key<'a>, &'a SignalExtendedValueType>,
    switches: HashMap<Key<'a>, Vec<&'a can_dbc::ExtendedMultiplex>>,
}

impl<'a> File<'a> {
    fn new(dbc: &'a Dbc, text: &'a str) -> Self {
        let of_messages = dbc
            .attribute_values_message
            .iter()
            .map(|it| ((it.message_id.raw(), ""), &it.name, &it.value));
        let of_signals = dbc
            .attribute_values_signal
            .iter()
            .map(|it| ((it.message_id.raw(), &*it.signal_name), &it.name, &it.value));
        let long_names = of_messages
            .chain(of_signals)
            .filter_map(|(key, name, value)| match (&**name, value) {
                (
                    "SystemMessageLongSymbol" | "SystemSignalLongSymbol",
                    AttributeValue::String(long),
                ) if is_printable(long) => Some((key, &**long)),
                _ => None,
            });
        let states = dbc.value_descriptions.iter().filter_map(|it| match it {
            ValueDescription::Signal {
                message_id,
                name,
                value_descriptions,
            } => Some(((message_id.raw(), &**name), &**value_descriptions)),
            ValueDescription::EnvironmentVariable { .. } => None,
        });
        let floats = dbc.signal_extended_value_type_list.iter().map(|it| {
            (
                (it.message_id.raw(), &*it.signal_name),
                &it.signal_extended_value_type,
            )
        });
        let mut switches: HashMap<_, Vec<_>> = HashMap::default();
        for it in &dbc.extended_multiplex {
            switches
                .entry((it.message_id.raw(), &*it.signal_name))
                .or_default()
                .push(it);
        }
        Self {
            dbc,
            text,
            long_names: long_names.collect(),
            states: states.collect(),
            floats: floats.collect(),
            switches,
        }
    }

    /// Returns the messages that fit in one frame.
    fn messages(&self) -> impl Iterator<Item = &'a can_dbc::Message> + use<'a> {
        self.dbc
            .messages
            .iter()
            .filter(|message| message.name != NO_MESSAGE && message.size <= MAX_DATA_BYTES as u64)
    }

    fn name_of(&self, message: &can_dbc::Message, signal: &'a can_dbc::Signal) -> &'a str {
        self.long_names
            .get(&(message.id.raw(), &*signal.name))
            .copied()
            .unwrap_or(&signal.name)
    }

    fn signal(
        &self,
        message: &can_dbc::Message,
        signal: &can_dbc::Signal,
        name: String,
        index: usize,
    ) -> Result<Signal, Mistake> {
        let key = (message.id.raw(), &*signal.name);
        let coding = match (self.floats.get(&key), signal.size) {
            (Some(SignalExtendedValueType::SignedOrUnsignedInteger) | None, _) => {
                match signal.value_type {
                    ValueType::Signed => Coding::Signed,
                    ValueType::Unsigned => Coding::Unsigned,
                }
            }
            (Some(_), 32) => Coding::Float,
            (Some(_), 64) => Coding::Double,
            (Some(_), _) => {
                return Err(self.mistake(
                    message,
                    Some(signal),
                    "is a float, so it must have 32 or 64 bits",
                ));
            }
        };
        let scaling = Scaling::new(signal.factor, signal.offset);
        let (min, max) = (number(&signal.min), number(&signal.max));
        let hints = Hints {
            range: (min < max && (max - min).is_finite()).then_some((min, max)),
            states: states(self.states.get(&key).copied().unwrap_or_default(), scaling),
        };
        let unit = signal.unit.trim();
        let label = Label {
            index,
            name,
            unit: (is_printable(unit) && unit.len() <= MAX_UNIT_BYTES).then(|| unit.to_owned()),
            hints: (hints != Hints::default()).then(|| Arc::new(hints)),
            counter_bits: (coding == Coding::Unsigned && scaling == Scaling::NONE)
                .then_some(signal.size as u32),
        };
        Ok(Signal {
            bits: self.bits(message, signal)?,
            coding,
            scaling,
            label,
        })
    }

    fn bits(&self, message: &can_dbc::Message, signal: &can_dbc::Signal) -> Result<Bits, Mistake> {
        let order = match signal.byte_order {
            ByteOrder::LittleEndian => Order::Little,
            ByteOrder::BigEndian => Order::Big,
        };
        Bits::new(signal.start_bit, signal.size, order, message.size as usize).ok_or_else(|| {
            let cause = format!("must have 1 to 64 bits, within the {} bytes of {}: mend it, or leave it out with `signals`", message.size, message.name);
            self.mistake(message, Some(signal), &cause)
        })
    }

    /// Returns the values that its multiplexors, including nested ones, must have for `signal` to
    /// be in a frame.
    fn conditions(
        &self,
        message: &'a can_dbc::Message,
        mut signal: &'a can_dbc::Signal,
    ) -> Result<Vec<Condition>, Mistake> {
        use MultiplexIndicator::{MultiplexedSignal, Multiplexor, MultiplexorAndMultiplexedSignal};

        let mut conditions = Vec::new();
        while let MultiplexedSignal(value) | MultiplexorAndMultiplexedSignal(value) =
            signal.multiplexer_indicator
        {
            let listed = self.switches.get(&(message.id.raw(), &*signal.name));
            let mut switches = message.signals.iter().filter(|other| match listed {
                Some(listed) => other.name == listed[0].multiplexor_signal_name,
                None => other.multiplexer_indicator == Multiplexor,
            });
            let (Some(switch), None, true) = (
                switches.next(),
                switches.next(),
                conditions.len() < MAX_MULTIPLEX_DEPTH,
            ) else {
                let cause = "is multiplexed, but by no one signal: mark that with M, or name it in SG_MUL_VAL_";
                return Err(self.mistake(message, Some(signal), cause));
            };
            let values = listed.map_or_else(
                || vec![value..=value],
                |listed| {
                    listed
                        .iter()
                        .flat_map(|it| &it.mappings)
                        .map(|it| it.min_value..=it.max_value)
                        .collect()
                },
            );
            conditions.push(Condition {
                switch: self.bits(message, switch)?,
                values,
            });
            signal = switch;
        }
        Ok(conditions)
    }

    fn mistake(
        &self,
        message: &can_dbc::Message,
        signal: Option<&can_dbc::Signal>,
        cause: &str,
    ) -> Mistake {
        let defines = |line: &str, keyword: &str, place: usize, name: &str| {
            let mut words = line.split([' ', '\t', ':']).filter(|word| !word.is_empty());
            words.next() == Some(keyword) && words.nth(place) == Some(name)
        };
        let mut lines = (1..).zip(self.text.lines());
        let mut found = lines.find(|(_, line)| defines(line, "BO_", 1, &message.name));
        if let Some(signal) = signal {
            found = lines.find(|(_, line)| defines(line, "SG_", 0, &signal.name));
        }
        Mistake {
            line: found.map_or(1, |(number, _)| number),
            cause: format!(
                "{} {cause}",
                signal.map_or(&message.name, |signal| &signal.name)
            ),
        }
    }
}

/// Converts a DBC's names for raw values into names for scaled values. Only integers are kept.
fn states(raw: &[ValDescription], scaling: Scaling) -> Vec<(i64, String)> {
    let shown = raw
        .iter()
        .map(|state| (scaling.apply(state.id as f64), state.description.trim()));
    let usable = shown.filter(|(value, name)| value.fract() == 0.0 && is_printable(name));
    let mut states: Vec<_> = usable
        .map(|(value, name)| (value as i64, name.to_owned()))
        .collect();
    states.sort();
    states.dedup_by_key(|state| state.0);
    states
}

fn is_printable(text: &str) -> bool {
    !text.is_empty() && !text.contains(|c: char| c.is_control() || c == char::REPLACEMENT_CHARACTER)
}

fn number(value: &NumericValue) -> f64 {
    match *value {
        NumericValue::Uint(value) => value as f64,
        NumericValue::Int(value) => value as f64,
        NumericValue::Double(value) => value,
    }
}

/// Rejects ids that the parser would truncate to 16 bits, which would give their signals to another
/// frame.
fn check_ids(text: &str) -> Result<(), Mistake> {
    for (line, text) in (1..).zip(text.lines()) {
        let id = text
            .trim_start()
            .strip_prefix("BO_ ")
            .and_then(|rest| rest.split_whitespace().next()?.parse::<u32>().ok());
        if let Some(id) = id.filter(|id| (HIGHEST_STANDARD_ID + 1..EXTENDED).contains(id))
            && !text.contains(NO_MESSAGE)
        {
            let cause = format!(
                "the id {id} has over 11 bits: write an extended one as {}",
                id | EXTENDED
            );
            return Err(Mistake { line, cause });
        }
    }
    Ok(())
}

fn syntax(error: &DbcError, text: &str) -> Mistake {
    let holding = |word: &str| {
        text.lines()
            .position(|line| line.contains(word))
            .map_or(1, |index| index + 1)
    };
    let line = match error {
        DbcError::Pest(error) => {
            let (LineColLocation::Pos((line, column)) | LineColLocation::Span((line, column), _)) =
                error.line_col;
            let start: String = error.line().trim().chars().take(60).collect();
            let cause = format!("this is not valid DBC at column {column}: {start:?}");
            return Mistake { line, cause };
        }
        DbcError::InvalidFloat(word)
        | DbcError::InvalidInt(word)
        | DbcError::InvalidUint(word)
        | DbcError::InvalidNumericValue(word)
        | DbcError::UnknownMultiplexIndicator(word) => holding(word),
        DbcError::MessageIdOutOfRange(id) => holding(&id.to_string()),
        _ => 1,
    };
    Mistake {
        line,
        cause: error.to_string(),
    }
}

//! Turns a DBC file into a [`Database`].
//!
//! Text that is not DBC is an error. A signal whose definition makes no sense is left out and
//! listed, since published files often have a few.

mod faults;
mod protocol;
mod text;

use std::cell::OnceCell;
use std::sync::Arc;

use can_dbc::{
    AttributeValue, ByteOrder, Dbc, MultiplexIndicator, NumericValue, SignalExtendedValueType,
    ValDescription, ValueDescription, ValueType,
};
use encoding_rs::Encoding;
use foldhash::HashMap;

use super::database::{
    Bits, Coding, Condition, Database, Group, MAX_DATA_BYTES, Message, Mistake, Signal,
};
use super::j1939;
use crate::decode::MAX_UNIT_BYTES;
use crate::decode::raw::{Order, Scaling};
use crate::decode::{Hints, Label};
use faults::Definition;
use protocol::Protocols;

/// The pseudo-message in which Vector's editor keeps unassigned signals.
const NO_MESSAGE: &str = "VECTOR__INDEPENDENT_SIG_MSG";
const MAX_MULTIPLEX_DEPTH: usize = 16;

/// A signal to read, and the name of its channel.
type Wanted<'a> = (&'a can_dbc::Signal, String);

impl Database {
    /// Parses a file, and keeps the signals that are `wanted` by their own name or as
    /// `Message.Signal`. Without an `encoding`, it is detected.
    pub fn parse(
        bytes: &[u8],
        encoding: Option<&'static Encoding>,
        wanted: impl FnMut(&str) -> bool,
    ) -> Result<Self, Mistake> {
        let text = &text::normalise(&text::decode(bytes, encoding));
        let dbc = Dbc::try_from(text.as_str()).map_err(|error| text::syntax(&error, text))?;
        let file = File::new(&dbc, text);
        let messages = file.select(wanted);
        let mut uses: HashMap<u32, usize> = HashMap::default();
        for (message, signals) in &messages {
            *uses.entry(message.id.raw()).or_default() += usize::from(!signals.is_empty());
        }
        let mut database = Self::default();
        for (message, signals) in messages {
            let id = message.id.raw();
            match (uses[&id], signals.is_empty()) {
                (1.., true) => {}
                (2.., false) => {
                    let cause =
                        "shares its id with another message: change one, or choose with `signals`";
                    database.omissions.push(file.mistake(message, None, cause));
                }
                _ if database.messages.contains_key(&id) => {}
                _ => database.add(&file, message, signals),
            }
        }
        Ok(database)
    }

    fn add<'a>(
        &mut self,
        file: &File<'a>,
        message: &'a can_dbc::Message,
        signals: Vec<Wanted<'a>>,
    ) {
        let (id, is_j1939) = (message.id.raw(), file.protocols.is_j1939(message.id.raw()));
        let (mut groups, mut places) = (Vec::<Group>::new(), HashMap::default());
        for (signal, name) in signals {
            let both = file.conditions(message, signal).and_then(|conditions| {
                Ok((
                    conditions,
                    file.signal(message, signal, name, self.channels)?,
                ))
            });
            let (conditions, signal) = match both {
                Ok(both) => both,
                Err(cause) => {
                    self.omissions
                        .push(file.mistake(message, Some(signal), &cause));
                    continue;
                }
            };
            let place = *places.entry(conditions).or_insert_with_key(|conditions| {
                let (conditions, signals) = (conditions.clone(), Vec::new());
                groups.push(Group {
                    conditions,
                    signals,
                });
                groups.len() - 1
            });
            groups[place].signals.push(signal);
            self.channels += 1;
        }
        let message = Message {
            index: self.messages.len(),
            name: file.message_name(message).to_owned(),
            length: message.size as usize,
            is_j1939,
            groups,
        };
        self.messages.insert(id, message);
        if is_j1939 {
            self.ids_by_pgn.entry(j1939::pgn(id)).or_default().push(id);
        }
    }
}

/// A message's id, and a signal's name or none.
type Key<'a> = (u32, &'a str);

/// A parsed DBC, with its per-signal sections indexed by message and signal.
struct File<'a> {
    dbc: &'a Dbc,
    text: &'a str,
    /// The line of each message and signal, found at the first mistake.
    lines: OnceCell<HashMap<(&'a str, &'a str), usize>>,
    protocols: Protocols,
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
            lines: OnceCell::new(),
            protocols: Protocols::of(dbc),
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

    /// Returns each message with its wanted signals.
    fn select(
        &self,
        mut wanted: impl FnMut(&str) -> bool,
    ) -> Vec<(&'a can_dbc::Message, Vec<Wanted<'a>>)> {
        let mut owners: HashMap<&str, usize> = HashMap::default();
        for message in self.messages() {
            for signal in &message.signals {
                *owners.entry(self.name_of(message, signal)).or_default() += 1;
            }
        }
        let mut selected = Vec::new();
        for message in self.messages() {
            let signals = message.signals.iter().filter_map(|signal| {
                let own_name = self.name_of(message, signal);
                let full_name = format!("{}.{own_name}", self.message_name(message));
                let is_wanted = wanted(own_name) | wanted(&full_name);
                is_wanted.then(|| match owners[own_name] {
                    1 => (signal, own_name.to_owned()),
                    _ => (signal, full_name),
                })
            });
            selected.push((message, signals.collect()));
        }
        selected
    }

    fn message_name(&self, message: &'a can_dbc::Message) -> &'a str {
        let long_name = self.long_names.get(&(message.id.raw(), ""));
        long_name.copied().unwrap_or(&message.name)
    }

    fn name_of(&self, message: &can_dbc::Message, signal: &'a can_dbc::Signal) -> &'a str {
        self.long_names
            .get(&(message.id.raw(), &*signal.name))
            .copied()
            .unwrap_or(&signal.name)
    }

    /// The error ends a sentence that starts with the signal's name.
    fn signal(
        &self,
        message: &can_dbc::Message,
        signal: &can_dbc::Signal,
        name: String,
        index: usize,
    ) -> Result<Signal, String> {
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
            (Some(_), _) => return Err("is a float, so it must have 32 or 64 bits".to_owned()),
        };
        let scaling = Scaling::new(signal.factor, signal.offset);
        let (min, max) = (number(&signal.min), number(&signal.max));
        let range = (min < max && (max - min).is_finite()).then_some((min, max));
        let bits = bits(message, signal).ok_or_else(|| {
            format!(
                "must have 1 to 64 bits, within the {} bytes of {}",
                message.size, message.name
            )
        })?;
        let unit = signal.unit.trim();
        let definition = Definition {
            size: signal.size as u32,
            coding,
            scaling,
            range,
            has_unit: !matches!(unit, "" | "-"),
            is_j1939: self.protocols.is_j1939(message.id.raw()),
            names: self.states.get(&key).copied().unwrap_or_default(),
        };
        let (faults, state_names) = definition.split_names();
        let states = states(&state_names, scaling);
        let hints = Hints { range, states };
        let label = Label {
            index,
            name,
            unit: (is_printable(unit) && unit.len() <= MAX_UNIT_BYTES).then(|| unit.to_owned()),
            hints: (hints != Hints::default()).then(|| Arc::new(hints)),
            counter_bits: (coding == Coding::Unsigned && scaling == Scaling::NONE)
                .then_some(signal.size as u32),
        };
        Ok(Signal {
            bits,
            faults: faults.into(),
            coding,
            scaling,
            label,
        })
    }

    /// Returns the values that its multiplexors, including nested ones, must have for `signal` to
    /// be in a frame. `SG_MUL_VAL_` overrides the signal's own mark.
    fn conditions(
        &self,
        message: &'a can_dbc::Message,
        mut signal: &'a can_dbc::Signal,
    ) -> Result<Vec<Condition>, String> {
        use MultiplexIndicator::{MultiplexedSignal, Multiplexor, MultiplexorAndMultiplexedSignal};

        let listing =
            |signal: &'a can_dbc::Signal| self.switches.get(&(message.id.raw(), &*signal.name));
        let mut conditions = Vec::new();
        loop {
            let listed = listing(signal);
            let values = match (listed, signal.multiplexer_indicator) {
                (Some(listed), _) => {
                    let mappings = listed.iter().flat_map(|it| &it.mappings);
                    mappings.map(|it| it.min_value..=it.max_value).collect()
                }
                (None, MultiplexedSignal(value) | MultiplexorAndMultiplexedSignal(value)) => {
                    vec![value..=value]
                }
                (None, _) => return Ok(conditions),
            };
            let mut switches = message.signals.iter().filter(|&other| match listed {
                Some(listed) => listed
                    .iter()
                    .all(|it| it.multiplexor_signal_name == other.name),
                None => other.multiplexer_indicator == Multiplexor && listing(other).is_none(),
            });
            let (Some(switch), None, true) = (
                switches.next(),
                switches.next(),
                conditions.len() < MAX_MULTIPLEX_DEPTH,
            ) else {
                return Err(
                    "needs exactly one multiplexor: mark that with M, or name it in SG_MUL_VAL_"
                        .to_owned(),
                );
            };
            let switch_bits = bits(message, switch).ok_or_else(|| {
                format!("depends on {}, which does not fit its message", switch.name)
            })?;
            conditions.push(Condition {
                switch: switch_bits,
                values,
            });
            signal = switch;
        }
    }

    fn mistake(
        &self,
        message: &can_dbc::Message,
        signal: Option<&can_dbc::Signal>,
        cause: &str,
    ) -> Mistake {
        let lines = self.lines.get_or_init(|| text::definitions(self.text));
        let key = (&*message.name, signal.map_or("", |signal| &*signal.name));
        let name = signal.map_or(&message.name, |signal| &signal.name);
        Mistake {
            line: lines.get(&key).copied().unwrap_or(1),
            cause: format!("{name} {cause}"),
        }
    }
}

/// Returns where `signal` is, unless it does not fit in its message.
fn bits(message: &can_dbc::Message, signal: &can_dbc::Signal) -> Option<Bits> {
    let order = match signal.byte_order {
        ByteOrder::LittleEndian => Order::Little,
        ByteOrder::BigEndian => Order::Big,
    };
    Bits::new(signal.start_bit, signal.size, order, message.size as usize)
}

/// Converts a DBC's names for raw values into names for scaled values. Only integers are kept.
fn states(raw: &[&ValDescription], scaling: Scaling) -> Vec<(i64, String)> {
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

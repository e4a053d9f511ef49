//! Turns a DBC file into a [`Database`].
//!
//! Text that is not DBC is an error. A signal whose definition makes no sense is left out and
//! listed, since published files often have a few.

mod encoding;
mod faults;
mod protocol;
mod scanner;
mod syntax;

use std::sync::Arc;

use encoding_rs::Encoding;
use foldhash::HashMap;

use super::database::{
    Bits, Coding, Condition, Database, Group, MAX_DATA_BYTES, Message, Mistake, Signal,
};
use super::j1939;
use crate::decode::MAX_UNIT_BYTES;
use crate::decode::raw::Scaling;
use crate::decode::{Hints, Label};
use faults::Definition;
use protocol::is_j1939;
use syntax::{Attribute, Dbc, Key, MessageEntry, Owner, SignalEntry, ValueName};

/// The pseudo-message in which Vector's editor keeps unassigned signals.
const NO_MESSAGE: &str = "VECTOR__INDEPENDENT_SIG_MSG";
const MAX_MULTIPLEX_DEPTH: usize = 16;

/// A signal to read, and the name of its channel.
type Wanted<'a> = (&'a SignalEntry<'a>, String);

impl Database {
    /// Parses a file, and keeps the signals that are `wanted` by their own name or as
    /// `Message.Signal`. Without an `encoding`, it is detected.
    pub fn parse(
        bytes: &[u8],
        encoding: Option<&'static Encoding>,
        wanted: impl FnMut(&str) -> bool,
    ) -> Result<Self, Mistake> {
        let text = encoding::decode(bytes, encoding);
        let dbc = Dbc::parse(&text)?;
        let messages = select(&dbc, wanted);
        let mut uses: HashMap<u32, usize> = HashMap::default();
        for (message, signals) in &messages {
            *uses.entry(message.id).or_default() += usize::from(!signals.is_empty());
        }
        let mut database = Self::default();
        for (message, signals) in messages {
            let id = message.id;
            match (uses[&id], signals.is_empty()) {
                (1.., true) => {}
                (2.., false) => {
                    database.omissions.push(Mistake {
                        line: message.line,
                        cause: format!("{} shares its id with another message: change one, or choose with `signals`", message.name),
                    });
                }
                _ if database.messages.contains_key(&id) => {}
                _ => database.add(&dbc, message, signals),
            }
        }
        Ok(database)
    }

    fn add<'a>(&mut self, dbc: &Dbc<'a>, message: &'a MessageEntry<'a>, signals: Vec<Wanted<'a>>) {
        let (id, is_j1939) = (message.id, is_j1939(dbc, message.id));
        let (mut groups, mut places) = (Vec::<Group>::new(), HashMap::default());
        for (signal, name) in signals {
            let both = conditions(dbc, message, signal).and_then(|conditions| {
                let built = build_signal(dbc, message, signal, name, self.channels)?;
                Ok((conditions, built))
            });
            let (conditions, signal) = match both {
                Ok(both) => both,
                Err(cause) => {
                    let (line, cause) = (signal.line, format!("{} {cause}", signal.name));
                    self.omissions.push(Mistake { line, cause });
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
            name: message_name(dbc, message).to_owned(),
            length: message.bytes as usize,
            is_j1939,
            groups,
        };
        self.messages.insert(id, message);
        if is_j1939 {
            self.ids_by_pgn.entry(j1939::pgn(id)).or_default().push(id);
        }
    }
}

/// Returns each message that fits in one frame, with its wanted signals.
fn select<'a>(
    dbc: &'a Dbc<'a>,
    mut wanted: impl FnMut(&str) -> bool,
) -> Vec<(&'a MessageEntry<'a>, Vec<Wanted<'a>>)> {
    let messages = (dbc.messages.iter())
        .filter(|message| message.name != NO_MESSAGE && message.bytes <= MAX_DATA_BYTES as u64);
    let mut owners: HashMap<&str, usize> = HashMap::default();
    for message in messages.clone() {
        for signal in &message.signals {
            *owners.entry(signal_name(dbc, message, signal)).or_default() += 1;
        }
    }
    let mut selected = Vec::new();
    for message in messages {
        let prefix = message_name(dbc, message);
        let signals = message.signals.iter().filter_map(|signal| {
            let own_name = signal_name(dbc, message, signal);
            let full_name = [prefix, ".", own_name].concat();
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

/// The format truncates names to 32 characters, and keeps the whole name in an attribute.
fn long_name<'a>(dbc: &Dbc<'a>, key: Key<'a>, attribute: &'a str) -> Option<&'a str> {
    match dbc.attributes.get(&(Owner::Part(key), attribute)) {
        Some(&Attribute::Text(name)) if is_printable(name) => Some(name),
        _ => None,
    }
}

fn message_name<'a>(dbc: &Dbc<'a>, message: &MessageEntry<'a>) -> &'a str {
    long_name(dbc, (message.id, ""), "SystemMessageLongSymbol").unwrap_or(message.name)
}

fn signal_name<'a>(dbc: &Dbc<'a>, message: &MessageEntry<'a>, signal: &SignalEntry<'a>) -> &'a str {
    long_name(dbc, (message.id, signal.name), "SystemSignalLongSymbol").unwrap_or(signal.name)
}

/// Builds the signal for the channel `name`. The error ends a sentence that starts with the signal's name.
fn build_signal<'a>(
    dbc: &Dbc<'a>,
    message: &MessageEntry<'a>,
    signal: &SignalEntry<'a>,
    name: String,
    index: usize,
) -> Result<Signal, String> {
    let key = (message.id, signal.name);
    let coding = match (dbc.is_float.get(&key), signal.size) {
        (Some(true), 32) => Coding::Float,
        (Some(true), 64) => Coding::Double,
        (Some(true), _) => return Err("is a float, so it must have 32 or 64 bits".to_owned()),
        _ if signal.is_signed => Coding::Signed,
        _ => Coding::Unsigned,
    };
    let scaling = Scaling::new(signal.factor, signal.offset);
    let range = Some(signal.range).filter(|(min, max)| min < max && (max - min).is_finite());
    let bits = bits(message, signal).ok_or_else(|| {
        format!(
            "must have 1 to 64 bits, within the {} bytes of {}",
            message.bytes, message.name
        )
    })?;
    let unit = signal.unit.trim();
    let definition = Definition {
        size: signal.size as u32,
        coding,
        scaling,
        range,
        has_unit: !matches!(unit, "" | "-"),
        is_j1939: is_j1939(dbc, message.id),
        names: dbc.value_names.get(&key).map_or(&[], Vec::as_slice),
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
fn conditions<'a>(
    dbc: &Dbc<'a>,
    message: &'a MessageEntry<'a>,
    mut signal: &'a SignalEntry<'a>,
) -> Result<Vec<Condition>, String> {
    let listing = |signal: &SignalEntry<'a>| dbc.multiplexing.get(&(message.id, signal.name));
    let mut conditions = Vec::new();
    loop {
        let listed = listing(signal);
        let values = match (listed, signal.present_at) {
            (Some(listed), _) => listed.iter().flat_map(|it| it.values.clone()).collect(),
            (None, Some(value)) => vec![value..=value],
            (None, None) => return Ok(conditions),
        };
        let mut switches = message.signals.iter().filter(|&other| match listed {
            Some(listed) => listed.iter().all(|it| it.multiplexor == other.name),
            None => other.is_top_multiplexor && listing(other).is_none(),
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
        let switch_bits = bits(message, switch)
            .ok_or_else(|| format!("depends on {}, which does not fit its message", switch.name))?;
        conditions.push(Condition {
            switch: switch_bits,
            values,
        });
        signal = switch;
    }
}

/// Returns where `signal` is, unless it does not fit in its message.
fn bits(message: &MessageEntry<'_>, signal: &SignalEntry<'_>) -> Option<Bits> {
    Bits::new(
        signal.start_bit,
        signal.size,
        signal.order,
        message.bytes as usize,
    )
}

/// Converts a DBC's names for raw values into names for scaled values. Only integers are kept.
fn states(raw: &[&ValueName<'_>], scaling: Scaling) -> Vec<(i64, String)> {
    let shown = raw
        .iter()
        .map(|state| (scaling.apply(state.raw as f64), state.name.trim()));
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

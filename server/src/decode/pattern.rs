//! Reads records with the user's regular expression, for instruments that no built-in format fits.

use regex::{CaptureLocations, Regex};

use super::batch::Batch;
use super::headings::names_time;
use super::{Pattern, Reading, Stamp, number, units};

/// A compiled pattern, with a reusable buffer for its captures.
#[derive(Debug)]
pub struct Matcher {
    regex: Regex,
    captures: CaptureLocations,
    channels: Vec<Channel>,
    /// The group `fault`, which makes every channel a fault when it takes part in a match.
    fault_group: Option<usize>,
    /// The names and indices of the groups that are timestamps.
    clocks: Vec<(String, usize)>,
}

#[derive(Debug)]
struct Channel {
    name: String,
    group: usize,
    /// The group `NAME_unit`, or else `unit`.
    unit_group: Option<usize>,
}

impl Matcher {
    /// Sorts the pattern's named groups into channels, units, timestamps and `fault`.
    pub fn new(Pattern(regex): &Pattern) -> Self {
        let group_of = |wanted: &str| regex.capture_names().position(|name| name == Some(wanted));
        let is_unit =
            |name: &str| name == "unit" || name.strip_suffix("_unit").and_then(group_of).is_some();
        let channels = regex
            .capture_names()
            .enumerate()
            .filter_map(|(group, name)| {
                let name =
                    name.filter(|name| !is_unit(name) && !names_time(name) && *name != "fault")?;
                let unit_group = group_of(&format!("{name}_unit")).or_else(|| group_of("unit"));
                Some(Channel {
                    name: name.to_owned(),
                    group,
                    unit_group,
                })
            });
        let clocks = regex.capture_names().zip(0..).filter_map(|(name, group)| {
            Some((name.filter(|name| names_time(name))?.to_owned(), group))
        });
        Self {
            clocks: clocks.collect(),
            regex: regex.clone(),
            captures: regex.capture_locations(),
            channels: channels.collect(),
            fault_group: group_of("fault"),
        }
    }

    /// Whether this matcher was made from `pattern`.
    pub fn is_for(&self, Pattern(regex): &Pattern) -> bool {
        self.regex.as_str() == regex.as_str()
    }

    /// Stages the groups, if `record` matches.
    pub fn read(&mut self, record: &str, batch: &mut Batch) -> Option<()> {
        self.regex.captures_read(&mut self.captures, record)?;
        let text = |group| {
            self.captures
                .get(group)
                .map(|(start, end)| record[start..end].trim_ascii())
        };
        let is_fault = self
            .fault_group
            .and_then(text)
            .is_some_and(|text| !text.is_empty());
        for (name, group) in &self.clocks {
            batch.stamp(name, text(*group).and_then(Stamp::in_text));
        }
        for channel in &self.channels {
            if is_fault {
                batch.add(&channel.name, Reading::Fault, "");
            } else if let Some((reading, own_unit)) = text(channel.group).and_then(value) {
                batch.add(
                    &channel.name,
                    reading,
                    channel.unit_group.and_then(text).unwrap_or(own_unit),
                );
            } else if let Some(word) = text(channel.group) {
                batch.add_word(&channel.name, word);
            }
        }
        Some(())
    }
}

/// Returns the number in a group, and any unit after it. Weighing scales put spaces between the
/// sign and the digits.
fn value(text: &str) -> Option<(Reading, &str)> {
    if let Some(reading) = number::in_other_base(text) {
        return Some((reading, ""));
    }
    let digits = number::unsigned(text).trim_ascii_start();
    let (reading, rest) =
        number::leading_with_comma(digits).filter(|_| !digits.starts_with(['+', '-']))?;
    let unit = rest.trim_ascii_start();
    let is_whole = match rest.len() - unit.len() {
        _ if unit.is_empty() => true,
        0 => units::is_touching_unit(&digits[..digits.len() - rest.len()], unit),
        _ => units::is_unit(unit),
    };
    let signed = if text.starts_with('-') {
        reading.negated()
    } else {
        reading
    };
    is_whole.then_some((signed, unit))
}

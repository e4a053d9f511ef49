//! Parses the lines of PEAK's TRC format, versions 1.0 to 3.0.
//!
//! From version 2.0 on, a header lists the columns by letter. The columns of the earlier versions
//! are fixed, and are described here with the same letters.

use jiff::SignedDuration;
use jiff::civil::{DateTime, date};
use jiff::tz::TimeZone;

use super::entry::{Entry, micros, seconds, since_1970};
use crate::decode::can::database::MAX_DATA_BYTES;
use crate::decode::can::line::{FD_LENGTHS, Frame, Line};

const VERSION_KEY: &str = ";$FILEVERSION=";
/// Number, offset, bus, type, id, direction, reserved, length code (`L`) or length (`l`), and data.
/// A file without a version is of the first.
const COLUMNS: [(&str, &str); 6] = [
    ("1.0", "NOILD"),
    ("1.1", "NOTILD"),
    ("1.2", "NOBTILD"),
    ("1.3", "NOBTIRLD"),
    ("2.0", "NOTIdlD"),
    ("2.1", "NOTBIdRLD"),
];
/// `$STARTTIME` counts days from here.
const DAY_ZERO: DateTime = date(1899, 12, 30).at(0, 0, 0, 0);
/// The id of a report on the state of the bus, in version 1.
const STATUS_ID: &str = "FFFFFFFF";

pub struct Trc {
    zone: TimeZone,
    columns: String,
    start_date: Option<DateTime>,
    /// The start in microseconds since 1970, or zero without a date.
    start: i64,
}

/// Whether `line` states the version, or is a frame of the version that states none.
pub fn is_header_or_frame(line: &str) -> bool {
    let number = line.trim_start().split_once(')').map(|(number, _)| number);
    line.starts_with(VERSION_KEY)
        || number.is_some_and(|number| number.parse::<u64>().is_ok())
            && Trc::new(TimeZone::UTC)
                .read(line, &mut Frame::default())
                .is_some()
}

impl Trc {
    pub fn new(zone: TimeZone) -> Self {
        Self {
            zone,
            columns: COLUMNS[0].1.to_owned(),
            start_date: None,
            start: 0,
        }
    }

    pub fn read<'a>(&mut self, line: &'a str, frame: &mut Frame) -> Option<Entry<'a>> {
        let line = line.trim_ascii();
        if line.is_empty() || line.starts_with(';') {
            self.read_header(line.trim_end_matches(';'));
            return Some(Entry::OTHER);
        }
        let mut words = line.split([' ', '\t', ')']).filter(|word| !word.is_empty());
        let (mut entry, mut id, mut is_fd, mut lengths) = (Entry::OTHER, None, false, None);
        for column in self.columns.bytes().take_while(|&column| column != b'D') {
            match (column, words.next()?) {
                (b'O', offset) => entry.time = Some(seconds(self.start, micros(offset, 1e3)?)),
                (b'B', bus) => entry.bus = bus,
                (b'T', "Rx" | "Tx" | "DT") => {}
                (b'T', "FD" | "FB" | "FE" | "BI") => is_fd = true,
                (b'T', "Error" | "ER") => entry.kind = Line::BusError,
                (b'T', "Warng" | "RR" | "ST" | "EC" | "EV") | (b'I', STATUS_ID) => {
                    return Some(entry);
                }
                (b'T', _) => return None,
                (b'I', word) => id = Some(word),
                (b'l', length) => lengths = Some([length.parse::<usize>().ok()?; 2]),
                (b'L', code) => {
                    // J1939 and some writers of CAN FD put the length itself here.
                    let code = code.parse::<usize>().ok()?;
                    let coded = if is_fd {
                        FD_LENGTHS.get(code).copied()
                    } else {
                        Some(code.min(8))
                    };
                    lengths = Some([code, coded.unwrap_or(code)]);
                }
                _ => {}
            }
            // After its bus, an error has columns of its own.
            if entry.kind == Line::BusError && (column == b'B' || !self.columns.contains("TB")) {
                return Some(entry);
            }
        }
        let length = words.clone().count();
        entry.kind = match words.clone().next() {
            Some("RTR") => Line::Empty,
            Some("ERROR") => Line::BusError,
            _ if lengths?.contains(&length) => {
                let id = id?;
                frame.set_id(u32::from_str_radix(id, 16).ok()?, id.len() > 4)?;
                frame.set_data(length.min(MAX_DATA_BYTES), &mut words, 16)?;
                Line::Data
            }
            _ => return None,
        };
        Some(entry)
    }

    fn read_header(&mut self, line: &str) {
        if let Some(version) = line.strip_prefix(VERSION_KEY) {
            let known = COLUMNS.iter().find(|(known, _)| *known == version.trim());
            self.columns = known.map_or("", |&(_, columns)| columns).to_owned();
        } else if let Some(columns) = line.strip_prefix(";$COLUMNS=") {
            self.columns = columns.replace([',', ' '], "");
        } else if let Some(days) = line.strip_prefix(";$STARTTIME=") {
            let since = micros(&days.trim().replace(',', "."), 86_400e6);
            let since = since
                .filter(|&since| since > 0)
                .map(SignedDuration::from_micros);
            self.start_date = since.and_then(|since| DAY_ZERO.checked_add(since).ok());
        } else if line.contains("Generated by python-can") {
            // PEAK's own programs write local time.
            self.zone = TimeZone::UTC;
        }
        let start = self
            .start_date
            .and_then(|date| since_1970(date, &self.zone));
        self.start = start.unwrap_or(0);
    }
}

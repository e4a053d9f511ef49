//! Reads the files of CAN loggers, line by line: `candump`, Vector ASC and PEAK TRC.

mod asc;
mod candump;
mod entry;
mod trc;

use foldhash::HashMap;
use jiff::tz::TimeZone;

use super::line::Line;
use super::signals::Signals;
use crate::base::clock::Moment;
use crate::decode::Sink;
use asc::Asc;
use candump::Candump;
pub use candump::CandumpTimes;
pub use entry::LogTime;
use trc::Trc;

/// How many lines that are neither empty nor comments may show a log's format.
const TELLING_LINES: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LogFormat {
    Candump,
    Asc,
    Trc,
}

enum Parser {
    Candump(Candump),
    Asc(Asc),
    Trc(Trc),
}

/// Reads the lines of one log.
pub struct LogReader {
    pub signals: Signals,
    parser: Parser,
    /// The buses to read, or empty for all.
    buses: Vec<String>,
    /// The bus on which each message was first seen, by its index.
    first_buses: HashMap<usize, String>,
    /// The last bus that was passed over.
    other_bus: String,
}

impl LogFormat {
    /// Returns the format of the log that starts with `beginning`, if it is a CAN log.
    pub fn detect(beginning: &str) -> Option<Self> {
        let is_comment =
            |line: &str| line.starts_with("//") || line.starts_with(';') && !line.starts_with(";$");
        let lines = beginning
            .lines()
            .filter(|line| !line.trim().is_empty() && !is_comment(line));
        lines.take(TELLING_LINES).find_map(|line| match line {
            _ if asc::is_header(line) => Some(Self::Asc),
            _ if trc::is_header_or_frame(line) => Some(Self::Trc),
            _ => candump::is_frame(line).then_some(Self::Candump),
        })
    }
}

impl LogReader {
    /// Creates a reader for the log that starts with `beginning`. Dates without an offset are in
    /// `zone`.
    pub fn new(
        signals: Signals,
        beginning: &str,
        buses: &[String],
        times: Option<CandumpTimes>,
        zone: TimeZone,
    ) -> Result<Self, &'static str> {
        let parser = match LogFormat::detect(beginning) {
            Some(LogFormat::Asc) => Parser::Asc(Asc::new(zone)),
            Some(LogFormat::Trc) => Parser::Trc(Trc::new(zone)),
            Some(LogFormat::Candump) | None => {
                let times = times.or_else(|| candump::detect_times(beginning)).ok_or(
                    "some times are earlier than the one above, so they may count from the frame before: add --candump-times delta or absolute",
                )?;
                let elapsed = (times == CandumpTimes::Delta).then_some(0);
                Parser::Candump(Candump { elapsed })
            }
        };
        Ok(Self {
            signals,
            parser,
            buses: buses.to_vec(),
            first_buses: HashMap::default(),
            other_bus: String::new(),
        })
    }

    /// Whether its times are [`LogTime::Seconds`].
    pub fn counts_seconds(&self) -> bool {
        !matches!(self.parser, Parser::Candump(Candump { elapsed: None }))
    }

    /// Reads one line, and returns its time. It is an error if a message turns up on a second bus,
    /// where its id may mean something else.
    pub fn line<'a>(
        &mut self,
        line: &'a str,
        sink: &mut impl Sink,
    ) -> Result<Option<LogTime<'a>>, String> {
        let (frame, now) = (&mut self.signals.frame, Moment::START);
        let (entry, unknown) = match &mut self.parser {
            Parser::Candump(candump) => (
                candump.read(line, frame),
                "no CAN frame as candump writes one",
            ),
            Parser::Asc(asc) => (
                asc.read(line, frame),
                "no CAN or CAN FD frame in Vector's ASC format, or one whose base is unclear: log with `base hex`",
            ),
            Parser::Trc(trc) => (
                trc.read(line, frame),
                "no CAN or CAN FD frame in PEAK's TRC format",
            ),
        };
        let Some(entry) = entry else {
            self.signals
                .writer
                .reject_text(line.as_bytes(), unknown, now);
            return Ok(None);
        };
        if self.buses.is_empty() {
            if entry.kind == Line::Data {
                self.check_bus(entry.bus)?;
            }
        } else if !entry.bus.is_empty() && !self.buses.iter().any(|bus| bus == entry.bus) {
            entry.bus.clone_into(&mut self.other_bus);
            return Ok(entry.time);
        }
        self.signals
            .accept(entry.kind, line.as_bytes(), None, now, sink);
        Ok(entry.time)
    }

    fn check_bus(&mut self, bus: &str) -> Result<(), String> {
        let Some(message) = self.signals.message() else {
            return Ok(());
        };
        let first = self
            .first_buses
            .entry(message.index)
            .or_insert_with(|| bus.to_owned());
        if first == bus {
            return Ok(());
        }
        Err(format!(
            "{} is on the buses {first:.20} and {bus:.20}: choose with --bus {first:.20}, or name both",
            message.name
        ))
    }

    /// Returns notes on what was left out or assumed, and on why nothing was read.
    pub fn remarks(&self) -> Vec<String> {
        let mut remarks = self.signals.database.warnings();
        if matches!(self.parser, Parser::Candump(Candump { elapsed: Some(_) })) {
            remarks.push(
                "each time was counted from the frame before, as candump -t d writes it".to_owned(),
            );
        }
        if self.signals.writer.log().records() == 0 {
            remarks.extend(self.signals.trouble());
            if !self.other_bus.is_empty() {
                remarks.push(format!(
                    "--bus passed over frames, the last of them on {:.20}",
                    self.other_bus
                ));
            }
        }
        remarks
    }
}

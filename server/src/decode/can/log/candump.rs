//! Parses the lines of a `candump` log.
//!
//! With `-t z` a time counts from the first frame, and with `-t d` from the frame before. Both are
//! written alike, so only their course tells them apart.

use foldhash::HashMap;

use super::entry::{Entry, LogTime, micros, seconds};
use crate::decode::can::line::{Frame, split_time};

/// What the times of a `candump` log count from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum CandumpTimes {
    /// From one moment, as with -t a or -t z
    Absolute,
    /// From the frame before, as with -t d
    Delta,
}

pub struct Candump {
    /// The sum of the times so far, if they are deltas.
    pub elapsed: Option<i64>,
}

impl Candump {
    pub fn read<'a>(&mut self, line: &'a str, frame: &mut Frame) -> Option<Entry<'a>> {
        let (time, bus, rest) = split(line);
        let time = match (&mut self.elapsed, time) {
            (Some(elapsed), Some(delta)) => {
                *elapsed = elapsed.saturating_add(micros(delta, 1e6)?);
                Some(seconds(0, *elapsed))
            }
            (_, time) => time.map(LogTime::Text),
        };
        let kind = frame.read(rest)?;
        Some(Entry { kind, time, bus })
    }
}

/// Returns a line's time, its interface, and all that follows the time.
fn split(line: &str) -> (Option<&str>, &str, &[u8]) {
    let (time, rest) = split_time(line.as_bytes());
    let first = rest.split(u8::is_ascii_whitespace).next();
    let bus = first.filter(|word| word.len() < rest.len() && !word.contains(&b'#'));
    let text = |bytes| str::from_utf8(bytes).ok();
    (time.and_then(text), bus.and_then(text).unwrap_or(""), rest)
}

/// Whether `line` is a frame with a time.
pub fn is_frame(line: &str) -> bool {
    let (time, bus, rest) = split(line);
    time.is_some()
        && (!bus.is_empty() || rest.contains(&b'#'))
        && Frame::default().read(rest).is_some()
}

/// Tells the kind of times from the beginning of a log, or returns `None` if it could be either.
///
/// On one interface absolute times almost never step back, and deltas do about half the time.
pub fn detect_times(beginning: &str) -> Option<CandumpTimes> {
    let mut last_times: HashMap<&str, i64> = HashMap::default();
    let (mut steps, mut back, mut level, mut ahead) = (0_usize, 0, 0, 0);
    for (time, bus, _) in beginning.lines().map(split) {
        let Some(time) = time else { continue };
        // Both kinds have three digits before the point, for their first 1,000 seconds.
        let is_padded = time.find('.') == Some(3);
        let Some(time) = micros(time, 1e6).filter(|_| is_padded || steps > 0) else {
            return Some(CandumpTimes::Absolute);
        };
        // Either kind starts at zero, so steps from there say little.
        if let Some(last) = last_times
            .insert(bus, time)
            .filter(|&last| last > 0 || time > 0)
        {
            steps += 1;
            back += usize::from(time < last);
            level += usize::from(time == last);
            ahead += usize::from(time > last && last > 0);
        }
    }
    let is_periodic = level >= 2 && ahead == 0;
    if is_periodic || back > 0 && 4 * (back + level) >= steps && 5 * back >= ahead {
        Some(CandumpTimes::Delta)
    } else {
        (20 * back <= steps).then_some(CandumpTimes::Absolute)
    }
}

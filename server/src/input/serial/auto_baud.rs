//! `baud = "auto"`: listens at one rate after another until it hears lines of text. It sends nothing.
//!
//! The port stays open throughout, since each opening restarts an Arduino.

use std::io::{self, Write};
use std::time::{Duration, Instant};

use serial2::SerialPort;

use super::port;
use super::settings::Serial;
use crate::input::intake::{Connection, LinkState};
use crate::input::source::Transport;
use crate::input::stream::{
    self, ByteStream, READ_WAIT, StreamControl, StreamTransport, read_or_silence,
};

/// The rates to try, the most common first.
const RATES: [u32; 16] = [
    115_200, 9600, 57_600, 38_400, 19_200, 230_400, 460_800, 921_600, 250_000, 500_000, 1_000_000,
    2_000_000, 74_880, 4800, 2400, 1200,
];
/// How long each rate is tried in the first round. It doubles with each further round. Silence
/// proves nothing, because at a wrong rate the driver may drop every character for lack of a stop
/// bit.
const FIRST_WAIT: Duration = Duration::from_millis(1200);
const LONGEST_WAIT: Duration = Duration::from_secs(20);
/// Opening its port restarts a board, which for this long is silent, or prints at its boot loader's rate.
const RESTART: Duration = Duration::from_secs(2);
/// This many bytes without a line of text show a wrong rate, if they look like noise.
const ENOUGH_TO_REFUSE: usize = 24;
/// This many bytes of noise end a rate that has worked. It is higher, so that a boot loader's
/// output does not.
const ENOUGH_TO_LEAVE: usize = 512;
/// This many bytes of clean text are accepted even without a line end.
const ENOUGH_TO_ACCEPT: usize = 256;

/// Finds the rate and reads the port, and searches again whenever text stops. Returns when the
/// source is released or stopped, or with the cause of a loss. `rate` is tried first, and is
/// updated.
pub(super) fn detect_and_read(
    serial: &Serial,
    rate: &mut u32,
    control: &StreamControl,
    connection: &Connection<'_>,
) -> Result<(), String> {
    let mut port = port::open(&Serial {
        baud: *rate,
        ..serial.clone()
    })?;
    let explain = |error| serial.explain_loss(&error);
    loop {
        connection.intake.set_address(serial.address());
        let found = search(&mut port, rate, control, connection).map_err(explain);
        connection.intake.set_trouble(None);
        let Some(probe) = found? else {
            return Ok(());
        };
        let fixed = Serial {
            baud: *rate,
            finds_baud: false,
            ..serial.clone()
        };
        connection
            .intake
            .set_address(format!("{}, found", fixed.address()));
        let stream = DetectedPort {
            port: port.try_clone().map_err(explain)?,
            probe,
            garbled: Vec::new(),
        };
        match stream::run_session(stream, &fixed, control, connection) {
            Err(cause) if cause.contains(NO_TEXT) => {}
            ended => return ended,
        }
    }
}

const NO_TEXT: &str = "it has stopped printing text";

/// Tries the rates in turn until one gives text. Returns `None` if the source is released or
/// stopped first.
fn search(
    port: &mut SerialPort,
    rate: &mut u32,
    control: &StreamControl,
    connection: &Connection<'_>,
) -> io::Result<Option<Probe>> {
    let _opened = control.open(Box::new(RefusingWriter));
    connection.intake.set_link(LinkState::Open);
    let first = *rate;
    let round = [first]
        .into_iter()
        .chain(RATES.into_iter().filter(|&rate| rate != first));
    for (turn, tried) in round.cycle().enumerate() {
        if !control.should_stay_open() {
            break;
        }
        // What came with the opening, such as a header, is at the first rate already.
        if turn > 0 && port::change_rate(port, tried).is_err() {
            control.sleep_while_open(READ_WAIT);
            port.get_configuration()?;
            continue;
        }
        let doubled = FIRST_WAIT * (1 << (turn / RATES.len()).min(8));
        let wait = doubled.min(LONGEST_WAIT);
        let restart = RESTART * u32::from(turn == 0);
        let trouble = format!("looking for the baud rate: no lines of text yet, trying {tried}");
        connection.intake.set_trouble(Some(trouble));
        if let Some(probe) = listen(port, restart, wait, control)? {
            *rate = tried;
            return Ok(Some(probe));
        }
    }
    Ok(None)
}

/// Listens at the present rate, and returns the bytes if they are text. Noise during `restart` is
/// ignored.
fn listen(
    port: &mut SerialPort,
    restart: Duration,
    wait: Duration,
    control: &StreamControl,
) -> io::Result<Option<Probe>> {
    let (began, mut probe, mut buffer) = (Instant::now(), Probe::default(), [0; 1024]);
    // Bytes that may be text extend the wait, so that another line can arrive.
    let allowed = |probe: &Probe| if probe.is_promising() { 4 * wait } else { wait };
    while control.should_stay_open() && began.elapsed() < restart + allowed(&probe) {
        let length = read_or_silence(port, &mut buffer, Duration::from_millis(100))?;
        probe.follows_silence |= length == 0 && probe.unread.is_empty();
        probe.unread.extend(&buffer[..length]);
        match probe.is_text() {
            Some(true) => return Ok(Some(probe)),
            Some(false) if began.elapsed() < restart => probe = Probe::default(),
            Some(false) => break,
            None => {}
        }
    }
    Ok(None)
}

/// The bytes received while trying one rate.
#[derive(Default)]
struct Probe {
    /// The bytes that the decoder has yet to get.
    unread: Vec<u8>,
    /// Whether `unread` begins at the start of a line.
    follows_silence: bool,
}

impl Probe {
    fn is_promising(&self) -> bool {
        !self.unread.is_empty() && !is_noise(&self.unread)
    }

    /// Decides whether the bytes are text, and if so drops the noise before it. Returns `None`
    /// while it is too early to say.
    fn is_text(&mut self) -> Option<bool> {
        let bytes = &self.unread;
        let mut lines: Vec<_> = bytes.split(|byte| b"\r\n".contains(byte)).collect();
        lines.pop();
        lines.retain(|line| !line.is_empty());
        let clean = lines.iter().rev().take_while(|line| !is_noise(line));
        let (count, length) =
            clean.fold((0, 0), |(count, sum), line| (count + 1, sum + line.len()));
        let first_clean = lines[lines.len() - count..]
            .first()
            .filter(|_| count < lines.len());
        let noise = first_clean.map_or(0, |line| line.as_ptr().addr() - bytes.as_ptr().addr());
        if count >= 2 && count + length >= 8 || bytes.len() >= ENOUGH_TO_ACCEPT && !is_noise(bytes)
        {
            // What a boot loader printed before the text would make channels of its own.
            self.follows_silence |= noise > 0;
            self.unread.drain(..noise);
            return Some(true);
        }
        (bytes.len() >= ENOUGH_TO_REFUSE && is_noise(bytes) && count == 0
            || bytes.len() >= ENOUGH_TO_LEAVE)
            .then_some(false)
    }
}

/// A port whose rate has been found. It first replays the bytes that the search consumed, and fails
/// with [`NO_TEXT`] when text stops, which starts a new search.
struct DetectedPort {
    port: SerialPort,
    probe: Probe,
    /// The bytes that have arrived since the last stretch of clean text.
    garbled: Vec<u8>,
}

impl ByteStream for DetectedPort {
    fn read(&mut self, buffer: &mut [u8], wait: Duration) -> io::Result<usize> {
        if std::mem::take(&mut self.probe.follows_silence) {
            return Err(io::ErrorKind::TimedOut.into());
        }
        if !self.probe.unread.is_empty() {
            let length = self.probe.unread.len().min(buffer.len());
            buffer[..length].copy_from_slice(self.probe.unread.drain(..length).as_slice());
            return Ok(length);
        }
        let length = ByteStream::read(&mut self.port, buffer, wait)?;
        self.garbled.extend(&buffer[..length]);
        if self.garbled.len() >= ENOUGH_TO_LEAVE && is_noise(&self.garbled) {
            return Err(io::Error::other(NO_TEXT));
        }
        if self.garbled.len() >= ENOUGH_TO_REFUSE && !is_noise(&self.garbled) {
            self.garbled.clear();
        }
        Ok(length)
    }

    fn writer(&mut self, wait: Duration) -> io::Result<Box<dyn Write + Send>> {
        self.port.writer(wait)
    }
}

/// Returns whether more than one byte in eight is a control character or invalid UTF-8. A few are
/// normal, such as the `°` of Latin-1.
fn is_noise(bytes: &[u8]) -> bool {
    let is_foreign = |letter: &char| letter.is_control() && !"\t\r\n\x02\x03\x1b".contains(*letter);
    let chunks = bytes.utf8_chunks();
    let foreign = chunks
        .map(|chunk| chunk.invalid().len() + chunk.valid().chars().filter(is_foreign).count());
    foreign.sum::<usize>() * 8 > bytes.len()
}

/// Refuses commands during the search, because at a wrong rate they would reach the device as other
/// bytes.
struct RefusingWriter;

impl Write for RefusingWriter {
    fn write(&mut self, _: &[u8]) -> io::Result<usize> {
        Err(io::Error::other("its baud rate has not been found yet"))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// What a UART at `heard_at` makes of `text`, sent at `sent_at` with a pause after each line.
    fn received(text: &str, sent_at: u32, heard_at: u32) -> Vec<u8> {
        let frame = |byte: u8| {
            let pause = if byte == b'\n' { 200 } else { 0 };
            let data = (0..8).map(move |bit| byte >> bit & 1 == 1);
            [false].into_iter().chain(data).chain(vec![true; 1 + pause])
        };
        let line: Vec<bool> = text.bytes().flat_map(frame).collect();
        let level = |at: f64| line.get(at as usize).copied().unwrap_or(true);
        let (bit, mut bytes, mut free_at) = (f64::from(sent_at) / f64::from(heard_at), vec![], 0.0);
        for start in (0..line.len()).filter(|&at| !line[at] && (at == 0 || line[at - 1])) {
            let sample = |index: u8| level(start as f64 + (f64::from(index) + 0.5) * bit);
            if start as f64 >= free_at && !sample(0) {
                free_at = start as f64 + 9.5 * bit;
                let byte = (0..8).map(|index| u8::from(sample(index + 1)) << index);
                bytes.extend(sample(9).then(|| byte.sum::<u8>()));
            }
        }
        bytes
    }

    fn is_accepted(bytes: &[u8]) -> bool {
        let mut probe = Probe::default();
        let verdict = bytes.chunks(16).find_map(|chunk| {
            probe.unread.extend(chunk);
            probe.is_text()
        });
        verdict == Some(true)
    }

    #[test]
    fn the_decoder_gets_the_text_from_its_header_on_and_not_the_noise_before_it() {
        let text = b"volts,amps\r\n1,2\r\n";
        let mut probe = Probe {
            unread: [b"\xF8x:1\x80\x00\r\n", &text[..]].concat(),
            ..Probe::default()
        };
        assert_eq!(probe.is_text(), Some(true));
        assert!(probe.follows_silence && probe.unread == text);
    }

    #[test]
    fn text_is_accepted_at_its_own_rate_and_at_no_other() {
        let mut random = fastrand::Rng::with_seed(16);
        for shape in [
            "#\r\n",
            "#,#,#\n",
            "Temp: # °C\r\n",
            "{\"rpm\":#}\n",
            "ST,GS,+ #kg\r",
        ] {
            let mut line = |_| shape.replace('#', &random.u16(..1024).to_string());
            let text: String = (0..60).map(&mut line).collect();
            for (sent_at, heard_at) in RATES.iter().flat_map(|&a| RATES.map(|b| (a, b))) {
                let bytes = received(&text, sent_at, heard_at);
                assert_eq!(
                    is_accepted(&bytes),
                    sent_at == heard_at,
                    "{shape:?} at {sent_at}, heard at {heard_at}"
                );
            }
        }
    }
}

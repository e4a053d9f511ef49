//! Reads one stream from its opening to its closing.

use std::io;
use std::time::Duration;

use super::control::{Control, Wish};
use super::poll::{Heard, Poller};
use super::{Dial, Wire};
use crate::input::decoders::Piece;
use crate::input::intake::{Connection, Intake, Link};

/// The longest that a silent port keeps its thread from noticing a release.
pub const READ_WAIT: Duration = Duration::from_millis(250);
/// How long a write waits for a device that takes no more.
const WRITE_WAIT: Duration = Duration::from_secs(1);

pub(super) struct Session<'a, W> {
    wire: W,
    connection: &'a Connection<'a>,
    control: &'a Control,
    intake: &'a Intake,
    buffer: [u8; 4096],
}

/// Zero is silence. An unplugged port reads as empty for ever, which is an error here.
pub fn read_or_silence(
    wire: &mut (impl Wire + ?Sized),
    buffer: &mut [u8],
    wait: Duration,
) -> io::Result<usize> {
    use io::ErrorKind::{Interrupted, TimedOut, UnexpectedEof, WouldBlock};

    match wire.read(buffer, wait) {
        Ok(0) => Err(UnexpectedEof.into()),
        Err(error) if matches!(error.kind(), TimedOut | Interrupted | WouldBlock) => Ok(0),
        outcome => outcome,
    }
}

impl<'a, W: Wire> Session<'a, W> {
    /// Reads `wire` until it is no longer wanted, or fails. It is closed either way.
    pub fn run(
        mut wire: W,
        dial: &impl Dial,
        control: &'a Control,
        connection: &'a Connection<'a>,
    ) -> io::Result<()> {
        control.set_writer(Some(wire.writer(WRITE_WAIT)?));
        let intake = connection.intake;
        let mut session = Self {
            wire,
            connection,
            control,
            intake,
            buffer: [0; 4096],
        };
        let outcome = session.converse(dial);
        if outcome.is_ok() {
            // The port closes whether or not the device listens.
            control.write(&intake.handshake.farewell).ok();
        }
        control.set_writer(None);
        intake.set_trouble(None);
        outcome
    }

    fn converse(&mut self, dial: &impl Dial) -> io::Result<()> {
        let mut length = match dial.silence() {
            Duration::ZERO => 0,
            silence => self.read(silence)?,
        };
        let mid_flow = length > 0;
        let is_binary = self.connection.is_binary();
        let poll = dial.poll().cloned();
        let mut last_heard = self.intake.now();
        let mut poller = poll.map(|poll| Poller::new(poll, mid_flow && !is_binary, last_heard));
        self.connection
            .opened(mid_flow && (poller.is_none() || is_binary));
        self.control
            .write(&self.intake.handshake.greeting)
            .map_err(io::Error::other)?;
        self.intake.set_link(Link::Open);
        self.control.grant(Wish::Hold);
        loop {
            let (bytes, now) = (&self.buffer[..length], self.intake.now());
            let mut wait = READ_WAIT;
            match &mut poller {
                Some(poller) if is_binary => self.hear_frames(poller, bytes),
                Some(poller) => self.hear_answers(poller, bytes),
                None => self.hear(bytes),
            }
            if let Some(poller) = &mut poller {
                self.ask(poller);
                wait = wait.min(poller.deadline() - now);
            }
            if length > 0 {
                last_heard = now;
            } else if dial
                .patience()
                .is_some_and(|patience| now - last_heard > patience)
            {
                return Err(io::Error::other("it has stopped answering"));
            }
            if !self.control.is_held() {
                return Ok(());
            }
            length = self.read(wait)?;
        }
    }

    fn read(&mut self, wait: Duration) -> io::Result<usize> {
        read_or_silence(&mut self.wire, &mut self.buffer, wait)
    }

    fn hear(&self, bytes: &[u8]) {
        match bytes {
            [] if self.connection.is_binary() => self.connection.interrupt(Piece::Pause),
            [] => {}
            bytes => self.connection.read(Piece::Bytes(bytes)),
        }
    }

    fn hear_frames(&self, poller: &mut Poller, bytes: &[u8]) {
        let records = self.connection.records();
        self.hear(bytes);
        if self.connection.records() > records {
            poller.hear_frame(self.intake.now());
        }
    }

    fn hear_answers(&self, poller: &mut Poller, bytes: &[u8]) {
        let now = self.intake.now();
        for _ in 0..self.control.take_commands_sent() {
            poller.expect_answer(now);
        }
        for heard in poller.hear(bytes, now) {
            match &heard {
                Heard::Answer(index, answer) => {
                    self.connection
                        .read(Piece::Answer(answer, poller.query(*index)));
                }
                Heard::Stray(text) => self.intake.read(|decoder, _, now| {
                    decoder.refuse(text, "a late or unasked answer", now);
                }),
            }
        }
    }

    fn ask(&self, poller: &mut Poller) {
        let failure = poller
            .due(self.intake.now())
            .and_then(|send| self.control.write(send).err());
        self.intake
            .set_trouble(failure.or_else(|| poller.trouble(self.intake.has_baud_rate())));
    }
}

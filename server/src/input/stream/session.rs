//! Reads one stream from its opening to its closing.

use std::io;
use std::time::Duration;

use super::control::{Control, Wish};
use super::poll::{Heard, Poller};
use super::{Dial, Wire};
use crate::input::decoders::Piece;
use crate::input::intake::{Connection, Intake, Link};

/// The longest that a silent port keeps its thread from noticing a release.
const READ_WAIT: Duration = Duration::from_millis(250);
/// How long a write waits for a device that takes no more.
const WRITE_WAIT: Duration = Duration::from_secs(1);

pub(super) struct Session<'a, W> {
    wire: W,
    connection: &'a Connection<'a>,
    control: &'a Control,
    intake: &'a Intake,
    buffer: [u8; 4096],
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
        control.set_writer(None);
        intake.set_trouble(None);
        outcome
    }

    fn converse(&mut self, dial: &impl Dial) -> io::Result<()> {
        let mut length = self.read(dial.silence())?;
        let mid_flow = length > 0;
        let poll = dial.poll().cloned();
        let mut poller = poll.map(|poll| Poller::new(poll, mid_flow, self.intake.now()));
        self.connection.opened(mid_flow && poller.is_none());
        self.intake.set_link(Link::Open);
        self.control.grant(Wish::Hold);
        loop {
            let bytes = &self.buffer[..length];
            let mut wait = READ_WAIT;
            if let Some(poller) = &mut poller {
                self.poll(poller, bytes);
                wait = wait.min(poller.deadline() - self.intake.now());
            } else if length > 0 {
                self.connection.read(Piece::Bytes(bytes));
            }
            if self.control.wanted() != Wish::Hold {
                return Ok(());
            }
            length = self.read(wait)?;
        }
    }

    /// Zero is silence. An unplugged port reads as empty for ever, which is an error here.
    fn read(&mut self, wait: Duration) -> io::Result<usize> {
        use io::ErrorKind::{Interrupted, TimedOut, UnexpectedEof, WouldBlock};

        match self.wire.read(&mut self.buffer, wait) {
            Ok(0) => Err(UnexpectedEof.into()),
            Err(error) if matches!(error.kind(), TimedOut | Interrupted | WouldBlock) => Ok(0),
            outcome => outcome,
        }
    }

    fn poll(&self, poller: &mut Poller, bytes: &[u8]) {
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
        let failure = poller
            .due(now)
            .and_then(|send| self.control.write(send).err());
        self.intake
            .set_trouble(failure.or_else(|| poller.trouble()));
    }
}

//! Reads one serial port from its opening to its closing.

use std::io;
use std::time::Duration;

use serial2::SerialPort;

use super::control::{Control, Wish};
use super::poll::{Heard, Poller};
use crate::config::SerialSource;
use crate::sources::intake::{Intake, Link};

/// The longest that a silent port keeps its thread from noticing a release.
const READ_WAIT: Duration = Duration::from_millis(250);
/// Silence this long shows that no record is under way: a USB adapter holds bytes for up to 16 ms.
const MIN_SILENCE: Duration = Duration::from_millis(40);
/// The same on a slow line, in bits: four characters.
const SILENT_BITS: u32 = 48;
/// How long a write waits for a device that takes no more.
const WRITE_WAIT: Duration = Duration::from_secs(1);

pub(super) struct Session<'a> {
    port: SerialPort,
    control: &'a Control,
    intake: &'a Intake,
    buffer: [u8; 4096],
}

impl<'a> Session<'a> {
    /// Reads `port` until it is no longer wanted, or fails. It is closed either way.
    pub fn run(
        mut port: SerialPort,
        source: &SerialSource,
        control: &'a Control,
        intake: &'a Intake,
    ) -> io::Result<()> {
        port.set_write_timeout(WRITE_WAIT)?;
        control.set_writer(Some(port.try_clone()?));
        let mut session = Self {
            port,
            control,
            intake,
            buffer: [0; 4096],
        };
        let outcome = session.converse(source);
        control.set_writer(None);
        intake.set_trouble(None);
        outcome
    }

    fn converse(&mut self, source: &SerialSource) -> io::Result<()> {
        let silence = Duration::from_secs(SILENT_BITS.into()) / source.baud.max(1);
        let mut length = self.read(silence.max(MIN_SILENCE))?;
        let mid_flow = length > 0;
        let poll = source.poll.clone();
        let mut poller = poll.map(|poll| Poller::new(poll, mid_flow, self.intake.now()));
        self.intake.opened(mid_flow && poller.is_none());
        self.intake.set_link(Link::Open);
        self.control.grant(Wish::Hold);
        loop {
            let bytes = &self.buffer[..length];
            let mut wait = READ_WAIT;
            if let Some(poller) = &mut poller {
                self.poll(poller, bytes);
                wait = wait.min(poller.deadline() - self.intake.now());
            } else if length > 0 {
                self.intake
                    .read(|reader, feed, now| reader.stream(bytes, now, feed));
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

        // The port counts whole milliseconds; rounding down would spin before each deadline.
        self.port
            .set_read_timeout(wait + Duration::from_millis(1))?;
        match self.port.read(&mut self.buffer) {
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
            self.intake.read(|reader, feed, now| match &heard {
                Heard::Answer(index, answer) => {
                    let query = poller.query(*index);
                    reader.answer(
                        answer,
                        query.name.as_deref(),
                        query.pattern.as_ref(),
                        now,
                        feed,
                    );
                }
                Heard::Stray(text) => reader.refuse(text, "a late or unasked answer", now),
            });
        }
        let failure = poller
            .due(now)
            .and_then(|send| self.control.write(send).err());
        self.intake
            .set_trouble(failure.or_else(|| poller.trouble()));
    }
}

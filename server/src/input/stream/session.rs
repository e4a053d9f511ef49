//! Reads one stream from its opening to its closing, and sends its queries if it is polled.

use std::io;
use std::time::Duration;

use super::control::{PortRequest, StreamControl};
use super::poll::{Poller, Query, Received};
use super::traits::{ByteStream, StreamTransport};
use crate::base::clock::Moment;
use crate::input::decoders::{Fit, Piece};
use crate::input::intake::{Connection, Intake, LinkState};

/// The longest that a silent port keeps its thread from noticing a release.
pub const READ_WAIT: Duration = Duration::from_millis(250);
/// How long a write waits for a device that takes no more.
const WRITE_WAIT: Duration = Duration::from_secs(1);
/// How often a greeting is repeated until frames come. An adapter that restarts when its port opens
/// misses the first.
const GREETING_INTERVAL: Duration = Duration::from_secs(2);

pub(super) struct Session<'a, W> {
    stream: W,
    connection: &'a Connection<'a>,
    control: &'a StreamControl,
    intake: &'a Intake,
    buffer: [u8; 4096],
}

/// Reads from `stream`, and returns zero on a time-out. The end of the stream, which is also how an
/// unplugged port reads, becomes an error.
pub fn read_or_silence(
    stream: &mut (impl ByteStream + ?Sized),
    buffer: &mut [u8],
    wait: Duration,
) -> io::Result<usize> {
    use io::ErrorKind::{Interrupted, TimedOut, UnexpectedEof, WouldBlock};

    match stream.read(buffer, wait) {
        Ok(0) => Err(UnexpectedEof.into()),
        Err(error) if matches!(error.kind(), TimedOut | Interrupted | WouldBlock) => Ok(0),
        outcome => outcome,
    }
}

impl<'a, W: ByteStream> Session<'a, W> {
    /// Reads `stream` until the source is released or stopped, or the stream fails. It is closed
    /// either way.
    pub fn run(
        mut stream: W,
        transport: &impl StreamTransport,
        control: &'a StreamControl,
        connection: &'a Connection<'a>,
    ) -> io::Result<()> {
        control.set_writer(Some(stream.writer(WRITE_WAIT)?));
        let intake = connection.intake;
        let mut session = Self {
            stream,
            connection,
            control,
            intake,
            buffer: [0; 4096],
        };
        let outcome = session.run_session(transport);
        if outcome.is_ok() {
            // The port closes whether or not the device listens.
            control.write(&intake.handshake.farewell).ok();
        }
        control.set_writer(None);
        intake.set_trouble(None);
        outcome
    }

    fn run_session(&mut self, transport: &impl StreamTransport) -> io::Result<()> {
        let mut length = match transport.initial_wait() {
            Duration::ZERO => 0,
            silence => self.read(silence)?,
        };
        let mid_stream = length > 0;
        let is_binary = self.connection.is_binary();
        let poll = transport.poll().cloned();
        let mut last_received = self.intake.now();
        let mut poller =
            poll.map(|poll| Poller::new(poll, mid_stream && !is_binary, last_received));
        self.connection
            .opened(mid_stream && (poller.is_none() || is_binary));
        self.control
            .write(&self.intake.handshake.greeting)
            .map_err(io::Error::other)?;
        self.intake.set_link(LinkState::Open);
        self.control.confirm(PortRequest::Open);
        let has_greeting = !self.intake.handshake.greeting.is_empty();
        let mut greeted = has_greeting.then_some(last_received);
        // The time until which everything that came has been read.
        let mut heard_until = last_received;
        let outcome = loop {
            let (bytes, now) = (&self.buffer[..length], self.intake.now());
            let mut wait = READ_WAIT;
            match &mut poller {
                Some(poller) if is_binary => self.receive_frames(poller, bytes, heard_until),
                Some(poller) => self.receive_answers(poller, bytes, heard_until),
                None => self.receive(bytes),
            }
            if let Some(poller) = &mut poller {
                self.send_query(poller);
                self.decode_answers(poller);
                wait = wait.min(poller.deadline() - self.intake.now());
            }
            if greeted.is_some_and(|greeted| now - greeted >= GREETING_INTERVAL) {
                greeted = self.greet_again().then_some(now);
            }
            if length > 0 {
                last_received = now;
            } else if transport
                .silence_limit()
                .is_some_and(|silence_limit| now - last_received > silence_limit)
            {
                break Err(io::Error::other("it has stopped answering"));
            }
            if !self.control.should_stay_open() {
                return Ok(());
            }
            let wait_ends = self.intake.now() + wait;
            (length, heard_until) = match self.read(wait) {
                // If this thread is held up after the read, that is no silence of the instrument.
                Ok(0) => (0, wait_ends.min(self.intake.now())),
                Ok(length) => (length, self.intake.now()),
                Err(error) => break Err(error),
            };
        };
        if let Some(poller) = &mut poller {
            poller.close();
            self.decode_answers(poller);
        }
        outcome
    }

    /// Repeats the greeting unless frames have come, and returns whether it did.
    fn greet_again(&self) -> bool {
        let is_needed = !self.connection.has_can_frames();
        if is_needed {
            // If the port has gone, the next read reports it.
            self.control.write(&self.intake.handshake.greeting).ok();
        }
        is_needed
    }

    fn read(&mut self, wait: Duration) -> io::Result<usize> {
        read_or_silence(&mut self.stream, &mut self.buffer, wait)
    }

    /// Passes bytes to the decoder. No bytes means a pause, which can end a binary frame.
    fn receive(&self, bytes: &[u8]) {
        match bytes {
            [] if self.connection.is_binary() => self.connection.interrupt(Piece::Pause),
            [] => {}
            bytes => self.connection.read(Piece::Bytes(bytes)),
        }
    }

    /// Passes bytes to a binary decoder, and takes any complete record as the answer to the query.
    fn receive_frames(&self, poller: &mut Poller, bytes: &[u8], now: Moment) {
        let records = self.connection.records();
        self.receive(bytes);
        if self.connection.records() > records {
            poller.receive_frame(now);
        }
        poller.receive(&[], now, &mut |_, _| Fit::None);
    }

    /// Has the poller split text into lines and match them to queries.
    fn receive_answers(&self, poller: &mut Poller, bytes: &[u8], now: Moment) {
        for command in self.control.take_commands_sent() {
            poller.command_sent(&command);
        }
        let judge = &mut |line: &[u8], query: &Query| self.connection.fit(line, query);
        poller.receive(bytes, now, judge);
    }

    /// Decodes or rejects the lines that the poller has decided on.
    fn decode_answers(&self, poller: &mut Poller) {
        for received in poller.take_received() {
            match received {
                Received::Answer(answer) => {
                    let piece = Piece::Answer(&answer.text, poller.query(answer.query));
                    self.connection.read(piece);
                }
                Received::Rejected(text, reason) => self
                    .intake
                    .read(|decoder, _, now| decoder.refuse(&text, reason, now)),
            }
        }
    }

    /// Sends the next query, if it is time, and updates the source's warning.
    fn send_query(&self, poller: &mut Poller) {
        let failure = poller
            .next_query(self.intake.now())
            .and_then(|send| self.control.write(send).err());
        self.intake
            .set_trouble(failure.or_else(|| poller.trouble(self.intake.has_baud_rate)));
    }
}

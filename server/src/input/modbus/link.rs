//! The line to Modbus devices: sends one request at a time, and gathers what comes back.
//!
//! Some TCP devices close the connection after each answer, or when it is idle. That is no loss:
//! the link connects again for its next request.

use std::io::{self, Write};
use std::time::Duration;

use super::settings::{Modbus, ModbusLink};
use crate::base::clock::Moment;
use crate::decode::modbus::{MAX_FRAME_BYTES, Request};
use crate::input::intake::Intake;
use crate::input::stream::{ByteStream, read_or_silence};
use crate::input::tcp::MIN_SILENCE_LIMIT;

/// The least silence between two frames on a serial line, which the specification fixes above 19,200 baud.
const MIN_GAP: Duration = Duration::from_micros(1750);
/// The length of the shortest answer. Fewer bytes are line noise.
const MIN_ANSWER_BYTES: usize = 5;
/// The waits before further attempts to connect, for a device that needs a moment to listen again.
const RECONNECT_WAITS: [Duration; 2] = [Duration::from_millis(50), Duration::from_millis(250)];

/// Opens a new connection to the same device.
pub(super) type Reconnect<'a, W> = &'a dyn Fn() -> Result<W, String>;

pub(super) struct Link<'a, W> {
    /// `None` from the device's closing of the connection until the next request.
    open: Option<Open<W>>,
    reconnect: Option<Reconnect<'a, W>>,
    modbus: &'a Modbus,
    intake: &'a Intake,
    pub request: Request,
    /// The latest bytes received since the request was sent.
    pub received: Vec<u8>,
    /// When the last exchange ended.
    idle_since: Option<Moment>,
    /// When the first request since the last received byte was sent, and how many have been sent
    /// since.
    unanswered: Option<(Moment, usize)>,
}

struct Open<W> {
    stream: W,
    writer: Box<dyn Write + Send>,
    has_answered: bool,
}

impl<W: ByteStream> Open<W> {
    fn new(mut stream: W, modbus: &Modbus) -> io::Result<Self> {
        Ok(Self {
            writer: stream.writer(modbus.timeout)?,
            stream,
            has_answered: false,
        })
    }
}

impl<'a, W: ByteStream> Link<'a, W> {
    pub fn new(
        stream: W,
        reconnect: Option<Reconnect<'a, W>>,
        modbus: &'a Modbus,
        intake: &'a Intake,
    ) -> io::Result<Self> {
        Ok(Self {
            open: Some(Open::new(stream, modbus)?),
            reconnect,
            modbus,
            intake,
            request: Request::new(modbus.map.protocol),
            received: Vec::new(),
            idle_since: None,
            unanswered: None,
        })
    }

    /// Sends the request, and reads until its answer has come or timed out. `data_bytes` is the
    /// size of the expected data, which lengthens the time-out on a slow line.
    pub fn exchange(&mut self, data_bytes: usize) -> io::Result<()> {
        if let Err(error) = self.try_exchange(data_bytes) {
            self.accept_close(error)?;
            self.try_exchange(data_bytes)?;
        }
        self.request.learn_echo(&self.received);
        self.idle_since = Some(self.intake.now());
        Ok(())
    }

    /// Waits for the silence between frames, and for the source's `pause`. Returns whether the
    /// bytes discarded meanwhile could be a late answer.
    pub fn drain(&mut self) -> io::Result<bool> {
        if let Some(since) = self.idle_since {
            std::thread::sleep(since + self.modbus.pause - self.intake.now());
        }
        let gap = match self.modbus.link {
            ModbusLink::Tcp(_) => Duration::ZERO,
            ModbusLink::Serial(_) => (self.modbus.transfer_time(7) / 2).max(MIN_GAP),
        };
        let deadline = self.intake.now() + self.modbus.timeout;
        self.received.clear();
        loop {
            match self.listen(gap) {
                Ok(true) if self.intake.now() < deadline => {}
                Ok(_) => return Ok(self.received.len() >= MIN_ANSWER_BYTES),
                Err(error) => self.accept_close(error)?,
            }
        }
    }

    /// Fails a TCP link on which every block has gone unanswered for a while, because a hung server
    /// may accept a new connection.
    pub fn check_for_hang(&self) -> io::Result<()> {
        let is_hung = |(since, requests)| {
            requests > self.modbus.map.blocks.len() && self.intake.now() - since > MIN_SILENCE_LIMIT
        };
        if matches!(self.modbus.link, ModbusLink::Tcp(_)) && self.unanswered.is_some_and(is_hung) {
            return Err(io::Error::other(
                "no device answers. Check `device` and `protocol`",
            ));
        }
        Ok(())
    }

    fn try_exchange(&mut self, data_bytes: usize) -> io::Result<()> {
        if let (None, Some(reconnect)) = (&self.open, self.reconnect) {
            let stream = RECONNECT_WAITS.iter().fold(reconnect(), |outcome, &wait| {
                outcome.or_else(|_| {
                    std::thread::sleep(wait);
                    reconnect()
                })
            });
            self.open = Some(Open::new(stream.map_err(io::Error::other)?, self.modbus)?);
        }
        let (sent, modbus) = (self.intake.now(), self.modbus);
        let open = self.open.as_mut().ok_or(io::ErrorKind::NotConnected)?;
        open.writer.write_all(self.request.bytes())?;
        self.unanswered.get_or_insert((sent, 0)).1 += 1;
        let deadline = sent
            + modbus.timeout
            + modbus.transfer_time(2 * self.request.bytes().len() + data_bytes);
        self.received.clear();
        loop {
            // The last read comes after the deadline, in case it was this thread that was slow.
            let now = self.intake.now();
            self.listen(deadline - now)?;
            let is_answered = self.request.answer_in(&self.received).is_some();
            if let Some(open) = &mut self.open {
                open.has_answered |= is_answered;
            }
            if is_answered || now >= deadline {
                return Ok(());
            }
        }
    }

    /// Drops the connection if `error` says that the device closed it after answering on it. Any
    /// other error is returned.
    fn accept_close(&mut self, error: io::Error) -> io::Result<()> {
        use io::ErrorKind::{BrokenPipe, ConnectionAborted, ConnectionReset, UnexpectedEof};

        let is_close = matches!(
            error.kind(),
            UnexpectedEof | ConnectionReset | ConnectionAborted | BrokenPipe
        );
        let has_answered = self.open.take().is_some_and(|open| open.has_answered);
        match is_close && has_answered && self.reconnect.is_some() {
            true => Ok(()),
            false => Err(error),
        }
    }

    /// Reads for at most `wait`, and returns whether any bytes came.
    fn listen(&mut self, wait: Duration) -> io::Result<bool> {
        let Some(open) = &mut self.open else {
            return Ok(false);
        };
        let mut buffer = [0; MAX_FRAME_BYTES];
        let length = read_or_silence(&mut open.stream, &mut buffer, wait)?;
        // There is room for an echo and an answer.
        let excess = self.received.len().saturating_sub(2 * MAX_FRAME_BYTES);
        self.received.drain(..excess);
        self.received.extend_from_slice(&buffer[..length]);
        self.unanswered = self.unanswered.filter(|_| length == 0);
        Ok(length > 0)
    }
}

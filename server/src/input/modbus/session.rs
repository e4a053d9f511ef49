//! Runs one open Modbus link: polls its devices in turn, and fits commands' writes in between.
//!
//! Only one request is outstanding at a time, so writes are queued for the polling thread.

use std::io::{self, Write};
use std::sync::mpsc::{self, Sender, SyncSender};
use std::time::Duration;

use super::settings::{Modbus, ModbusLink};
use crate::base::clock::Moment;
use crate::decode::modbus::{Answer, Block, Failure, MAX_FRAME_BYTES, Request, Schedule};
use crate::input::decoders::Piece;
use crate::input::intake::{Connection, LinkState};
use crate::input::stream::{ByteStream, READ_WAIT, StreamControl, read_or_silence};
use crate::input::tcp::MIN_SILENCE_LIMIT;

/// The least silence between two frames on a serial line, which the specification fixes above 19,200 baud.
const MIN_GAP: Duration = Duration::from_micros(1750);
/// The length of the shortest answer. Fewer bytes are line noise.
const MIN_ANSWER_BYTES: usize = 5;
/// How many failures the Sources view describes in full.
const FAILURES_SHOWN: usize = 3;

/// A command's message, and the channel that returns its outcome.
type WriteRequest = (Vec<u8>, SyncSender<io::Result<()>>);

/// Queues a command for the polling thread, and waits for the device's answer.
struct WriteQueue(Sender<WriteRequest>);

struct ModbusSession<'a, W> {
    stream: &'a mut W,
    writer: Box<dyn Write + Send>,
    modbus: &'a Modbus,
    connection: &'a Connection<'a>,
    request: Request,
    /// The latest bytes received since the request was sent.
    received: Vec<u8>,
    /// When the first request since the last received byte was sent, and how many have been sent
    /// since.
    unanswered: Option<(Moment, usize)>,
}

/// Polls until the source is released or stopped, or the link fails.
pub(super) fn run(
    stream: &mut impl ByteStream,
    modbus: &Modbus,
    control: &StreamControl,
    connection: &Connection<'_>,
) -> io::Result<()> {
    let intake = connection.intake;
    let mut session = ModbusSession {
        writer: stream.writer(modbus.timeout)?,
        stream,
        modbus,
        connection,
        request: Request::new(modbus.map.protocol),
        received: Vec::new(),
        unanswered: None,
    };
    let mut schedule = Schedule::new(
        &modbus.map.blocks,
        modbus.every,
        modbus.timeout,
        modbus.map.protocol,
        intake.now(),
    );
    let (sender, receiver) = mpsc::channel();
    intake.set_trouble(None);
    intake.set_link(LinkState::Open);
    let _opened = control.open(Box::new(WriteQueue(sender)));
    // Rebinding drops the queue before the guard. That wakes a waiting command, which holds the
    // writer's lock that the guard needs.
    let writes = receiver;
    while control.should_stay_open() {
        let wait = schedule
            .next()
            .map_or(READ_WAIT, |(_, start)| start - intake.now());
        let write = writes.recv_timeout(wait.min(READ_WAIT));
        if session.drain_link()? {
            schedule.heard_stray(intake.now());
        }
        if let Ok((message, outcome)) = write {
            outcome
                .send(session.write(&message)?.map_err(io::Error::other))
                .ok();
        }
        if let Some((turn, _)) = schedule.next().filter(|(_, start)| *start <= intake.now()) {
            session.take_turn(&mut schedule, turn)?;
            intake.set_trouble(session.trouble(&schedule));
        }
    }
    intake.set_trouble(None);
    Ok(())
}

impl<W: ByteStream> ModbusSession<'_, W> {
    fn now(&self) -> Moment {
        self.connection.intake.now()
    }

    /// Polls the block with the index `turn`, and passes the outcome to the schedule and the
    /// decoder.
    fn take_turn(&mut self, schedule: &mut Schedule, turn: usize) -> io::Result<()> {
        let span = schedule.block(turn).span;
        self.request.read(span).map_err(io::Error::other)?;
        self.exchange(span.bytes())?;
        let now = self.now();
        let answer = match self.request.answer_in(&self.received) {
            None if self.received.is_empty() => {
                schedule.missed(turn, Failure::Silence, now);
                return self.check_for_hang();
            }
            None => {
                schedule.missed(turn, Failure::Damage, now);
                Answer::Damaged(&self.received)
            }
            Some(_) if !schedule.is_believed(turn, now) => Answer::Late(&self.received),
            Some(answer) if !schedule.answered(turn, answer.err(), now) => return Ok(()),
            Some(answer) => answer.map_or(Answer::Refused, Answer::Data),
        };
        self.connection
            .read(Piece::Registers(schedule.block(turn), answer));
        Ok(())
    }

    /// Sends a command's write. The outer error is the link's, and the inner one the device's.
    fn write(&mut self, message: &[u8]) -> io::Result<Result<(), String>> {
        if self.request.write(message).is_err() {
            return Ok(Err("it takes only a command with `write`".to_owned()));
        }
        self.exchange(0)?;
        Ok(match self.request.answer_in(&self.received) {
            Some(Ok(_)) => Ok(()),
            Some(Err(exception)) => Err(format!("the device answers with {exception}")),
            None => Err("no answer came, so it may or may not have been written".to_owned()),
        })
    }

    /// Sends the request, and reads until its answer has come or timed out. `data_bytes` is the
    /// size of the expected data, which lengthens the time-out on a slow line.
    fn exchange(&mut self, data_bytes: usize) -> io::Result<()> {
        let (sent, modbus) = (self.now(), self.modbus);
        self.writer.write_all(self.request.bytes())?;
        self.unanswered.get_or_insert((sent, 0)).1 += 1;
        let deadline = sent
            + modbus.timeout
            + modbus.transfer_time(2 * self.request.bytes().len() + data_bytes);
        self.received.clear();
        loop {
            // The last read comes after the deadline, in case it was this thread that was slow.
            let now = self.now();
            self.listen(deadline - now)?;
            if now >= deadline || self.request.answer_in(&self.received).is_some() {
                return Ok(());
            }
        }
    }

    /// Waits for the silence between frames. Returns whether the bytes discarded meanwhile could be
    /// a late answer.
    fn drain_link(&mut self) -> io::Result<bool> {
        let gap = match self.modbus.link {
            ModbusLink::Tcp(_) => Duration::ZERO,
            ModbusLink::Serial(_) => (self.modbus.transfer_time(7) / 2).max(MIN_GAP),
        };
        let deadline = self.now() + self.modbus.timeout;
        self.received.clear();
        while self.listen(gap)? && self.now() < deadline {}
        Ok(self.received.len() >= MIN_ANSWER_BYTES)
    }

    /// Reads for at most `wait`, and returns whether any bytes came.
    fn listen(&mut self, wait: Duration) -> io::Result<bool> {
        let mut buffer = [0; MAX_FRAME_BYTES];
        let length = read_or_silence(self.stream, &mut buffer, wait)?;
        self.received
            .drain(..self.received.len().saturating_sub(MAX_FRAME_BYTES));
        self.received.extend_from_slice(&buffer[..length]);
        self.unanswered = self.unanswered.filter(|_| length == 0);
        Ok(length > 0)
    }

    /// Fails a TCP link on which every block has gone unanswered for a while, because a hung server
    /// may accept a new connection.
    fn check_for_hang(&self) -> io::Result<()> {
        let is_hung = |(since, requests)| {
            requests > self.modbus.map.blocks.len() && self.now() - since > MIN_SILENCE_LIMIT
        };
        if matches!(self.modbus.link, ModbusLink::Tcp(_)) && self.unanswered.is_some_and(is_hung) {
            return Err(io::Error::other(
                "no device answers. Check `device` and `protocol`",
            ));
        }
        Ok(())
    }

    fn trouble(&self, schedule: &Schedule) -> Option<String> {
        let failures = schedule.failures().take(FAILURES_SHOWN);
        let mut texts: Vec<_> = failures
            .map(|(block, failure)| self.explain(block, failure))
            .collect();
        let more = schedule.failures().count() - texts.len();
        texts.extend((more > 0).then(|| format!("{more} more fail")));
        (!texts.is_empty()).then(|| texts.join(". "))
    }

    fn explain(&self, block: &Block, failure: Failure) -> String {
        let span = block.span;
        let suspects = match self.modbus.link {
            ModbusLink::Tcp(_) => "`device`, `protocol` and `timeout`",
            ModbusLink::Serial(_) => "`device`, `baud`, `framing` and the wiring",
        };
        let timeout = humantime::format_duration(self.modbus.timeout);
        let cause = match failure {
            Failure::Silence => format!("no answer in {timeout}; check {suspects}"),
            Failure::Damage => format!("a damaged answer; check {suspects}"),
            Failure::Refusal(exception) => exception.to_string(),
        };
        let advice = span
            .area
            .numbering_advice(span.start.into())
            .map(|advice| format!("; {advice}"));
        format!(
            "{} ({span}): {cause}{}",
            block.first_name(),
            advice.unwrap_or_default()
        )
    }
}

impl Write for WriteQueue {
    fn write(&mut self, message: &[u8]) -> io::Result<usize> {
        let (sender, outcome) = mpsc::sync_channel(1);
        self.0.send((message.to_vec(), sender)).ok();
        let outcome = outcome
            .recv()
            .map_err(|_| io::Error::other("the connection was lost"))?;
        outcome.map(|()| message.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

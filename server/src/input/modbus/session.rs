//! Asks one line's devices in turn, with the writes of commands in between.

use std::io::{self, Write};
use std::sync::mpsc::{self, Sender, SyncSender};
use std::time::Duration;

use super::{Line, Modbus};
use crate::base::clock::Moment;
use crate::decode::modbus::{Answer, Block, Failure, MAX_FRAME_BYTES, Request, Schedule};
use crate::input::decoders::Piece;
use crate::input::intake::{Connection, Link};
use crate::input::stream::{Control, READ_WAIT, Wire, read_or_silence};
use crate::input::tcp::MIN_PATIENCE;

/// The least silence between two frames on a serial line, which the specification fixes above 19,200 baud.
const MIN_GAP: Duration = Duration::from_micros(1750);
/// The shortest answer. Less is a line's noise.
const MIN_ANSWER_BYTES: usize = 5;
/// How many failures Sources spells out.
const FAILURES_SHOWN: usize = 3;

/// A command's message, and the way back for its outcome.
type Order = (Vec<u8>, SyncSender<io::Result<()>>);

/// Hands a command to the line's thread, and waits for the device's answer.
struct Orders(Sender<Order>);

struct Session<'a, W> {
    wire: &'a mut W,
    writer: Box<dyn Write + Send>,
    modbus: &'a Modbus,
    connection: &'a Connection<'a>,
    request: Request,
    /// The latest bytes since the request went.
    heard: Vec<u8>,
    /// When the first of the requests went after which no byte has come, and how many they are.
    unanswered: Option<(Moment, usize)>,
}

/// Polls until the line is no longer wanted, or fails.
pub(super) fn run(
    wire: &mut impl Wire,
    modbus: &Modbus,
    control: &Control,
    connection: &Connection<'_>,
) -> io::Result<()> {
    let intake = connection.intake;
    let mut session = Session {
        writer: wire.writer(modbus.timeout)?,
        wire,
        modbus,
        connection,
        request: Request::new(modbus.map.protocol),
        heard: Vec::new(),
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
    intake.set_link(Link::Open);
    let _opened = control.open(Box::new(Orders(sender)));
    // It must go first, since a command that waits holds the writer.
    let orders = receiver;
    while control.is_held() {
        let wait = schedule
            .next()
            .map_or(READ_WAIT, |(_, start)| start - intake.now());
        let order = orders.recv_timeout(wait.min(READ_WAIT));
        if session.clear_line()? {
            schedule.heard_stray(intake.now());
        }
        if let Ok((message, outcome)) = order {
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

impl<W: Wire> Session<'_, W> {
    fn now(&self) -> Moment {
        self.connection.intake.now()
    }

    fn take_turn(&mut self, schedule: &mut Schedule, turn: usize) -> io::Result<()> {
        let span = schedule.block(turn).span;
        self.request.read(span).map_err(io::Error::other)?;
        self.exchange(span.bytes())?;
        let now = self.now();
        let answer = match self.request.answer_in(&self.heard) {
            None if self.heard.is_empty() => {
                schedule.missed(turn, Failure::Silence, now);
                return self.check_patience();
            }
            None => {
                schedule.missed(turn, Failure::Damage, now);
                Answer::Damaged(&self.heard)
            }
            Some(_) if !schedule.is_believed(turn, now) => Answer::Late(&self.heard),
            Some(answer) if !schedule.answered(turn, answer.err(), now) => return Ok(()),
            Some(answer) => answer.map_or(Answer::Refused, Answer::Data),
        };
        self.connection
            .read(Piece::Registers(schedule.block(turn), answer));
        Ok(())
    }

    /// The outer error is the line's, and the inner one the device's.
    fn write(&mut self, message: &[u8]) -> io::Result<Result<(), String>> {
        if self.request.write(message).is_err() {
            return Ok(Err("it takes only a command with `write`".to_owned()));
        }
        self.exchange(0)?;
        Ok(match self.request.answer_in(&self.heard) {
            Some(Ok(_)) => Ok(()),
            Some(Err(exception)) => Err(format!("the device answers with {exception}")),
            None => Err("no answer came, so it may or may not have been written".to_owned()),
        })
    }

    /// Sends the request, and listens until its answer, with `data_bytes` in it, has come or is given up.
    fn exchange(&mut self, data_bytes: usize) -> io::Result<()> {
        let (sent, modbus) = (self.now(), self.modbus);
        self.writer.write_all(self.request.bytes())?;
        self.unanswered.get_or_insert((sent, 0)).1 += 1;
        let deadline =
            sent + modbus.timeout + modbus.time_of(2 * self.request.bytes().len() + data_bytes);
        self.heard.clear();
        loop {
            // The last read comes after the deadline, in case it was this thread that was slow.
            let now = self.now();
            self.listen(deadline - now)?;
            if now >= deadline || self.request.answer_in(&self.heard).is_some() {
                return Ok(());
            }
        }
    }

    /// Waits for the gap between frames. Tells whether what came in it could be a late answer.
    fn clear_line(&mut self) -> io::Result<bool> {
        let gap = match self.modbus.line {
            Line::Tcp(_) => Duration::ZERO,
            Line::Serial(_) => (self.modbus.time_of(7) / 2).max(MIN_GAP),
        };
        let deadline = self.now() + self.modbus.timeout;
        self.heard.clear();
        while self.listen(gap)? && self.now() < deadline {}
        Ok(self.heard.len() >= MIN_ANSWER_BYTES)
    }

    /// Tells whether bytes came.
    fn listen(&mut self, wait: Duration) -> io::Result<bool> {
        let mut buffer = [0; MAX_FRAME_BYTES];
        let length = read_or_silence(self.wire, &mut buffer, wait)?;
        self.heard
            .drain(..self.heard.len().saturating_sub(MAX_FRAME_BYTES));
        self.heard.extend_from_slice(&buffer[..length]);
        self.unanswered = self.unanswered.filter(|_| length == 0);
        Ok(length > 0)
    }

    /// A hung server may take a new connection. Each block gets its chance first.
    fn check_patience(&self) -> io::Result<()> {
        let is_hung = |(since, requests)| {
            requests > self.modbus.map.blocks.len() && self.now() - since > MIN_PATIENCE
        };
        if matches!(self.modbus.line, Line::Tcp(_)) && self.unanswered.is_some_and(is_hung) {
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
        let suspects = match self.modbus.line {
            Line::Tcp(_) => "`device`, `protocol` and `timeout`",
            Line::Serial(_) => "`device`, `baud`, `framing` and the wiring",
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

impl Write for Orders {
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

//! Runs one open Modbus link: polls its devices in turn, and fits commands' writes in between.
//!
//! Only one request is outstanding at a time, so writes are queued for the polling thread.

use std::io::{self, Write};
use std::sync::mpsc::{self, Sender, SyncSender};

use super::link::{Link, Reconnect};
use super::settings::{Modbus, ModbusLink};
use crate::decode::modbus::{Answer, BUSY_WAITS, Block, Failure, Mismatch, Schedule};
use crate::input::decoders::Piece;
use crate::input::intake::{Connection, LinkState};
use crate::input::stream::{ByteStream, READ_WAIT, StreamControl};

/// How many failures the Sources view describes in full.
const FAILURES_SHOWN: usize = 3;

/// A command's message, and the channel that returns its outcome.
type WriteRequest = (Vec<u8>, SyncSender<io::Result<()>>);

/// Queues a command for the polling thread, and waits for the device's answer.
struct WriteQueue(Sender<WriteRequest>);

struct ModbusSession<'a, W> {
    link: Link<'a, W>,
    schedule: Schedule,
    modbus: &'a Modbus,
    connection: &'a Connection<'a>,
}

/// Polls until the source is released or stopped, or the link fails.
pub(super) fn run<W: ByteStream>(
    stream: W,
    reconnect: Option<Reconnect<'_, W>>,
    modbus: &Modbus,
    control: &StreamControl,
    connection: &Connection<'_>,
) -> io::Result<()> {
    let intake = connection.intake;
    let mut session = ModbusSession {
        link: Link::new(stream, reconnect, modbus, intake)?,
        schedule: Schedule::new(
            &modbus.map.blocks,
            modbus.every,
            modbus.timeout,
            modbus.map.protocol,
            intake.now(),
        ),
        modbus,
        connection,
    };
    let (sender, receiver) = mpsc::channel();
    intake.set_trouble(None);
    intake.set_link(LinkState::Open);
    let _opened = control.open(Box::new(WriteQueue(sender)));
    // Rebinding drops the queue before the guard. That wakes a waiting command, which holds the
    // writer's lock that the guard needs.
    let writes = receiver;
    // A read comes before any write, and shows whether the line echoes.
    while control.should_stay_open() {
        session.drain()?;
        let next = session.schedule.next();
        if let Some((turn, _)) = next.filter(|(_, start)| *start <= intake.now()) {
            session.take_turn(turn)?;
            intake.set_trouble(session.trouble());
        }
        let next = session.schedule.next();
        let wait = next.map_or(READ_WAIT, |(_, start)| start - intake.now());
        if let Ok((message, outcome)) = writes.recv_timeout(wait.min(READ_WAIT)) {
            outcome
                .send(session.write(&message)?.map_err(io::Error::other))
                .ok();
        }
    }
    intake.set_trouble(None);
    Ok(())
}

impl<W: ByteStream> ModbusSession<'_, W> {
    /// Waits until the line is free for a request.
    fn drain(&mut self) -> io::Result<()> {
        if self.link.drain()? {
            self.schedule.heard_stray(self.connection.intake.now());
        }
        Ok(())
    }

    /// Polls the block with the index `turn`, and passes the outcome to the schedule and the
    /// decoder.
    fn take_turn(&mut self, turn: usize) -> io::Result<()> {
        let (link, schedule) = (&mut self.link, &mut self.schedule);
        let span = schedule.block(turn).span;
        link.request.read(span).map_err(io::Error::other)?;
        link.exchange(span.bytes())?;
        let now = self.connection.intake.now();
        let heard = link.request.after_echo(&link.received);
        let answer = match link.request.answer_in(&link.received) {
            None if heard.is_empty() => {
                schedule.missed(turn, Failure::Silence, now);
                return link.check_for_hang();
            }
            None if let Some(mismatch) = link.request.mismatch_in(&link.received) => {
                schedule.missed(turn, Failure::Mismatch(mismatch), now);
                Answer::Mismatched(heard, mismatch)
            }
            None => {
                schedule.missed(turn, Failure::Damage, now);
                Answer::Damaged(heard)
            }
            Some(Err(report)) if report.is_from_gateway() => {
                if !schedule.unreachable(turn, report, now) {
                    return Ok(());
                }
                Answer::Refused
            }
            Some(_) if !schedule.is_believed(turn, now) => Answer::Late(heard),
            Some(answer) if !schedule.answered(turn, answer.err(), now) => return Ok(()),
            Some(answer) => answer.map_or(Answer::Refused, Answer::Data),
        };
        self.connection
            .read(Piece::Registers(schedule.block(turn), answer));
        Ok(())
    }

    /// Sends a command's write. The outer error is the link's, and the inner one the device's.
    fn write(&mut self, message: &[u8]) -> io::Result<Result<(), String>> {
        let mut busy_waits = BUSY_WAITS.into_iter();
        let mut as_multiple = false;
        loop {
            if self.link.request.write(message, as_multiple).is_err() {
                return Ok(Err("it takes only a command with `write`".to_owned()));
            }
            self.drain()?;
            self.link.exchange(0)?;
            let (request, heard) = (&self.link.request, &self.link.received);
            let refusal = match request.answer_in(heard) {
                Some(Ok(_)) => return Ok(Ok(())),
                Some(Err(refusal)) => refusal,
                None => {
                    let cause = request.mismatch_in(heard).map(describe_mismatch);
                    let cause = cause.as_deref().unwrap_or("no answer came");
                    return Ok(Err(format!(
                        "{cause}, so it may or may not have been written"
                    )));
                }
            };
            if refusal.blames_the_function() && request.is_single_write() {
                as_multiple = true;
            } else if let Some(wait) = busy_waits.next().filter(|_| refusal.is_busy()) {
                std::thread::sleep(wait);
            } else {
                return Ok(Err(format!("the device answers with {refusal}")));
            }
        }
    }

    fn trouble(&self) -> Option<String> {
        let failures = self.schedule.failures().take(FAILURES_SHOWN);
        let mut texts: Vec<_> = failures
            .map(|(block, failure)| self.explain(block, failure))
            .collect();
        let more = self.schedule.failures().count() - texts.len();
        texts.extend((more > 0).then(|| format!("{more} more fail")));
        (!texts.is_empty()).then(|| texts.join(". "))
    }

    fn explain(&self, block: &Block, failure: Failure) -> String {
        let span = block.span;
        let suspects = match self.modbus.link {
            ModbusLink::Tcp(_) => "`device`, `protocol`, `timeout` and `pause`",
            ModbusLink::Serial(_) => "`device`, `baud`, `framing`, `pause` and the wiring",
        };
        let timeout = humantime::format_duration(self.modbus.timeout);
        let cause = match failure {
            Failure::Silence => format!("no answer in {timeout}; check {suspects}"),
            Failure::Damage => format!("a damaged answer; check {suspects}"),
            Failure::Mismatch(mismatch) => {
                let advice = match mismatch {
                    Mismatch::Unit(_) => "check `device`",
                    Mismatch::Transaction => "if it is a late one, raise `timeout`",
                };
                format!("{}; {advice}", describe_mismatch(mismatch))
            }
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

fn describe_mismatch(mismatch: Mismatch) -> String {
    match mismatch {
        Mismatch::Unit(unit) => format!("the answer has the unit id {unit}"),
        Mismatch::Transaction => "the answer has a wrong transaction id".to_owned(),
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

//! The status line: the bottom row of every screen. It shows one message: an alarm, or else a warning about the
//! daemon or its sources, or else plain information.

use std::time::Duration;

use blockgauge_gauges::frame::{AMBER, COLUMNS, Frame, HOST_ROW, RED, TEXT};
use blockgauge_gauges::host::{self, Tone};
use blockgauge_gauges::text::{age, write, write_right};
use blockgauge_gauges::{Grid, page};

use super::alarms::{AlarmTexts, urgency};
use super::words::{ascii, counted, number, wrap};
use super::{LocalTime, Look};
use crate::base::clock::Moment;
use crate::input::{Summary, Tally};
use crate::model::bench::{Alarm, Level, Shelf};
use crate::model::status::ReplayStatus;

/// How long the status line reports dropped or unreadable input after the last occurrence.
const MENTIONED_FOR: Duration = Duration::from_secs(10);

/// How long each of two alternating messages is shown, in microseconds.
const TURN: u64 = 2_000_000;

/// What a game on the screen is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GameState {
    /// The idle demo.
    Demo,
    /// A `game/` view that nobody plays yet.
    Autopilot,
    /// A person plays.
    Playing,
    /// An alarm has stopped a person's game.
    Paused,
}

/// The state from which the status line's message is chosen.
#[derive(Clone, Copy, Debug, Default)]
pub struct Notices<'a> {
    /// The bench's current time.
    pub now: Moment,
    /// Real time, which blinking follows also while a replay is paused.
    pub clock: Moment,
    /// The alarm list.
    pub alarms: &'a [Alarm],
    /// Short descriptions of current failures, such as of saving, recording or delivering an alarm.
    pub failures: &'a [String],
    /// The summary of all sources.
    pub sources: Option<&'a Summary>,
    /// A channel that two senders feed.
    pub shared_name: Option<&'a str>,
    /// Whether new channels are refused because the table is full.
    pub refused_channels: bool,
    /// The shelved channels.
    pub shelves: &'a [Shelf],
    /// The time since the last sample, if no channel is fresh.
    pub silent_for: Option<Duration>,
    /// The game on the screen.
    pub game: Option<GameState>,
    /// The text that says how to start or resume that game.
    pub prompt: &'a str,
    /// The replay that the values come from.
    pub replay: Option<ReplayStatus>,
    /// Whether samples are being recorded.
    pub recording: bool,
}

/// Completes any view's frame with the bottom row and the user's font.
pub(crate) fn draw_status_line(
    frame: &mut Frame,
    look: &Look,
    grid: Grid,
    notices: &Notices,
    local: &LocalTime,
) {
    let prompt = notices.prompt;
    // A replay must never pass for live data, so its mark stays beside any message.
    let mark = match notices.replay {
        Some(_) if grid.columns() < 24 => Some(("RPL", AMBER)),
        Some(_) => Some(("REPLAY", AMBER)),
        None => notices.recording.then_some(("REC", RED)),
    };
    let marked = mark.map_or(0, |(mark, _)| mark.len() + 1);
    let (cells, worded_for) = (grid.columns() - marked, COLUMNS - marked);
    let (mut message, tone) = alarm(look, notices.alarms, notices.clock, local, cells)
        .or_else(|| Some((warning(look, notices, worded_for)?, Tone::Warning)))
        .unwrap_or_else(|| (information(look, notices, local, worded_for), Tone::Plain));
    // A webhook or an `on_alarm` command only ever fails beside an alarm, so the two take turns.
    if let Some(failure) = notices.failures.first()
        && !notices.alarms.is_empty()
        && notices.clock.0 / TURN % 2 == 1
    {
        message = ascii(failure);
    }
    if notices.game == Some(GameState::Paused) && message != prompt {
        write(frame, 0, HOST_ROW - 1, &format!("{prompt:COLUMNS$}"), TEXT);
    }
    if message.len() > cells && grid.is_full() {
        message.replace_range(cells - 2.., "..");
    } else if message.len() > cells {
        // A small screen has no other place for the message, so it cycles through its pieces.
        let turn = notices.clock.0 / TURN / if notices.alarms.is_empty() { 1 } else { 2 };
        message = piece(&message, cells, turn);
    }
    host::draw(frame, grid, &message, tone);
    if let Some((mark, color)) = mark {
        write_right(frame, grid.columns(), grid.host_row(), mark, color);
    }
    if let Some(font) = &look.font {
        font.apply(&mut frame.charset);
    }
}

/// Wraps `message` and returns the piece for this `turn`. All but the last end in `..`.
fn piece(message: &str, cells: usize, turn: u64) -> String {
    let pieces = wrap(message, cells - 2);
    let index = (turn % pieces.len().max(1) as u64) as usize;
    let more = if index + 1 < pieces.len() { ".." } else { "" };
    pieces
        .get(index)
        .map(|piece| format!("{piece}{more}"))
        .unwrap_or_default()
}

/// Joins the three texts, shortening `name` so that they fit in `cells`.
fn around(before: &str, name: &str, after: &str, cells: usize) -> String {
    page::fit_name(before, &ascii(name), after, cells).to_string()
}

/// Returns ` +N` for the items after the first, if there are any.
fn others(count: usize) -> String {
    if count > 1 {
        format!(" +{}", count - 1)
    } else {
        String::new()
    }
}

fn alarm(
    look: &Look,
    alarms: &[Alarm],
    clock: Moment,
    local: &LocalTime,
    cells: usize,
) -> Option<(String, Tone)> {
    let alarm = alarms.iter().min_by_key(|alarm| urgency(alarm))?;
    let words = AlarmTexts::of(alarm, look, local, ascii);
    let message = words
        .entry()
        .headline(alarms.len() - 1, clock.blinks(), cells);
    // A new warning does not make the row look milder than an alarm that still stands.
    let is_alarm = alarms.iter().any(|alarm| alarm.level == Level::Alarm);
    Some((
        message.to_string(),
        if is_alarm { Tone::Alarm } else { Tone::Warning },
    ))
}

fn warning(look: &Look, notices: &Notices, cells: usize) -> Option<String> {
    let is_recent = |tally: &Tally| {
        tally
            .last
            .is_some_and(|last| notices.now - last < MENTIONED_FOR)
    };
    let of_sources = |sources: &Summary| {
        if let Some(name) = sources.lost.first() {
            Some(around(
                "Source lost: ",
                name,
                &others(sources.lost.len()),
                cells,
            ))
        } else if is_recent(&sources.dropped) {
            Some(format!(
                "{} dropped",
                counted(sources.dropped.count, "datagram")
            ))
        } else if let Some(source) = sources.garbled.first() {
            let hint = match source.has_baud_rate {
                true => " unreadable: baud rate?",
                false => " unreadable, see sources",
            };
            Some(around("", &source.name, hint, cells))
        } else {
            is_recent(&sources.rejected).then(|| {
                format!(
                    "{} unread, see sources",
                    counted(sources.rejected.count, "record")
                )
            })
        }
    };
    (look
        .bench_error
        .as_deref()
        .map(|error| format!("Bench file {}", ascii(error))))
    .or_else(|| notices.failures.first().map(|failure| ascii(failure)))
    .or_else(|| notices.sources.and_then(of_sources))
    .or_else(|| {
        let (name, more) = (look.label(look.unfed.first()?), others(look.unfed.len()));
        Some(around("No data since the edit: ", name, &more, cells))
    })
    .or_else(|| {
        notices
            .refused_channels
            .then(|| "Too many channels: see max_channels".to_owned())
    })
    .or_else(|| {
        notices
            .shared_name
            .map(|name| around("Two senders feed ", name, "", cells))
    })
}

fn information(look: &Look, notices: &Notices, local: &LocalTime, cells: usize) -> String {
    let prompt = notices.prompt;
    if let Some(shelf) = notices.shelves.iter().min_by_key(|shelf| shelf.until) {
        let after = format!(
            " until {}{}",
            local.clock(shelf.until),
            others(notices.shelves.len())
        );
        return around("Shelved: ", look.label(&shelf.channel), &after, cells);
    }
    let released = notices.sources.map_or(&[][..], |sources| &sources.released);
    match (notices.silent_for.map(age), notices.game, notices.replay) {
        (_, Some(GameState::Paused), _) => prompt.to_owned(),
        (Some(age), Some(GameState::Demo | GameState::Autopilot), _) => {
            format!("No data for {age}. {prompt}")
        }
        (None, Some(GameState::Demo | GameState::Autopilot), _) => prompt.to_owned(),
        (_, None, Some(replay)) => {
            let pace = if replay.paused {
                "paused".to_owned()
            } else {
                format!("x{}", number(replay.speed, 3))
            };
            format!(
                "{} / {} {pace}",
                stopwatch(replay.position),
                stopwatch(replay.duration)
            )
        }
        _ if !released.is_empty() => around(
            "Port released: ",
            &released[0],
            &others(released.len()),
            cells,
        ),
        (Some(age), ..) => format!("No data for {age}"),
        _ => String::new(),
    }
}

fn stopwatch(time: Duration) -> String {
    let seconds = time.as_secs();
    format!(
        "{}:{:02}:{:02}",
        seconds / 3600,
        seconds / 60 % 60,
        seconds % 60
    )
}

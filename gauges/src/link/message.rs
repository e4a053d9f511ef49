//! The link's control messages, which acknowledge frames, check the link and report the board's buttons.

use heapless::Vec;

use super::packet::{pack, packet_length};
use crate::Grid;
use crate::wire::{Error, VERSION, take};

const LONGEST: usize = 12;
/// A control message, framed for the serial line.
type Packet = Vec<u8, { packet_length(LONGEST) }>;

const HEARTBEAT: u8 = 0x02;
const QUERY: u8 = 0x03;
const HELLO: u8 = 0x80;
const CONFIRM: u8 = 0x81;
const MISSED: u8 = 0x82;
const BUTTONS: u8 = 0x83;
const TURN: u8 = 0x84;
const ACKNOWLEDGE: u8 = 0x85;
const BACK: u8 = 0x86;

/// From the daemon to the board.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DaemonMessage {
    /// The frame with this number is still the newest. The board answers whether it holds that frame.
    Heartbeat(u32),
    /// Asks whether the board holds the frame with this number, without saying that it is current.
    Query(u32),
}

/// From the board to the daemon.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BoardMessage {
    /// The board is present, and has no link.
    Hello,
    /// The board holds the frame with this number.
    Confirm(u32),
    /// The board does not hold the frame that the daemon asked about.
    Missed {
        /// The number that was asked about.
        asked: u32,
        /// The number of the frame that the board holds instead, if any.
        held: Option<u32>,
    },
    /// Someone used the buttons.
    Input(Input),
}

/// What a person asks for with the board's buttons.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Input {
    /// These game buttons are held.
    Buttons(u8),
    /// Turn this many pages.
    Turn(i8),
    /// Acknowledge the alarms up to this event.
    Acknowledge(u32),
    /// Go to the alarm list, or from there to the board's own view.
    Back,
}

impl DaemonMessage {
    /// Encodes the message as a packet for the serial line.
    pub fn packet(self) -> Packet {
        match self {
            Self::Heartbeat(number) => packet(HEARTBEAT, &[&number.to_le_bytes()]),
            Self::Query(number) => packet(QUERY, &[&number.to_le_bytes()]),
        }
    }

    /// Reads an unpacked message. A frame is [`Error::Malformed`] here.
    pub fn parse(mut message: &[u8]) -> Result<Self, Error> {
        match kind(&mut message)? {
            HEARTBEAT => number(&mut message).map(Self::Heartbeat),
            QUERY => number(&mut message).map(Self::Query),
            _ => Err(Error::Malformed),
        }
    }
}

impl BoardMessage {
    /// Encodes the message as a packet from a board whose screen is `grid`.
    ///
    /// A small board appends its size to every answer, so a lost packet cannot leave the daemon with the wrong size.
    pub fn packet(self, grid: Grid) -> Packet {
        let size = [grid.columns() as u8, grid.rows() as u8];
        let size: &[u8] = if grid.is_full() { &[] } else { &size };
        match self {
            Self::Hello => packet(HELLO, &[size]),
            Self::Confirm(number) => packet(CONFIRM, &[&number.to_le_bytes(), size]),
            Self::Missed { asked, held: None } => packet(MISSED, &[&asked.to_le_bytes(), size]),
            Self::Missed {
                asked,
                held: Some(held),
            } => packet(MISSED, &[&asked.to_le_bytes(), &held.to_le_bytes(), size]),
            Self::Input(Input::Buttons(held)) => packet(BUTTONS, &[&[held]]),
            Self::Input(Input::Turn(by)) => packet(TURN, &[&by.to_le_bytes()]),
            Self::Input(Input::Acknowledge(up_to)) => packet(ACKNOWLEDGE, &[&up_to.to_le_bytes()]),
            Self::Input(Input::Back) => packet(BACK, &[]),
        }
    }

    /// Reads an unpacked message, and the screen size that follows it. Without one the size is the full screen.
    pub fn parse(mut message: &[u8]) -> Result<(Self, Grid), Error> {
        let up = Self::take(&mut message)?;
        let grid = match *message {
            [columns, rows, ..] => Grid::new(columns.into(), rows.into()),
            _ => None,
        };
        Ok((up, grid.unwrap_or(Grid::FULL)))
    }

    fn take(rest: &mut &[u8]) -> Result<Self, Error> {
        Ok(match kind(rest)? {
            HELLO => Self::Hello,
            CONFIRM => Self::Confirm(number(rest)?),
            MISSED => Self::Missed {
                asked: number(rest)?,
                held: number(rest).ok(),
            },
            BUTTONS => Self::Input(Input::Buttons(u8::from_le_bytes(take(rest)?))),
            TURN => Self::Input(Input::Turn(i8::from_le_bytes(take(rest)?))),
            ACKNOWLEDGE => Self::Input(Input::Acknowledge(number(rest)?)),
            BACK => Self::Input(Input::Back),
            _ => return Err(Error::Malformed),
        })
    }
}

fn packet(kind: u8, fields: &[&[u8]]) -> Packet {
    let mut message = Vec::<u8, LONGEST>::from_array([VERSION, kind]);
    message.extend(fields.iter().copied().flatten().copied());
    pack(&message)
}

fn kind(message: &mut &[u8]) -> Result<u8, Error> {
    match take(message)? {
        [VERSION, kind] => Ok(kind),
        [other, _] => Err(Error::Version(other)),
    }
}

fn number(message: &mut &[u8]) -> Result<u32, Error> {
    take(message).map(u32::from_le_bytes)
}

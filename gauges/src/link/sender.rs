//! The daemon's end of the link: a stop-and-wait protocol that always sends the newest frame.

use heapless::Vec;

use super::{BoardMessage, DaemonMessage, Input, MAX_PACKET, Unpacker, packet::pack};
use crate::Grid;
use crate::frame::Frame;
use crate::wire::{self, Error, Header, MAX_MESSAGE};

/// How long to wait for an answer before asking for one.
const QUERY_AFTER_MS: u64 = 250;
/// A frame is sent only for this long after it was shown or had a heartbeat. An older one would wrongly look live on
/// the board.
const FRESH_FOR_MS: u64 = 1500;

/// What the sender has learnt from a board's message.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BoardEvent {
    /// The board answered, as a working one does at least once a second.
    Answered,
    /// Someone used the board's buttons.
    Input(Input),
    /// The board uses this other version of the protocol.
    OtherVersion(u8),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum SyncState {
    /// The board holds the last frame that was sent.
    InSync,
    /// The board does not hold the last frame that was sent.
    Missed,
    /// The board has not answered yet. It is asked at `query_at`.
    Waiting { query_at: u64 },
}

/// Keeps a board on the newest frame, with at most one frame on the line.
///
/// A frame is sent only once the board has confirmed or missed the previous one, so a slow line or a slow board lowers
/// the frame rate and builds no queue. Each frame is encoded as a difference from the last confirmed one.
#[derive(Debug)]
pub struct FrameSender {
    newest: Option<(Header, Frame)>,
    /// Whether `newest` came after `sent`.
    changed: bool,
    fresh_until: u64,
    heartbeat_due: bool,
    sent: Frame,
    sent_number: u32,
    confirmed: Option<(u32, Frame)>,
    state: SyncState,
    unpacker: Unpacker,
    grid: Grid,
}

impl FrameSender {
    /// Creates a sender. `first_number` should be random, so that no frame shares a number with one from an earlier
    /// run.
    pub fn new(first_number: u32) -> Self {
        Self {
            newest: None,
            changed: false,
            fresh_until: 0,
            heartbeat_due: false,
            sent: Frame::EMPTY,
            sent_number: first_number,
            confirmed: None,
            state: SyncState::Waiting { query_at: 0 },
            unpacker: Unpacker::new(),
            grid: Grid::FULL,
        }
    }

    /// Replaces the frame that is to be sent next.
    pub fn show(&mut self, header: Header, frame: &Frame, now: u64) {
        self.newest = Some((header, frame.clone()));
        self.changed = true;
        self.fresh_until = now + FRESH_FOR_MS;
    }

    /// Records that the newest frame is still current. Call it once a second while the picture does not change.
    pub fn heartbeat(&mut self, now: u64) {
        self.heartbeat_due = true;
        self.fresh_until = now + FRESH_FOR_MS;
    }

    /// Returns the screen size that the board reported in its last answer.
    pub fn grid(&self) -> Grid {
        self.grid
    }

    /// Takes one byte from the board, and returns an event if it completes a message.
    pub fn receive(&mut self, byte: u8) -> Option<BoardEvent> {
        let message = BoardMessage::parse(self.unpacker.push(byte)?);
        if let Ok((
            BoardMessage::Hello | BoardMessage::Confirm(_) | BoardMessage::Missed { .. },
            grid,
        )) = message
        {
            self.grid = grid;
        }
        match message.map(|(up, _)| up) {
            Ok(BoardMessage::Hello) => self.state = SyncState::Waiting { query_at: 0 },
            Ok(BoardMessage::Confirm(number)) if number == self.sent_number => {
                self.confirmed = Some((number, self.sent.clone()));
                self.state = SyncState::InSync;
            }
            Ok(BoardMessage::Missed { asked, held }) if asked == self.sent_number => {
                self.confirmed.take_if(|(number, _)| Some(*number) != held);
                self.state = SyncState::Missed;
            }
            Ok(BoardMessage::Confirm(_) | BoardMessage::Missed { .. }) => {}
            Ok(BoardMessage::Input(input)) => return Some(BoardEvent::Input(input)),
            Err(Error::Version(version)) => return Some(BoardEvent::OtherVersion(version)),
            Err(_) => return None,
        }
        Some(BoardEvent::Answered)
    }

    /// Returns the packet to write now, if any. Call it after every other call, and at the
    /// [`deadline`](Self::deadline).
    pub fn poll(&mut self, now: u64) -> Option<Vec<u8, MAX_PACKET>> {
        let message = match self.state {
            SyncState::Waiting { query_at } if now < query_at => return None,
            SyncState::Waiting { .. } => {
                self.wait(now);
                DaemonMessage::Query(self.sent_number)
            }
            _ if now >= self.fresh_until => return None,
            SyncState::Missed => return self.send_newest(now),
            SyncState::InSync if self.changed => return self.send_newest(now),
            SyncState::InSync if self.heartbeat_due => {
                self.heartbeat_due = false;
                DaemonMessage::Heartbeat(self.sent_number)
            }
            SyncState::InSync => return None,
        };
        Some(message.packet().into_iter().collect())
    }

    /// Returns the time at which [`poll`](Self::poll) must be called even if nothing else happens.
    pub fn deadline(&self) -> Option<u64> {
        match self.state {
            SyncState::Waiting { query_at } => Some(query_at),
            _ => None,
        }
    }

    fn send_newest(&mut self, now: u64) -> Option<Vec<u8, MAX_PACKET>> {
        let (header, frame) = self.newest.as_ref()?;
        let number = self.sent_number.wrapping_add(1);
        let header = Header { number, ..*header };
        let buffer = &mut [0; MAX_MESSAGE];
        let packet = pack(match &self.confirmed {
            Some((base, old)) => wire::encode_difference(&header, *base, old, frame, buffer),
            None => wire::encode_whole(&header, frame, buffer),
        });
        self.sent.clone_from(frame);
        self.sent_number = number;
        self.changed = false;
        self.heartbeat_due = false;
        self.wait(now);
        Some(packet)
    }

    fn wait(&mut self, now: u64) {
        self.state = SyncState::Waiting {
            query_at: now + QUERY_AFTER_MS,
        };
    }
}

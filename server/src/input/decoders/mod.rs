//! Turns a source's bytes into samples. Any decoder works behind any transport.

mod binary;
pub mod can;
mod connections;
pub mod modbus;
pub mod quantity;
pub mod text;

use std::fmt::Debug;
use std::net::{IpAddr, SocketAddr};
use std::path::Path;
use std::sync::Arc;

pub use connections::{AnyDecoder, erase};

use super::source::{Comparable, Transport};
use super::stream::Query;
use crate::base::clock::Moment;
use crate::base::keys::{Result, Table};
use crate::decode::Log;
use crate::decode::modbus::{Answer, Block};
use crate::model::bench::Feed;

/// Each is chosen by its first key. With none of them, a source is text.
const CHOICES: &[Choice] = &[binary::CHOICE, can::CHOICE];

/// A decoder's keys in a source's table.
pub struct Choice {
    pub keys: &'static [&'static str],
    pub read: fn(Table<'_>, Setting<'_>) -> Result<Arc<dyn Decoding>>,
}

/// What a decoder may know of where it is used.
#[derive(Clone, Copy)]
pub struct Setting<'a> {
    /// Where relative paths start from.
    pub folder: &'a Path,
    /// Whether its bytes come as a stream that can be written to, and not as packets.
    pub is_stream: bool,
}

/// The keys of all decoders.
pub fn keys() -> Vec<&'static str> {
    let all = [&text::CHOICE].into_iter().chain(CHOICES);
    let mut keys: Vec<_> = all.flat_map(|choice| choice.keys).copied().collect();
    keys.sort_unstable();
    keys.dedup();
    keys
}

/// The decoding that a source's `table` asks for.
pub fn read(
    table: Table<'_>,
    folder: &Path,
    transport: &dyn Transport,
) -> Result<Arc<dyn Decoding>> {
    let is_asked_for = |choice: &&Choice| table.field(choice.keys[0]).is_some();
    let chosen = transport
        .decoder()
        .or_else(|| CHOICES.iter().find(is_asked_for));
    let choice = chosen.unwrap_or(&text::CHOICE);
    let mut foreign = keys().into_iter().filter(|key| !choice.keys.contains(key));
    if let Some(field) = foreign.find_map(|key| table.field(key)) {
        let owner = CHOICES
            .iter()
            .find(|choice| choice.keys.contains(&field.key));
        return Err(match owner.filter(|_| chosen.is_none()) {
            Some(owner) => field.problem(format_args!(
                "needs a `{}`: add one, or remove it",
                owner.keys[0]
            )),
            None => field.problem(format_args!(
                "cannot go with `{}`: remove it",
                choice.keys[0]
            )),
        });
    }
    let is_stream = transport.kind().takes_commands;
    (choice.read)(table, Setting { folder, is_stream })
}

fn prefix(table: Table<'_>) -> Result<Option<String>> {
    table.get("prefix", |field| field.line(100))
}

/// What the bench file says of a decoder.
pub trait Decoding: Comparable + Debug + Send + Sync {
    /// One that has seen nothing. Unnamed columns get `columns_after` before their names.
    fn decoder(&self, columns_after: Option<&str>) -> Box<dyn AnyDecoder>;

    /// The names that it can give, if they are known beforehand.
    fn fields(&self) -> Option<Vec<&str>> {
        None
    }

    fn handshake(&self) -> Handshake {
        Handshake::default()
    }
}

/// What a device is told when its stream has opened, and before it closes.
#[derive(Clone, Debug, Default)]
pub struct Handshake {
    pub greeting: Vec<u8>,
    pub farewell: Vec<u8>,
}

/// Reads one source. It runs under the bench's lock, so it does no I/O and reads no clock.
///
/// The field that `feed.stamp_field()` names makes no channel. Hand its raw number, anywhere in its
/// record, to `feed.stamp(Stamp { count, bits })`, with the counter's width; the feed does the rest.
pub trait Decoder: Send + 'static {
    /// Cuts one connection's stream into records, and holds what is half read.
    type Framer: Send;

    /// Whether its bytes are never text. It then also finds a polled instrument's answers itself.
    const IS_BINARY: bool = false;

    /// What has been read and rejected so far.
    fn log(&self) -> &Log;

    /// Why bytes arrive and make no samples, and the mend.
    fn trouble(&self) -> Option<String> {
        None
    }

    /// Counts and lists a record that the transport turns away.
    fn refuse(&mut self, record: &[u8], reason: &'static str, now: Moment);

    /// Reads bytes whose end ends a record.
    fn packet(&mut self, bytes: &[u8], from: Sender<'_>, now: Moment, feed: &mut Feed<'_>);

    /// The framer of a new connection.
    fn framer(&self, peer: Option<IpAddr>) -> Self::Framer;

    /// Forgets a cut record. With `mid_flow`, the bytes to come may start inside another.
    fn opened(&mut self, framer: &mut Self::Framer, mid_flow: bool);

    /// Whether a record is half read. Only then is it told of a pause or a close.
    fn holds_bytes(framer: &Self::Framer) -> bool;

    /// Reads what a connection has brought.
    fn stream(
        &mut self,
        framer: &mut Self::Framer,
        piece: Piece<'_>,
        now: Moment,
        feed: &mut Feed<'_>,
    );
}

/// Where a packet came from.
#[derive(Clone, Copy)]
pub enum Sender<'a> {
    Peer(SocketAddr),
    Topic(&'a str),
}

impl<'a> Sender<'a> {
    fn peer(self) -> Option<IpAddr> {
        match self {
            Self::Peer(peer) => Some(peer.ip()),
            Self::Topic(_) => None,
        }
    }

    fn topic(self) -> &'a str {
        match self {
            Self::Peer(_) => "",
            Self::Topic(topic) => topic,
        }
    }
}

/// What a connection brings.
#[derive(Clone, Copy)]
pub enum Piece<'a> {
    /// The next bytes, which may be split anywhere.
    Bytes(&'a [u8]),
    /// A polled instrument's whole answer.
    Answer(&'a [u8], &'a Query),
    /// How a Modbus request ended.
    Registers(&'a Block, Answer<'a>),
    /// Nothing has come for a while.
    Pause,
    /// An end that may have cut off its last record.
    Closed,
    /// Its proper end, which also ends its last record.
    End,
}

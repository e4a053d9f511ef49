//! Turns a source's bytes into samples. Any decoder works behind any transport.

mod connections;
pub mod text;

use std::fmt::Debug;
use std::net::{IpAddr, SocketAddr};
use std::path::Path;
use std::sync::Arc;

pub use connections::{AnyDecoder, erase};

use super::source::Comparable;
use super::stream::Query;
use crate::base::clock::Moment;
use crate::base::keys::{Result, Table};
use crate::decode::Log;
use crate::model::bench::Feed;

/// Each is chosen by its first key. With none of them, a source is text.
const CHOICES: &[Choice] = &[];

/// A decoder's keys in a source's table.
pub struct Choice {
    pub keys: &'static [&'static str],
    /// Is given the folder that relative paths start from.
    pub read: fn(Table<'_>, &Path) -> Result<Arc<dyn Decoding>>,
}

/// The keys of all decoders.
pub fn keys() -> Vec<&'static str> {
    let all = [&text::CHOICE].into_iter().chain(CHOICES);
    all.flat_map(|choice| choice.keys).copied().collect()
}

/// The decoding that a source's `table` asks for.
pub fn read(table: Table<'_>, folder: &Path) -> Result<Arc<dyn Decoding>> {
    let is_chosen = |choice: &&Choice| table.field(choice.keys[0]).is_some();
    (CHOICES.iter().find(is_chosen).unwrap_or(&text::CHOICE).read)(table, folder)
}

/// What the bench file says of a decoder.
pub trait Decoding: Comparable + Debug + Send + Sync {
    /// One that has seen nothing. Unnamed columns get `columns_after` before their names.
    fn decoder(&self, columns_after: Option<&str>) -> Box<dyn AnyDecoder>;
}

/// Reads one source. It runs under the bench's lock, so it does no I/O and reads no clock.
///
/// The field that `feed.stamp_field()` names makes no channel. Hand its raw number, anywhere in its
/// record, to `feed.stamp(Stamp { count, bits })`, with the counter's width; the feed does the rest.
pub trait Decoder: Send + 'static {
    /// Cuts one connection's stream into records, and holds what is half read.
    type Framer: Send;

    /// What has been read and rejected so far.
    fn log(&self) -> &Log;

    /// Counts and lists a record that the transport turns away.
    fn refuse(&mut self, record: &[u8], reason: &'static str, now: Moment);

    /// Reads bytes whose end ends a record.
    fn packet(&mut self, bytes: &[u8], from: Sender<'_>, now: Moment, feed: &mut Feed<'_>);

    /// The framer of a new connection.
    fn framer(&self, peer: Option<IpAddr>) -> Self::Framer;

    /// Forgets a cut record. With `mid_flow`, the bytes to come may start inside another.
    fn opened(&mut self, framer: &mut Self::Framer, mid_flow: bool);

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

/// What a connection brings.
#[derive(Clone, Copy)]
pub enum Piece<'a> {
    /// The next bytes, which may be split anywhere.
    Bytes(&'a [u8]),
    /// A polled instrument's whole answer.
    Answer(&'a [u8], &'a Query),
    /// Its proper end, which also ends its last record.
    End,
}

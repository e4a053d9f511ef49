//! What a transport implements to be read as a stream.

use std::io::{self, Write};
use std::time::Duration;

use super::poll::Poll;
use crate::input::source::Transport;

/// A transport that opens one stream.
pub trait StreamTransport: Transport + Clone {
    type Stream: ByteStream;

    /// Opens the stream. The error names the cause and the fix.
    fn open(&self) -> Result<Self::Stream, String>;

    /// Describes the loss of the stream through `error`, and how to fix it.
    fn explain_loss(&self, error: &io::Error) -> String;

    /// Returns how long to listen after opening. Bytes that arrive in that time may be the end of a
    /// record, or a banner. Zero skips the wait: the stream always starts with a whole record.
    fn initial_wait(&self) -> Duration;

    /// Returns the queries for an instrument that answers only when asked.
    fn poll(&self) -> Option<&Poll>;

    /// Returns how long a polled instrument may stay silent before the stream is reopened, if
    /// reopening can help.
    fn silence_limit(&self) -> Option<Duration> {
        None
    }
}

/// An open stream.
pub trait ByteStream {
    /// Waits at most `wait` for bytes. Reading zero bytes means that the stream has ended.
    fn read(&mut self, buffer: &mut [u8], wait: Duration) -> io::Result<usize>;

    /// Returns a second handle for writing, so that a command never waits for a read.
    fn writer(&mut self, wait: Duration) -> io::Result<Box<dyn Write + Send>>;
}

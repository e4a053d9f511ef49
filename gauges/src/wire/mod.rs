//! The wire format, which encodes a frame as a message: either whole, or as its difference from an earlier frame.
//! Browsers and LCD boards receive the same messages. See `docs/internals/wire.md`.

mod image;
mod message;
#[cfg(test)]
pub(crate) mod random;
mod runs;
#[cfg(test)]
mod tests;

pub(crate) use message::take;
pub use message::{Error, MAX_MESSAGE, VERSION};

use crate::frame::Frame;

const WHOLE: u8 = 0;
const DIFFERENCE: u8 = 1;

/// The metadata that is sent with each frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Header {
    /// Identifies the frame, so that a later difference can name it as its base.
    pub number: u32,
    /// The alarm list is not empty.
    pub alarm: bool,
    /// The bench is configured never to show the games when it is idle.
    pub never_idle: bool,
    /// A game is on the screen.
    pub game: bool,
    /// This viewer is playing it.
    pub playing: bool,
    /// The last alarm event that the frame shows: the `up_to` of an acknowledgement.
    pub last_event: u32,
    /// The sounds that start with this frame, a bit each.
    pub sounds: u8,
}

impl Header {
    fn write(&self, kind: u8, out: &mut runs::MessageWriter) {
        let flags = u8::from(self.alarm)
            | u8::from(self.never_idle) << 1
            | u8::from(self.game) << 2
            | u8::from(self.playing) << 3;
        out.bytes(&[VERSION, kind, flags, self.sounds]);
        out.bytes(&self.number.to_le_bytes());
        out.bytes(&self.last_event.to_le_bytes());
    }

    /// Takes the kind and the header off the front of a message.
    fn read(message: &mut &[u8]) -> Result<(u8, Self), Error> {
        let [version] = take(message)?;
        if version != VERSION {
            return Err(Error::Version(version));
        }
        let [kind, flags, sounds] = take(message)?;
        let header = Self {
            number: u32::from_le_bytes(take(message)?),
            last_event: u32::from_le_bytes(take(message)?),
            alarm: flags & 1 != 0,
            never_idle: flags & 2 != 0,
            game: flags & 4 != 0,
            playing: flags & 8 != 0,
            sounds,
        };
        Ok((kind, header))
    }
}

/// Encodes a whole frame, and returns the part of `buffer` that holds the message.
pub fn encode_whole<'a>(
    header: &Header,
    frame: &Frame,
    buffer: &'a mut [u8; MAX_MESSAGE],
) -> &'a [u8] {
    let mut out = runs::MessageWriter::new(buffer);
    header.write(WHOLE, &mut out);
    image::write_changes(&Frame::EMPTY, frame, &mut out);
    out.finish()
}

/// Encodes the difference from `base` to `frame`, and returns the part of `buffer` that holds the message.
pub fn encode_difference<'a>(
    header: &Header,
    base_number: u32,
    base: &Frame,
    frame: &Frame,
    buffer: &'a mut [u8; MAX_MESSAGE],
) -> &'a [u8] {
    let mut out = runs::MessageWriter::new(buffer);
    header.write(DIFFERENCE, &mut out);
    out.bytes(&base_number.to_le_bytes());
    image::write_changes(base, frame, &mut out);
    out.finish()
}

/// Decodes a stream of messages, and holds the newest frame.
#[derive(Clone, Debug, Default)]
pub struct Receiver {
    header: Option<Header>,
    frame: Frame,
}

impl Receiver {
    /// Creates a receiver, which needs a whole frame first.
    pub const fn new() -> Self {
        Self {
            header: None,
            frame: Frame::EMPTY,
        }
    }

    /// Applies one message. On an error nothing has changed.
    pub fn apply(&mut self, mut message: &[u8]) -> Result<Header, Error> {
        let (kind, header) = Header::read(&mut message)?;
        match kind {
            WHOLE => {}
            DIFFERENCE => {
                let base = u32::from_le_bytes(take(&mut message)?);
                if self.header.is_none_or(|held| held.number != base) {
                    return Err(Error::WrongBase);
                }
            }
            _ => return Err(Error::Malformed),
        }
        runs::read(message, image::SIZE, |_| {})?;
        if kind == WHOLE {
            self.frame = Frame::EMPTY;
        }
        image::apply(message, &mut self.frame)?;
        self.header = Some(header);
        Ok(header)
    }

    /// Returns the held frame's header, once there is a frame.
    pub fn header(&self) -> Option<Header> {
        self.header
    }

    /// Returns the held frame, which is [`Frame::EMPTY`] at first.
    pub fn frame(&self) -> &Frame {
        &self.frame
    }
}

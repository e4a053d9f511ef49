//! COBS and SLIP (RFC 1055) byte stuffing, which keep one byte value out of a frame so that it can
//! be the delimiter.

use super::layout::Stuffing;

const SLIP_END: u8 = 0xC0;
const SLIP_ESCAPE: u8 = 0xDB;
const SLIP_ESCAPED_END: u8 = 0xDC;
const SLIP_ESCAPED_ESCAPE: u8 = 0xDD;

impl Stuffing {
    pub(super) fn delimiter(self) -> u8 {
        match self {
            Self::Cobs => 0,
            Self::Slip => SLIP_END,
        }
    }

    /// Decodes `stuffed`, which has no delimiter, into `frame`.
    pub(super) fn undo(self, stuffed: &[u8], frame: &mut Vec<u8>) -> Result<(), &'static str> {
        frame.clear();
        if self == Self::Cobs {
            frame.extend_from_slice(stuffed);
            let length = cobs::decode_in_place(frame)
                .map_err(|_| "not valid COBS: damage, or other stuffing")?;
            frame.truncate(length);
            return Ok(());
        }
        let mut bytes = stuffed.iter();
        while let Some(&byte) = bytes.next() {
            frame.push(match byte {
                SLIP_ESCAPE => match bytes.next() {
                    Some(&SLIP_ESCAPED_END) => SLIP_END,
                    Some(&SLIP_ESCAPED_ESCAPE) => SLIP_ESCAPE,
                    _ => return Err("not valid SLIP: damage, or other stuffing"),
                },
                _ => byte,
            });
        }
        Ok(())
    }
}

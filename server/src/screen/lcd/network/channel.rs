//! The framing and authentication of a panel's messages. It does no I/O.
//!
//! Each end contributes a random nonce to a connection. Every message ends with an HMAC of both nonces, its direction,
//! its number and its body, so the key is never sent, and a message that is damaged, forged or replayed is refused.

use ring::hmac;
use subtle::ConstantTimeEq;

/// The longest body of a message, for which a panel has room.
pub const MAX_BODY: usize = 1400;
/// The length of the greeting with which a panel begins: the magic bytes, a version, a busy flag and its nonce.
pub const GREETING: usize = MAGIC.len() + 2 + NONCE;
pub const NONCE: usize = 16;

const MAGIC: &[u8] = b"BGTP";
const VERSION: u8 = 1;
const TAG: usize = 16;
const FROM_DAEMON: u8 = 0;
const FROM_PANEL: u8 = 1;

/// Why a panel cannot be used. The text follows its address.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    #[error("is no Blockgauge panel. Check the port")]
    Stranger,
    #[error("speaks version {0}, not {VERSION}. Install the component of this release")]
    Version(u8),
    #[error("is linked to another daemon")]
    Busy,
    #[error("has another key. Copy `key` from its YAML")]
    Key,
    #[error("sent a damaged message")]
    Damaged,
}

/// The daemon's end of one connection.
pub struct Channel {
    key: hmac::Key,
    /// The panel's nonce, and then the daemon's.
    nonces: Vec<u8>,
    sent: u64,
    received: u64,
}

impl Channel {
    /// Reads a panel's greeting, and returns the answer to it: `nonce`, and an empty message that proves the key.
    pub fn open(
        key: &[u8],
        greeting: &[u8; GREETING],
        nonce: [u8; NONCE],
    ) -> Result<(Self, Vec<u8>), Refusal> {
        let panel_nonce = match greeting.strip_prefix(MAGIC) {
            Some([VERSION, 0, nonce @ ..]) => nonce,
            Some([VERSION, ..]) => return Err(Refusal::Busy),
            Some(&[other, ..]) => return Err(Refusal::Version(other)),
            _ => return Err(Refusal::Stranger),
        };
        let mut channel = Self {
            key: hmac::Key::new(hmac::HMAC_SHA256, key),
            nonces: [panel_nonce, &nonce].concat(),
            sent: 0,
            received: 0,
        };
        let mut answer = nonce.to_vec();
        channel.seal(&[], &mut answer);
        Ok((channel, answer))
    }

    /// Appends the message with this body to `out`.
    pub fn seal(&mut self, body: &[u8], out: &mut Vec<u8>) {
        out.extend((body.len() as u16).to_le_bytes());
        out.extend(body);
        out.extend(&self.tag(FROM_DAEMON, self.sent, body).as_ref()[..TAG]);
        self.sent += 1;
    }

    /// Takes the first message off `bytes` and returns its body, or `None` if it is not complete yet.
    pub fn unseal(&mut self, bytes: &mut Vec<u8>) -> Result<Option<Vec<u8>>, Refusal> {
        let Some((length, rest)) = bytes.split_first_chunk() else {
            return Ok(None);
        };
        let length = usize::from(u16::from_le_bytes(*length));
        if length > MAX_BODY {
            return Err(Refusal::Damaged);
        }
        let Some((body, tag)) = rest.get(..length + TAG).map(|all| all.split_at(length)) else {
            return Ok(None);
        };
        let expected = self.tag(FROM_PANEL, self.received, body);
        if !bool::from(tag.ct_eq(&expected.as_ref()[..TAG])) {
            return Err(match self.received {
                0 => Refusal::Key,
                _ => Refusal::Damaged,
            });
        }
        self.received += 1;
        let body = body.to_vec();
        bytes.drain(..2 + length + TAG);
        Ok(Some(body))
    }

    fn tag(&self, direction: u8, number: u64, body: &[u8]) -> hmac::Tag {
        let mut context = hmac::Context::with_key(&self.key);
        for part in [&self.nonces[..], &[direction], &number.to_le_bytes(), body] {
            context.update(part);
        }
        context.sign()
    }
}

//! The layouts of a source's frames, as the bench file describes them.

use serde::Deserialize;

use super::check::{self, Check};
use crate::decode::Label;
use crate::decode::raw::{Order, Scaling, Type};

/// The longest frame.
pub const MAX_FRAME_BYTES: usize = 8192;

/// The kinds of frame that one source sends. No kind's sync is the start of another's.
#[derive(Clone, Debug, PartialEq)]
pub struct Layouts {
    pub kinds: Vec<Layout>,
    pub stuffing: Option<Stuffing>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Stuffing {
    Cobs,
    Slip,
}

/// One kind of frame: a sync, fields, a check and a tail.
#[derive(Clone, Debug, PartialEq)]
pub struct Layout {
    pub sync: Vec<u8>,
    pub order: Order,
    pub fields: Vec<Field>,
    pub check: Option<Check>,
    /// The offset of the first byte that the check covers.
    pub check_from: usize,
    pub check_order: Order,
    /// The fixed bytes that end the frame.
    pub tail: Vec<u8>,
    /// The length of the whole frame, before any stuffing.
    pub length: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Field {
    /// The field's offset from the start of the sync.
    pub start: usize,
    pub kind: Type,
    pub scaling: Scaling,
    pub label: Label,
}

impl Layouts {
    /// Returns the kind of frame whose sync starts `bytes`.
    #[inline]
    pub fn kind_at(&self, bytes: &[u8]) -> Option<&Layout> {
        self.kinds.iter().find(|kind| kind.starts(bytes))
    }

    /// Whether `bytes` start with a sync, or end inside one.
    #[inline]
    pub fn may_start(&self, bytes: &[u8]) -> bool {
        self.kinds.iter().any(|kind| kind.agrees_with(bytes))
    }

    /// Returns the only kind, if there is just one. A frame with a damaged sync must be of that
    /// kind.
    pub fn only_kind(&self) -> Option<&Layout> {
        self.kinds.first().filter(|_| self.kinds.len() == 1)
    }

    pub fn labels(&self) -> impl Iterator<Item = &Label> {
        self.kinds
            .iter()
            .flat_map(|kind| &kind.fields)
            .map(|field| &field.label)
    }
}

impl Layout {
    /// Whether `bytes` start with its whole sync.
    #[inline]
    pub fn starts(&self, bytes: &[u8]) -> bool {
        bytes.len() >= self.sync.len() && self.agrees_with(bytes)
    }

    #[inline]
    fn agrees_with(&self, bytes: &[u8]) -> bool {
        self.sync.iter().zip(bytes).all(|(sync, byte)| sync == byte)
    }

    /// Whether `frame`, which has this kind's length, has its tail and passes its check.
    #[inline]
    pub fn is_valid(&self, frame: &[u8]) -> bool {
        self.has_tail(frame)
            && self.check.as_ref().is_none_or(|check| {
                let frame = self.without_tail(frame);
                let (covered, sent) = frame.split_at(frame.len() - check.bytes());
                check.of(&covered[self.check_from..]) == check::number(sent, self.check_order)
            })
    }

    #[inline]
    pub fn has_tail(&self, frame: &[u8]) -> bool {
        self.tail.is_empty() || frame.ends_with(&self.tail)
    }

    #[inline]
    pub fn without_tail<'a>(&self, frame: &'a [u8]) -> &'a [u8] {
        &frame[..frame.len() - self.tail.len()]
    }

    /// Whether bytes that are no frame almost never pass the check. A sum of any width is weak,
    /// since small numbers have small sums.
    pub fn has_strong_check(&self) -> bool {
        matches!(&self.check, Some(check @ Check::Crc(..)) if check.bits() >= 16)
    }
}

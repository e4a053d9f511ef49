//! Finds frames in a stream by their sync bytes, which may also occur inside their data.

use super::layout::{Layout, Layouts};

/// What [`search`] found at the start of some bytes.
pub enum Found<'a> {
    Frame(&'a Layout),
    /// A frame's worth of bytes that fails its check, or lacks its tail.
    BadCheck(&'a Layout),
    /// The start of a frame, with another frame where its end should be.
    Cut(&'a Layout),
    /// This many bytes that start no frame.
    Stray(usize),
    /// More bytes are needed to decide.
    Pending,
}

/// Classifies the start of `bytes`. With `is_paused`, no more will come soon, so a complete frame
/// is decided without waiting for them.
#[inline]
pub fn search<'a>(layouts: &'a Layouts, bytes: &[u8], is_paused: bool) -> Found<'a> {
    let Some(kind) = layouts.kind_at(bytes) else {
        return match (0..bytes.len()).find(|&at| layouts.may_start(&bytes[at..])) {
            Some(0) => Found::Pending,
            Some(at) => Found::Stray(at),
            None if bytes.is_empty() => Found::Pending,
            None => Found::Stray(bytes.len()),
        };
    };
    let Some((frame, after)) = bytes.split_at_checked(kind.length) else {
        return Found::Pending;
    };
    if !kind.is_valid(frame) {
        Found::BadCheck(kind)
    } else if kind.has_strong_check() || layouts.kind_at(after).is_some() {
        Found::Frame(kind)
    } else {
        resolve_overlap(layouts, kind, bytes, is_paused)
    }
}

/// Decides on a frame that may have passed a weak check by chance, and that no sync follows yet. It
/// is accepted unless a more convincing frame starts inside it.
fn resolve_overlap<'a>(
    layouts: &'a Layouts,
    kind: &'a Layout,
    bytes: &[u8],
    is_paused: bool,
) -> Found<'a> {
    let mut found = Found::Frame(kind);
    for start in 1..kind.length {
        match starts_frame(layouts, &bytes[start..], is_paused) {
            Some(true) => return Found::Cut(kind),
            None if !is_paused => found = Found::Pending,
            _ => {}
        }
    }
    found
}

/// Returns whether a convincing frame starts `bytes`, or `None` if that depends on bytes to come.
fn starts_frame(layouts: &Layouts, bytes: &[u8], is_paused: bool) -> Option<bool> {
    if !layouts.may_start(bytes) {
        return Some(false);
    }
    let kind = layouts.kind_at(bytes)?;
    let (frame, after) = bytes.split_at_checked(kind.length)?;
    if kind.check.is_some() || !kind.has_tail(frame) {
        Some(kind.is_valid(frame))
    } else if layouts.kind_at(after).is_some() || is_paused {
        Some(layouts.may_start(after))
    } else {
        (!layouts.may_start(after)).then_some(false)
    }
}

//! A published frame and its status. Each wire encoding is computed once and shared by the frame's viewers.

use std::sync::{Arc, OnceLock};

use blockgauge_gauges::frame::Frame;
use blockgauge_gauges::wire::{self, Header, MAX_MESSAGE};
use bytes::Bytes;
use serde::Serialize;
use ts_rs::TS;

use crate::model::bench::{Alarm, Level, Span};
use crate::screen::test_input::TestStatus;
use crate::screen::views::Region;

/// The `showing` field of a picture that shows a verdict.
pub(super) const SHOWING_VERDICT: &str = "verdict";
/// The `showing` field of the welcome screen.
pub(super) const SHOWING_WELCOME: &str = "welcome";

/// One frame of one view.
#[derive(Debug)]
pub struct Picture {
    /// The frame's number and flags.
    pub header: Header,
    /// The cells, glyphs and colours.
    pub frame: Arc<Frame>,
    pub(crate) status: Arc<Status>,
    /// The number of the view's previous frame, and the encoded difference from it.
    difference: Option<(u32, Bytes)>,
    whole: OnceLock<Bytes>,
}

impl Picture {
    pub(super) fn new(
        header: Header,
        frame: Frame,
        status: Arc<Status>,
        before: Option<&Self>,
    ) -> Self {
        let mut picture = Self {
            header,
            frame: Arc::new(frame),
            status,
            difference: None,
            whole: OnceLock::new(),
        };
        picture.difference =
            before.map(|before| (before.header.number, picture.message(Some(before))));
        picture
    }

    /// Returns the wire message for a viewer that already has `held`: a difference from it, or else the whole frame.
    pub fn message(&self, held: Option<&Self>) -> Bytes {
        match (held, &self.difference) {
            (Some(held), Some((base, shared))) if held.header.number == *base => shared.clone(),
            (Some(held), _) => {
                let mut buffer = [0; MAX_MESSAGE];
                let own = wire::encode_difference(
                    &self.header,
                    held.header.number,
                    &held.frame,
                    &self.frame,
                    &mut buffer,
                );
                Bytes::copy_from_slice(own)
            }
            (None, _) => {
                let encode = || {
                    Bytes::copy_from_slice(wire::encode_whole(
                        &self.header,
                        &self.frame,
                        &mut [0; MAX_MESSAGE],
                    ))
                };
                self.whole.get_or_init(encode).clone()
            }
        }
    }
}

/// The JSON message that describes a picture: its view, pages, gauge positions, game and alarm counts.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub(crate) struct Status {
    /// The view that the viewer chose.
    pub view: String,
    /// What that view shows at present, such as a page, the demo or a verdict.
    pub showing: String,
    #[ts(type = "string")]
    pub span: Span,
    /// The screen size, as in `30x16`. It is left out for the full size.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub size: Option<String>,
    pub title: String,
    pub pages: Arc<[String]>,
    pub gauges: Vec<Region>,
    pub game: Option<GameStatus>,
    pub alarms: AlarmStatus,
    /// It is left out unless a test is running.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub test: Option<TestStatus>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, TS)]
pub(crate) struct GameStatus {
    pub name: &'static str,
    pub playing: bool,
    pub paused: bool,
    pub over: bool,
    /// What left and right, fire and back do now, in a word or two.
    pub steer: &'static str,
    pub fire: &'static str,
    pub back: &'static str,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, TS)]
pub(crate) struct AlarmStatus {
    #[ts(type = "Level | null")]
    pub level: Option<Level>,
    pub count: usize,
    pub unacknowledged: usize,
    /// How many of `count`, and below of `unacknowledged`, are only warnings.
    pub warnings: usize,
    pub unacknowledged_warnings: usize,
}

impl AlarmStatus {
    pub fn of<'a>(list: impl Iterator<Item = &'a Alarm> + Clone) -> Self {
        let new = list.clone().filter(|alarm| alarm.awaits_acknowledgement());
        let is_warning = |alarm: &&Alarm| alarm.level == Level::Warning;
        Self {
            level: list.clone().map(|alarm| alarm.level).max(),
            count: list.clone().count(),
            unacknowledged: new.clone().count(),
            warnings: list.filter(is_warning).count(),
            unacknowledged_warnings: new.filter(is_warning).count(),
        }
    }
}

//! The key bindings of a terminal viewer.

use std::fs::File;
use std::io::Write;
use std::time::Duration;

use blockgauge_gauges::Grid;
use blockgauge_gauges::games::{Buttons, Kind};
use blockgauge_gauges::link::Input;
use crossterm::event::{KeyCode, KeyEvent, KeyEventKind, KeyModifiers};
use jiff::{Timestamp, tz::TimeZone};
use tokio::time::Instant;

use super::{Overlay, Terminal, ViewRequest};
use crate::base::view::View;
use crate::screen::views;

/// How long a game button stays down after a key press. It is longer than the gap between a held key's repeats.
const HOLD: Duration = Duration::from_millis(120);
const PICTURE_SCALE: u32 = 4;
const ABORT_PRESSES: u8 = 2;

impl Terminal {
    pub(super) fn press(&mut self, key: KeyEvent) -> Option<ViewRequest> {
        let code = match key.code {
            _ if key.kind == KeyEventKind::Release => return None,
            KeyCode::Char('l') if key.modifiers == KeyModifiers::CONTROL => {
                self.console.invalidate();
                return None;
            }
            _ if !(key.modifiers - KeyModifiers::SHIFT).is_empty() => return None,
            KeyCode::Char(letter) => KeyCode::Char(letter.to_ascii_lowercase()),
            code => code,
        };
        let was_open = self.overlay.take();
        let now = Instant::now().into_std();
        match code {
            KeyCode::Char(key @ ('y' | 'n')) if was_open.is_none() && self.frozen.is_none() => {
                return self
                    .test_input
                    .press_answer(key == 'y', now)
                    .map(ViewRequest::Test);
            }
            KeyCode::Char('x') if self.test_input.shows_test() => {
                let abort = self.test_input.press_abort(ABORT_PRESSES, now);
                self.note = None;
                if abort.is_none() {
                    self.show_note("X twice aborts the test");
                }
                return abort.map(ViewRequest::Test);
            }
            _ => self.test_input.press_other(now),
        }
        let header = self.picture.as_ref().map(|picture| picture.0);
        let header = header.unwrap_or_default();
        match code {
            KeyCode::Char('?') => self.overlay = Some(Overlay::Keys).filter(|_| was_open.is_none()),
            KeyCode::Char('l') if was_open != Some(Overlay::Log) => {
                self.overlay = Some(Overlay::Log)
            }
            KeyCode::Esc if was_open.is_some() => {}
            KeyCode::Char('p') if header.playing => {
                let is_paused = self.status.game.is_some_and(|game| game.paused);
                return Some(ViewRequest::Pause(!is_paused));
            }
            KeyCode::Char('p') if self.frozen.is_some() => self.frozen = None,
            KeyCode::Char('p') => self.frozen = self.picture.clone().map(|picture| picture.1),
            KeyCode::Char('m') => self.switch_sound(),
            _ if self.lost.is_some() => {}
            KeyCode::Char(' ') if header.game => {
                self.frozen = None;
                return self.hold(Buttons::FIRE);
            }
            _ if header.playing => return self.play(code),
            KeyCode::Char('s') => self.save(),
            KeyCode::Char('a') => {
                return Some(ViewRequest::Input(Input::Acknowledge(self.seen_event()?)));
            }
            KeyCode::Down | KeyCode::Tab => self.choose(1),
            KeyCode::Up | KeyCode::BackTab => self.choose(-1),
            _ => return self.navigate(code).inspect(|_| self.frozen = None),
        }
        (header.playing && self.overlay.is_some()).then_some(ViewRequest::Pause(true))
    }

    fn navigate(&mut self, code: KeyCode) -> Option<ViewRequest> {
        let view = match code {
            KeyCode::Left => return Some(ViewRequest::Input(Input::Turn(-1))),
            KeyCode::Right => return Some(ViewRequest::Input(Input::Turn(1))),
            KeyCode::Enter => format!("channel/{}", self.chosen_area()?.channel),
            KeyCode::Esc | KeyCode::Char('1') => View::Auto.to_string(),
            KeyCode::Char('2') => View::Alarms.to_string(),
            KeyCode::Char('3') => View::Sources.to_string(),
            KeyCode::Char('4') => {
                let shown = self.status.view.strip_prefix("game/");
                let next = shown.and_then(Kind::from_name).map(Kind::next);
                View::Game(next.unwrap_or(Kind::ALL[0])).to_string()
            }
            _ => return None,
        };
        self.chosen = None;
        self.wants_game = view.starts_with("game/");
        Some(match self.ask_size() {
            Some(grid) => ViewRequest::Size(grid, Some(view)),
            None => ViewRequest::View(view),
        })
    }

    /// Handles a key during a game. Letters do nothing here, so that a player who tries W, A, S and D cannot
    /// acknowledge the alarm that has just paused the game.
    fn play(&mut self, code: KeyCode) -> Option<ViewRequest> {
        match code {
            KeyCode::Left => self.hold(Buttons::LEFT),
            KeyCode::Right => self.hold(Buttons::RIGHT),
            KeyCode::Up => self.hold(Buttons::UP),
            KeyCode::Esc => self.hold(Buttons::BACK),
            KeyCode::Char('4') => Some(ViewRequest::Pause(true)),
            _ => self.navigate(code),
        }
    }

    fn hold(&mut self, button: Buttons) -> Option<ViewRequest> {
        self.held = Some((Instant::now() + HOLD, button));
        Some(ViewRequest::Input(Input::Buttons(button.0)))
    }

    fn choose(&mut self, step: isize) {
        let areas = &self.status.gauges;
        let mut channels = areas.iter().map(|area| Some(&area.channel));
        let index = match channels.position(|channel| channel == self.chosen.as_ref()) {
            Some(index) => index as isize + step,
            None => step.min(0),
        };
        let index = index.checked_rem_euclid(areas.len() as isize);
        self.chosen = index.map(|index| areas[index as usize].channel.clone());
    }

    fn switch_sound(&mut self) {
        self.bell_at = self.bell_at.xor(Some(Instant::now()));
        self.show_note(match self.bell_at {
            Some(_) => "The bell rings for new alarms",
            None => "The bell is off",
        });
    }

    fn save(&mut self) {
        let Some(frame) = self.frame() else { return };
        let time = TimeZone::system().to_datetime(Timestamp::now());
        let name = format!("blockgauge-{}.png", time.strftime("%Y%m%d-%H%M%S"));
        let picture = views::png(&frame, Grid::FULL, PICTURE_SCALE);
        match File::create_new(&name).and_then(|mut file| file.write_all(&picture)) {
            Ok(()) => self.show_note(format!("Saved {name}")),
            Err(error) => self.show_note(format!("Cannot save {name}: {error}")),
        }
    }
}

//! What each key does.

use std::fs::File;
use std::io::Write;
use std::time::Duration;

use blockgauge_gauges::games::{Buttons, Kind};
use blockgauge_gauges::link::Input;
use crossterm::event::{KeyCode, KeyEvent, KeyEventKind, KeyModifiers};
use jiff::{Timestamp, tz::TimeZone};
use tokio::time::Instant;

use super::{Sheet, Terminal, Wish};
use crate::base::view::View;
use crate::screen::views;

/// Longer than the gap between a held key's repeats.
const HOLD: Duration = Duration::from_millis(120);
const PICTURE_SCALE: u32 = 4;

pub(super) fn is_quit(key: KeyEvent) -> bool {
    let with_control = key.modifiers.contains(KeyModifiers::CONTROL);
    matches!(
        (key.code, with_control),
        (KeyCode::Char('q' | 'Q'), false) | (KeyCode::Char('c'), true)
    )
}

impl Terminal {
    pub(super) fn press(&mut self, key: KeyEvent) -> Option<Wish> {
        let code = match key.code {
            _ if key.kind == KeyEventKind::Release => return None,
            KeyCode::Char('l') if key.modifiers == KeyModifiers::CONTROL => {
                self.console.forget();
                return None;
            }
            _ if !(key.modifiers - KeyModifiers::SHIFT).is_empty() => return None,
            KeyCode::Char(letter) => KeyCode::Char(letter.to_ascii_lowercase()),
            code => code,
        };
        let was_open = self.sheet.take();
        let header = self.picture.as_ref().map(|picture| picture.0);
        let header = header.unwrap_or_default();
        match code {
            KeyCode::Char('?') => self.sheet = Some(Sheet::Keys).filter(|_| was_open.is_none()),
            KeyCode::Char('l') if was_open != Some(Sheet::Log) => self.sheet = Some(Sheet::Log),
            KeyCode::Esc if was_open.is_some() => {}
            KeyCode::Char('p') if header.playing => {
                let is_paused = self.outline.game.is_some_and(|game| game.paused);
                return Some(Wish::Pause(!is_paused));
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
            KeyCode::Char('a') => return Some(Wish::Input(Input::Acknowledge(self.seen_event()?))),
            KeyCode::Down | KeyCode::Tab => self.choose(1),
            KeyCode::Up | KeyCode::BackTab => self.choose(-1),
            _ => return self.navigate(code).inspect(|_| self.frozen = None),
        }
        (header.playing && self.sheet.is_some()).then_some(Wish::Pause(true))
    }

    fn navigate(&mut self, code: KeyCode) -> Option<Wish> {
        let view = match code {
            KeyCode::Left => return Some(Wish::Input(Input::Turn(-1))),
            KeyCode::Right => return Some(Wish::Input(Input::Turn(1))),
            KeyCode::Enter => format!("channel/{}", self.chosen_place()?.channel),
            KeyCode::Esc | KeyCode::Char('1') => View::Auto.to_string(),
            KeyCode::Char('2') => View::Alarms.to_string(),
            KeyCode::Char('3') => View::Sources.to_string(),
            KeyCode::Char('4') => {
                let shown = self.outline.view.strip_prefix("game/");
                let next = shown.and_then(Kind::from_name).map(Kind::next);
                View::Game(next.unwrap_or(Kind::ALL[0])).to_string()
            }
            _ => return None,
        };
        self.chosen = None;
        self.wants_game = view.starts_with("game/");
        Some(match self.ask_size() {
            Some(grid) => Wish::Size(grid, Some(view)),
            None => Wish::View(view),
        })
    }

    /// A player who reaches for W, A, S and D must not acknowledge the alarm that has just paused the game.
    fn play(&mut self, code: KeyCode) -> Option<Wish> {
        match code {
            KeyCode::Left => self.hold(Buttons::LEFT),
            KeyCode::Right => self.hold(Buttons::RIGHT),
            KeyCode::Up => self.hold(Buttons::UP),
            KeyCode::Esc => self.hold(Buttons::BACK),
            KeyCode::Char('4') => Some(Wish::Pause(true)),
            _ => self.navigate(code),
        }
    }

    fn hold(&mut self, button: Buttons) -> Option<Wish> {
        self.held = Some((Instant::now() + HOLD, button));
        Some(Wish::Input(Input::Buttons(button.0)))
    }

    fn choose(&mut self, step: isize) {
        let places = &self.outline.gauges;
        let mut channels = places.iter().map(|place| Some(&place.channel));
        let index = match channels.position(|channel| channel == self.chosen.as_ref()) {
            Some(index) => index as isize + step,
            None => step.min(0),
        };
        let index = index.checked_rem_euclid(places.len() as isize);
        self.chosen = index.map(|index| places[index as usize].channel.clone());
    }

    fn switch_sound(&mut self) {
        self.bell_at = self.bell_at.xor(Some(Instant::now()));
        self.tell(match self.bell_at {
            Some(_) => "The bell rings for new alarms",
            None => "The bell is off",
        });
    }

    fn save(&mut self) {
        let Some(frame) = self.frame() else { return };
        let time = TimeZone::system().to_datetime(Timestamp::now());
        let name = format!("blockgauge-{}.png", time.strftime("%Y%m%d-%H%M%S"));
        let picture = views::png(&frame, PICTURE_SCALE);
        match File::create_new(&name).and_then(|mut file| file.write_all(&picture)) {
            Ok(()) => self.tell(format!("Saved {name}")),
            Err(error) => self.tell(format!("Cannot save {name}: {error}")),
        }
    }
}

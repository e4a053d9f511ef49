//! What a board's four buttons ask of the daemon while it draws the screen.

use super::Input;
use crate::{arcade::PressGuard, games::Buttons, wire::Header};

/// Held buttons are repeated, so that a lost release does not stick.
const REPEAT_MS: u64 = 250;

/// Turns presses into requests to the daemon. What a button means depends on the frame that is shown.
#[derive(Debug, Default)]
pub struct Controls {
    shown: Header,
    /// Restarted by each new alarm event and each press, so that a player cannot acknowledge an alarm by accident.
    quiet: PressGuard,
    reported: Buttons,
    reported_at: u64,
}

impl Controls {
    /// Notes the frame that is about to be painted.
    pub fn show(&mut self, header: Header, now: u64) {
        if header.last_event != self.shown.last_event {
            self.quiet.restart(1000 * now);
        }
        self.shown = header;
    }

    /// Returns the requests to send to the daemon now.
    pub fn inputs(
        &mut self,
        held: Buttons,
        pressed: Buttons,
        now: u64,
    ) -> impl Iterator<Item = Input> + use<> {
        let Header {
            alarm,
            game,
            playing,
            last_event,
            ..
        } = self.shown;
        let noticed = !playing || self.quiet.is_over(1000 * now);
        if !pressed.is_empty() {
            self.quiet.restart(1000 * now);
        }
        let on = |button, input| pressed.contains(button).then_some(input);
        let for_game = match (playing, game && !alarm) {
            (true, _) => held,
            (false, true) => Buttons(held.0 & Buttons::FIRE.0),
            (false, false) => Buttons::NONE,
        };
        let report = for_game != self.reported || playing && now - self.reported_at >= REPEAT_MS;
        if report {
            (self.reported, self.reported_at) = (for_game, now);
        }
        [
            on(Buttons::FIRE, Input::Acknowledge(last_event)).filter(|_| alarm && noticed),
            on(Buttons::LEFT, Input::Turn(-1)).filter(|_| !playing),
            on(Buttons::RIGHT, Input::Turn(1)).filter(|_| !playing),
            on(Buttons::BACK, Input::Back).filter(|_| !playing),
            report.then_some(Input::Buttons(for_game.0)),
        ]
        .into_iter()
        .flatten()
    }
}

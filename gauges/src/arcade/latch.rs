//! Buffers button presses, which can come at any time, until the next game step.

use crate::games::Buttons;

/// Remembers presses between steps, so that one shorter than a step still counts.
#[derive(Clone, Copy, Debug, Default)]
pub struct ButtonLatch {
    held: Buttons,
    /// The buttons that were pressed, and not yet given to a step.
    pending: Buttons,
    /// The buttons that the last step was given.
    taken: Buttons,
}

impl ButtonLatch {
    /// Notes the buttons that are down now.
    pub fn set(&mut self, held: Buttons) {
        self.pending |= held.since(self.held);
        self.held = held;
    }

    /// Returns the buttons for one step.
    pub fn take(&mut self) -> Buttons {
        // A button that was released and pressed again is up for a step, so the game sees both presses.
        let again = Buttons(self.pending.0 & self.taken.0);
        self.taken = (self.held | self.pending).since(again);
        self.pending = again;
        self.taken
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn three_steps(latch: &mut ButtonLatch) -> [Buttons; 3] {
        [latch.take(), latch.take(), latch.take()]
    }

    #[test]
    fn a_press_shorter_than_a_step_counts_once() {
        let mut latch = ButtonLatch::default();
        latch.set(Buttons::FIRE);
        latch.set(Buttons::NONE);
        assert_eq!(
            three_steps(&mut latch),
            [Buttons::FIRE, Buttons::NONE, Buttons::NONE]
        );
    }

    #[test]
    fn a_held_button_lasts_until_it_is_released() {
        let mut latch = ButtonLatch::default();
        latch.set(Buttons::LEFT);
        assert_eq!(three_steps(&mut latch), [Buttons::LEFT; 3]);
        latch.set(Buttons::NONE);
        assert_eq!(latch.take(), Buttons::NONE);
    }

    #[test]
    fn presses_in_two_steps_running_stay_two_presses() {
        let mut latch = ButtonLatch::default();
        latch.set(Buttons::BACK);
        assert_eq!(latch.take(), Buttons::BACK);
        for held in [Buttons::NONE, Buttons::BACK, Buttons::NONE] {
            latch.set(held);
        }
        assert_eq!(
            three_steps(&mut latch),
            [Buttons::NONE, Buttons::BACK, Buttons::NONE]
        );
    }
}

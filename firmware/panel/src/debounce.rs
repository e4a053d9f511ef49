//! Debounces the four buttons.

use blockgauge_gauges::games::Buttons;

/// A contact bounces for less than this.
const BOUNCE_MS: u64 = 20;

/// Debounces the buttons: a change counts at once, and further ones are ignored for [`BOUNCE_MS`].
pub struct Debouncer {
    /// The buttons that are down.
    pub held: Buttons,
    settles_at: u64,
}

impl Debouncer {
    pub const fn new(held: Buttons) -> Self {
        Self {
            held,
            settles_at: 0,
        }
    }

    /// Takes the raw state of the contacts, and returns the buttons that have just gone down.
    pub fn read(&mut self, contacts: Buttons, now: u64) -> Buttons {
        if now < self.settles_at || contacts == self.held {
            return Buttons::NONE;
        }
        let pressed = Buttons(contacts.0 & !self.held.0);
        (self.held, self.settles_at) = (contacts, now + BOUNCE_MS);
        pressed
    }
}

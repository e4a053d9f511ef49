//! Blockgauge on a Raspberry Pi Pico with an ST7789 or SSD1306 panel. Each binary names one panel's pins.

#![no_std]

mod bench;
mod bus;
mod glass;
mod lcd;
mod oled;
mod pico;
mod ports;
mod sensors;

use embassy_rp::gpio::AnyPin;
use embassy_rp::peripherals::{PIN_0, PIN_1, UART0, USB, WATCHDOG};
use embassy_rp::{Peri, spi};
// A panic stops the feeding, and the watchdog restarts the board.
use panic_halt as _;

pub use bench::BENCH;
pub use blockgauge_panel::Buttons;
pub use bus::Bus;
pub use glass::Glass;
pub use lcd::Lcd;
pub use pico::Pico;
pub use sensors::Sensors;

/// A Pico with a panel of 320 × 240. [`Pico`] takes any panel.
pub struct Board {
    /// The panel's bus.
    pub bus: Bus,
    /// The panel's reset line, if it has one.
    pub reset: Option<Peri<'static, AnyPin>>,
    /// High lights the panel.
    pub backlight: Peri<'static, AnyPin>,
    /// Left, right, fire and back, each closing to ground.
    pub buttons: [Peri<'static, AnyPin>; 4],
    /// The USB controller.
    pub usb: Peri<'static, USB>,
    /// The UART, with its transmit and receive pins.
    pub uart: (
        Peri<'static, UART0>,
        Peri<'static, PIN_0>,
        Peri<'static, PIN_1>,
    ),
    /// The watchdog.
    pub watchdog: Peri<'static, WATCHDOG>,
}

/// The fastest that the RP2040 drives SPI: half its clock.
pub fn spi_config() -> spi::Config {
    let mut config = spi::Config::default();
    config.frequency = 62_500_000;
    config
}

impl Board {
    /// Starts the panel and runs for ever.
    pub async fn run(self) {
        let [left, right, fire, back] = self.buttons;
        let contacts = [
            (Buttons::LEFT, left),
            (Buttons::RIGHT, right),
            (Buttons::FIRE, fire),
            (Buttons::BACK, back),
        ];
        let lcd = Lcd {
            glass: Glass::BOTH_320X240,
            bus: self.bus,
            reset: self.reset,
            backlight: self.backlight,
        };
        let pico = Pico::new(contacts, self.usb, self.uart, self.watchdog);
        pico.run_on_lcd(lcd).await;
    }
}

//! Blockgauge on a Raspberry Pi Pico with a 320 × 240 ST7789 panel. Each binary names one panel's pins.

#![no_std]

mod bus;
mod glass;
mod ports;

use blockgauge_panel::{Buttons, Hardware, Port};
use embassy_futures::join::join3;
use embassy_rp::gpio::{AnyPin, Input, Level, Output, Pull};
use embassy_rp::peripherals::{PIN_0, PIN_1, UART0, USB, WATCHDOG};
use embassy_rp::{Peri, spi, watchdog::Watchdog};
use embassy_time::{Delay, Duration, Timer};
use mipidsi::options::{ColorInversion, Orientation, Rotation};
// A panic stops the feeding, and the watchdog restarts the board.
use panic_halt as _;

pub use bus::Bus;

const WATCHDOG_AFTER: Duration = Duration::from_secs(1);

/// A Pico and the way its panel is wired.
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
        let mut pico = Pico {
            buttons: self.buttons.map(|pin| Input::new(pin, Pull::Up)),
            watchdog: Watchdog::new(self.watchdog),
            backlight: Output::new(self.backlight, Level::Low),
        };
        pico.watchdog.start(WATCHDOG_AFTER);

        let mut reset = self.reset.map(|pin| Output::new(pin, Level::Low));
        if let Some(reset) = &mut reset {
            Timer::after_millis(1).await;
            reset.set_high();
            Timer::after_millis(120).await;
        }
        let mut display = mipidsi::Builder::new(glass::Glass, self.bus)
            .orientation(Orientation::new().rotate(Rotation::Deg90))
            .invert_colors(ColorInversion::Inverted)
            .init(&mut Delay)
            .expect("the size is the model's own, and the bus cannot fail");

        let ports = [Port::default(), Port::default()];
        let (uart, tx, rx) = self.uart;
        join3(
            ports::serve_usb(self.usb, &ports[0]),
            ports::serve_uart(uart, tx, rx, &ports[1]),
            blockgauge_panel::run(&mut display, &ports, &mut pico),
        )
        .await;
    }
}

struct Pico {
    buttons: [Input<'static>; 4],
    watchdog: Watchdog,
    backlight: Output<'static>,
}

impl Hardware for Pico {
    fn buttons(&mut self) -> Buttons {
        [Buttons::LEFT, Buttons::RIGHT, Buttons::FIRE, Buttons::BACK]
            .into_iter()
            .zip(&self.buttons)
            .filter(|(_, contact)| contact.is_low())
            .fold(Buttons::NONE, |held, (button, _)| held | button)
    }

    fn still_running(&mut self) {
        self.watchdog.feed(WATCHDOG_AFTER);
        // Not before now, since the panel powers up full of noise.
        self.backlight.set_high();
    }
}

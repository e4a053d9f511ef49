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

use embassy_rp::spi;
// A panic stops the feeding, and the watchdog restarts the board.
use panic_halt as _;

pub use bench::BENCH;
pub use blockgauge_panel::Buttons;
pub use bus::Bus;
pub use glass::Glass;
pub use lcd::Lcd;
pub use pico::Pico;
pub use sensors::Sensors;

/// Returns the SPI configuration for a panel: the RP2040's fastest, which is half its clock.
pub fn spi_config() -> spi::Config {
    let mut config = spi::Config::default();
    config.frequency = 62_500_000;
    config
}

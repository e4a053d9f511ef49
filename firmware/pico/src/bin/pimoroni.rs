//! The pins of the Pimoroni Pico Display Pack 2.0.

#![no_std]
#![no_main]

use blockgauge_pico::{Bus, Glass, Lcd, pico, spi_config};
use embassy_executor::Spawner;
use embassy_rp::gpio::{Level, Output};
use embassy_rp::{pac, spi::Spi};

#[embassy_executor::main]
async fn main(_spawner: Spawner) {
    let p = embassy_rp::init(Default::default());
    // The RGB LED is lit by a low pin, so the chip's pull-downs would leave it glowing.
    let _led = [
        Output::new(p.PIN_6, Level::High),
        Output::new(p.PIN_7, Level::High),
        Output::new(p.PIN_8, Level::High),
    ];
    let (clock, data_out) = (p.PIN_18, p.PIN_19);
    let spi = Spi::new_blocking_txonly(p.SPI0, clock, data_out, spi_config());
    let select = Output::new(p.PIN_17, Level::High);
    let data_or_command = Output::new(p.PIN_16, Level::High);
    let lcd = Lcd {
        glass: Glass::PIMORONI_320X240,
        bus: Bus::new(spi, pac::SPI0, select, data_or_command),
        reset: None,
        backlight: p.PIN_20.into(),
    };
    // B, Y, X and A.
    let pico = pico!(p, LEFT: PIN_13, RIGHT: PIN_15, FIRE: PIN_14, BACK: PIN_12);
    pico.run_on_lcd(lcd).await;
}

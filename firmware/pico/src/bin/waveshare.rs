//! The pins of the Waveshare Pico-LCD-2.

#![no_std]
#![no_main]

use blockgauge_pico::{Bus, Glass, Lcd, pico, spi_config};
use embassy_executor::Spawner;
use embassy_rp::gpio::{Level, Output};
use embassy_rp::{pac, spi::Spi};

#[embassy_executor::main]
async fn main(_spawner: Spawner) {
    let p = embassy_rp::init(Default::default());
    let (clock, data_out) = (p.PIN_10, p.PIN_11);
    let spi = Spi::new_blocking_txonly(p.SPI1, clock, data_out, spi_config());
    let select = Output::new(p.PIN_9, Level::High);
    let data_or_command = Output::new(p.PIN_8, Level::High);
    let lcd = Lcd {
        glass: Glass::WAVESHARE_320X240,
        bus: Bus::new(spi, pac::SPI1, select, data_or_command),
        reset: Some(p.PIN_12.into()),
        backlight: p.PIN_13.into(),
    };
    // KEY3, KEY2, KEY1 and KEY0.
    let pico = pico!(p, LEFT: PIN_3, RIGHT: PIN_2, FIRE: PIN_17, BACK: PIN_15);
    pico.run_on_lcd(lcd).await;
}

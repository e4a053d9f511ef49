//! The pins of the Waveshare Pico-LCD-2.

#![no_std]
#![no_main]

use blockgauge_pico::{Board, Bus, spi_config};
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
    let board = Board {
        bus: Bus::new(spi, pac::SPI1, select, data_or_command),
        reset: Some(p.PIN_12.into()),
        backlight: p.PIN_13.into(),
        // KEY3, KEY2, KEY1 and KEY0.
        buttons: [
            p.PIN_3.into(),
            p.PIN_2.into(),
            p.PIN_17.into(),
            p.PIN_15.into(),
        ],
        usb: p.USB,
        uart: (p.UART0, p.PIN_0, p.PIN_1),
        watchdog: p.WATCHDOG,
    };
    board.run().await;
}

//! An SSD1306 module of 128 × 64 on the Pico's usual I²C pins, and buttons if there are any.

#![no_std]
#![no_main]

use blockgauge_pico::pico;
use embassy_executor::Spawner;
use embassy_rp::i2c::{Config, I2c};

#[embassy_executor::main]
async fn main(_spawner: Spawner) {
    let p = embassy_rp::init(Default::default());
    let mut config = Config::default();
    config.frequency = 400_000;
    let (clock, data) = (p.PIN_5, p.PIN_4);
    let bus = I2c::new_blocking(p.I2C0, clock, data, config);
    let pico = pico!(p, LEFT: PIN_13, RIGHT: PIN_15, FIRE: PIN_14, BACK: PIN_12);
    pico.run_on_oled(bus).await;
}

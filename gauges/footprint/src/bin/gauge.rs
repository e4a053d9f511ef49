#![no_std]
#![no_main]

use core::hint::black_box;

use blockgauge_gauges::{Channel, Gauge};
use embedded_graphics::prelude::*;
use footprint::{Display, tell};

const FUEL: Channel = Channel::new("Fuel").unit("%").warn_low(15.0);

#[unsafe(no_mangle)]
fn main() -> ! {
    loop {
        tell(0);
        draw();
    }
}

#[inline(never)]
fn draw() {
    let Ok(()) = Gauge::new(black_box(&FUEL), black_box(62.5)).draw(&mut Display);
}

#![no_std]
#![no_main]

use core::hint::black_box;

use blockgauge_gauges::{Channel, Dashboard, Moment, Screen};
use footprint::{Display, tell};

const CHANNELS: [Channel; 3] = [
    Channel::new("Speed")
        .unit("rpm")
        .range(0.0, 8000.0)
        .warn_high(6500.0),
    Channel::new("Oil")
        .unit("°C")
        .range(0.0, 150.0)
        .alarm_high(120.0),
    Channel::new("Battery")
        .unit("V")
        .range(10.0, 15.0)
        .decimals(1),
];

#[unsafe(no_mangle)]
fn main() -> ! {
    let (mut dashboard, mut screen) = (Dashboard::with(black_box(CHANNELS)), Screen::new());
    let mut step = 0;
    loop {
        tell(size_of_val(&dashboard) + size_of_val(&screen));
        draw(&mut dashboard, &mut screen, step);
        step += 1;
    }
}

#[inline(never)]
fn draw(dashboard: &mut Dashboard<3>, screen: &mut Screen, step: u32) {
    let (now, rise) = (Moment::from_millis(50 * u64::from(step)), f64::from(step));
    dashboard.set("Speed", 4000.0 + 100.0 * rise, now);
    dashboard.set("Oil", 110.5 + rise, now);
    dashboard.set("Battery", 12.6, now);
    let Ok(()) = screen.show(dashboard, now, &mut Display);
}

//! Drives a [`Panel`] from embassy's timer and async byte streams.

use blockgauge_gauges::Screen;
use embassy_futures::{join::join, select::select_array, yield_now};
use embassy_sync::{blocking_mutex::raw::NoopRawMutex, pipe::Pipe};
use embassy_time::{Duration, Instant, Timer, with_deadline};
use embedded_graphics::{pixelcolor::Rgb888, prelude::DrawTarget};
use embedded_io_async::{Read, Write};

use crate::{Bench, Buttons, Moment, Panel};

/// How long to listen between two looks at the buttons and the clock.
const LISTEN: Duration = Duration::from_millis(4);
/// Bytes that have come are taken before the next painting, but not for longer than this.
const LONGEST_LISTEN: Duration = Duration::from_millis(50);
/// How long to leave a stream alone after an error, such as USB with no host.
const RETRY_AFTER: Duration = Duration::from_millis(2);
/// Stands for lost bytes, so that their line is dropped and not read as another number.
const LOST_BYTES: u8 = 0xff;
/// A whole USB packet.
const CHUNK: usize = 64;

/// What a board supplies beside its display and its ports.
pub trait Hardware {
    /// The buttons whose contacts are closed.
    fn buttons(&mut self) -> Buttons;
    /// Called after each round of the main loop: the place to feed a watchdog.
    fn still_running(&mut self);
    /// Called in its place after a round in which the display failed.
    fn display_failed(&mut self) {}
    /// Gives each new sample of the board's own sensors: its channel, value, unit and time.
    fn samples(&mut self, _take: &mut dyn FnMut(&str, f64, &str, Moment)) {}
    /// Switches a buzzer.
    fn buzz(&mut self, _is_on: bool) {}
}

/// One way in. It stands between a stream and [`run`], so that a stream that blocks holds up nothing.
pub struct Port {
    incoming: Pipe<NoopRawMutex, { 4 * CHUNK }>,
    outgoing: Pipe<NoopRawMutex, CHUNK>,
}

impl Default for Port {
    fn default() -> Self {
        Self {
            incoming: Pipe::new(),
            outgoing: Pipe::new(),
        }
    }
}

impl Port {
    /// Moves bytes both ways, for ever. An error loses bytes, which the link mends.
    pub async fn serve(&self, mut reader: impl Read, mut writer: impl Write) {
        let read = async {
            let mut bytes = [0; 2 * CHUNK];
            let mut was_good = false;
            loop {
                let read = reader.read(&mut bytes).await;
                match read {
                    Ok(count) => self.incoming.write_all(&bytes[..count]).await,
                    Err(_) if was_good => self.incoming.write_all(&[LOST_BYTES]).await,
                    Err(_) => Timer::after(RETRY_AFTER).await,
                }
                was_good = read.is_ok();
            }
        };
        let write = async {
            // A USB host waits for more after a full packet.
            let mut bytes = [0; CHUNK - 1];
            loop {
                let count = self.outgoing.read(&mut bytes).await;
                _ = writer.write_all(&bytes[..count]).await;
            }
        };
        join(read, write).await;
    }

    fn send(&self, mut packet: &[u8]) {
        if self.outgoing.free_capacity() >= packet.len() {
            // A write stops at the end of the ring.
            while let Ok(count @ 1..) = self.outgoing.try_write(packet) {
                packet = &packet[count..];
            }
        }
    }
}

/// Runs the board for ever, with no gauges of its own. Each port's [`Port::serve`] must run beside it.
pub async fn run<const PORTS: usize>(
    display: &mut impl DrawTarget<Color: From<Rgb888>>,
    ports: &[Port; PORTS],
    hardware: &mut impl Hardware,
) {
    run_with(
        &mut Panel::<PORTS>::off(&Bench::PLAIN),
        display,
        ports,
        hardware,
    )
    .await;
}

/// The same for a `panel` that is still off. Its gauges are of the sensors, and of the lines that come to the ports.
pub async fn run_with<const PORTS: usize, const CHANNELS: usize>(
    panel: &mut Panel<PORTS, CHANNELS>,
    display: &mut impl DrawTarget<Color: From<Rgb888>>,
    ports: &[Port; PORTS],
    hardware: &mut impl Hardware,
) {
    let now = || Instant::now().as_millis();
    let send = |port: usize, packet: &[u8]| ports[port].send(packet);
    panel.start(Screen::grid(display), hardware.buttons(), now());
    let mut until = Instant::now();
    loop {
        // Before any line, whose time is later.
        hardware.samples(&mut |name, value, unit, at| panel.measure(name, value, unit, at));
        let at_the_latest = Instant::now() + LONGEST_LISTEN;
        while Instant::now() < at_the_latest {
            let Ok(((bytes, count), port)) =
                with_deadline(until, select_array(ports.each_ref().map(read))).await
            else {
                break;
            };
            if panel.receive(port, &bytes[..count], now(), send) {
                break;
            }
        }
        // Painting counts, so a long one is followed by no wait.
        until = Instant::now() + LISTEN;
        hardware.samples(&mut |name, value, unit, at| panel.measure(name, value, unit, at));
        panel.advance(hardware.buttons(), now(), send);
        hardware.buzz(panel.buzzes());
        // The confirmation leaves before the painting, so the next frame travels meanwhile.
        yield_now().await;
        match panel.paint(display) {
            Ok(()) => hardware.still_running(),
            Err(_) => hardware.display_failed(),
        }
    }
}

async fn read(port: &Port) -> ([u8; CHUNK], usize) {
    let mut bytes = [0; CHUNK];
    let count = port.incoming.read(&mut bytes).await;
    (bytes, count)
}

//! Drives a [`Panel`] from embassy's timer and async byte streams.

use blockgauge_gauges::Screen;
use embassy_futures::{join::join, select::select_array, yield_now};
use embassy_sync::{blocking_mutex::raw::CriticalSectionRawMutex, pipe::Pipe};
use embassy_time::{Duration, Instant, Timer, with_deadline};
use embedded_graphics::{pixelcolor::Rgb888, prelude::DrawTarget};
use embedded_io_async::{Read, Write};

use crate::{Bench, Buttons, Moment, Panel};

/// How long to wait for input between two polls of the buttons and the clock.
const LISTEN: Duration = Duration::from_millis(4);
/// Waiting input is read before the next paint, but for no longer than this.
const LONGEST_LISTEN: Duration = Duration::from_millis(50);
/// How long to wait before reading a stream again after an error, such as USB with no host.
const RETRY_AFTER: Duration = Duration::from_millis(2);
/// Inserted where a read error lost bytes. It is not valid UTF-8, so the damaged line is dropped and not read as a
/// different number.
const LOST_BYTES: u8 = 0xff;
/// A whole USB packet.
const CHUNK: usize = 64;

/// What a board supplies beside its display and its ports.
pub trait Hardware {
    /// The buttons whose contacts are closed.
    fn buttons(&mut self) -> Buttons;
    /// Called after each round of the main loop: the place to feed a watchdog.
    fn still_running(&mut self);
    /// Called instead of `still_running` after a round in which the display failed.
    fn display_failed(&mut self) {}
    /// Gives each new sample of the board's own sensors: its channel, value, unit and time.
    fn samples(&mut self, _take: &mut dyn FnMut(&str, f64, &str, Moment)) {}
    /// Switches a buzzer.
    fn buzz(&mut self, _is_on: bool) {}
}

/// One serial connection. Its pipes stand between a stream and [`run`], so that a blocked stream does not stall the
/// main loop, and so that a stream can be served from an interrupt.
pub struct Port {
    incoming: Pipe<CriticalSectionRawMutex, { 4 * CHUNK }>,
    outgoing: Pipe<CriticalSectionRawMutex, CHUNK>,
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
    /// Copies bytes between the stream and the port, for ever. An error loses bytes, which the link protocol recovers
    /// from.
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
            // One byte less than a USB packet, because a host waits for more data after a full one.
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
            // A write stops at the end of the pipe's ring buffer, so a packet may need two.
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

/// Starts `panel` and runs it for ever. Its own gauges show the hardware's sensors, and the text lines that arrive on
/// the ports.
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
        // Sensor samples go first, because they are older than any line that is read below.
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
        // The wait includes the time that painting takes, so no wait follows a long paint.
        until = Instant::now() + LISTEN;
        hardware.samples(&mut |name, value, unit, at| panel.measure(name, value, unit, at));
        panel.advance(hardware.buttons(), now(), send);
        hardware.buzz(panel.buzzes());
        // Let the confirmation leave before painting, so that the next frame is transmitted during the paint.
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

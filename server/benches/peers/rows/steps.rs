//! How late a test's commands reach their device, beside a million samples a second.

use std::net::{SocketAddr, UdpSocket};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use fastrand::Rng;

use super::seconds;
use crate::contenders::Contender;
use crate::load::Load;
use crate::table::{Target, add_figure};

const CYCLES: usize = 400;
const SETTLE: Duration = Duration::from_millis(20);

fn bench_file(device: SocketAddr) -> String {
    let settle = SETTLE.as_millis();
    format!(
        r#"
[[command]]
name = "Mark"
to = "{device}"
send = "mark"

[[test]]
name = "marks"
repeat = {CYCLES}
step = [
    {{ name = "time", send = "Mark", settle = "{settle}ms" }},
    {{ name = "high", send = "Mark", until = "probe > 300", timeout = "5s" }},
    {{ name = "low", send = "Mark", until = "probe < 300", timeout = "5s" }},
]
"#
    )
}

/// Plays the device. Returns how late each command came after its time, and after the sample that it waited for.
fn device(socket: &UdpSocket, daemon: SocketAddr) -> Result<[Vec<Duration>; 2]> {
    let next_mark = || socket.recv(&mut [0; 16]).map(|_| Instant::now());
    let (mut delays, mut random) = ([Vec::new(), Vec::new()], Rng::with_seed(1));
    for _ in 0..CYCLES {
        let due = next_mark()? + SETTLE;
        delays[0].push(next_mark()?.saturating_duration_since(due));
        thread::sleep(Duration::from_micros(random.u64(3000..8000)));
        let sent = Instant::now();
        socket.send_to(b"probe:500|g", daemon)?;
        delays[1].push(next_mark()? - sent);
        thread::sleep(Duration::from_millis(1));
        socket.send_to(b"probe:100|g", daemon)?;
    }
    Ok(delays)
}

pub fn delays() -> Result<()> {
    let socket = UdpSocket::bind("127.0.0.1:0")?;
    socket.set_read_timeout(Some(seconds(10)))?;
    let blockgauge = Contender::blockgauge_with(&bench_file(socket.local_addr()?))?;
    blockgauge.process().use_both_cores()?;
    let (load, to) = (Load::statsd(70), blockgauge.udp);
    load.send(to, 1e6, seconds(1))?;
    let delays = thread::scope(|scope| {
        let device = scope.spawn(|| device(&socket, to));
        let start = r#"{"test": "marks", "name": "timed"}"#;
        blockgauge.daemon()?.post("/api/tests/start", start)?;
        while !device.is_finished() {
            load.send(to, 1e6, seconds(2))?;
        }
        device.join().map_err(|_| anyhow!("the device panicked"))?
    })?;
    let measures = [
        "A step's command after its time, at 1M samples/s, p99, ms",
        "The same after its condition",
    ];
    for (measure, mut delays) in measures.into_iter().zip(delays) {
        delays.sort();
        let p99 = delays[(CYCLES - 1) * 99 / 100].as_secs_f64() * 1e3;
        add_figure(measure, p99, Target::AtMost(5.0));
    }
    Ok(())
}

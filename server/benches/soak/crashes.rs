//! `kill -9` at random moments. The history must keep all but the last seconds, and nothing that was not sent.

use std::net::UdpSocket;
use std::path::Path;
use std::process::Command;
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

use crate::support::Daemon;

const MAY_BE_LOST: Duration = Duration::from_secs(5);

/// Gives the number of kills.
pub fn run(folder: &Path, duration: Duration, seed: u64) -> Result<u32> {
    let socket = UdpSocket::bind("127.0.0.1:0")?;
    let (mut random, end) = (fastrand::Rng::with_seed(seed), Instant::now() + duration);
    // What is known to be kept, and the values of the last run with the times of their sending.
    let (mut kept, mut sent, mut killed) =
        (Vec::new(), Vec::<(f64, Instant)>::new(), Instant::now());
    let mut kills = 0;
    loop {
        let daemon = Daemon::start(
            Command::new(Daemon::BINARY),
            folder,
            "[[channel]]\nname = 'count'",
        )?;
        let found = daemon.history("count")?;
        let due = sent
            .iter()
            .filter(|(_, time)| *time + MAY_BE_LOST < killed)
            .count();
        let all = Vec::from_iter(
            kept.iter()
                .copied()
                .chain(sent.drain(..).map(|(value, _)| value)),
        );
        ensure!(
            all.starts_with(&found),
            "after {kills} kills the history has what was not sent"
        );
        ensure!(
            found.len() >= kept.len() + due,
            "after {kills} kills the history has lost over 5 s"
        );
        kept = found;
        if kills > 0 && Instant::now() > end {
            return Ok(kills);
        }
        let stop = Instant::now() + Duration::from_millis(random.u64(..9000));
        while Instant::now() < stop {
            let value = f64::from(random.u32(..));
            socket.send_to(format!("count:{value}").as_bytes(), daemon.udp)?;
            sent.push((value, Instant::now()));
            sleep(Duration::from_millis(10));
        }
        (killed, kills) = (Instant::now(), kills + 1);
    }
}

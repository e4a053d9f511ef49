//! CPU time and memory.

use std::net::UdpSocket;
use std::thread::sleep;

use anyhow::{Result, ensure};

use super::{seconds, timed};
use crate::audience::Audience;
use crate::contenders::Contender;
use crate::load::Load;
use crate::support::FORMATS;
use crate::table::{Target, add_figure, add_ratio};

/// High enough that reading outweighs waking and drawing.
const FORMAT_BYTES_A_SECOND: f64 = 50e6;

/// Nanoseconds a sample, resident memory, and memory without mapped files.
fn cost_of(contender: Contender, load: &Load) -> Result<[f64; 3]> {
    let _viewer = Audience::of(&contender, 1)?;
    load.send(contender.udp, 350e3, seconds(2))?;
    let (sent, cpu) = timed(&contender, load, 350e3, seconds(4))?;
    let process = contender.process();
    Ok([
        cpu * 1e9 / sent.samples as f64,
        process.memory()?,
        process.own_memory()?,
    ])
}

pub fn cpu() -> Result<()> {
    let load = Load::statsd(70);
    let ours = cost_of(Contender::blockgauge()?, &load)?;
    let netdata = cost_of(Contender::netdata(false)?, &load)?;
    let bare = cost_of(Contender::bare()?, &load)?;
    for (measure, figure, (peer, theirs), target) in [
        (
            "CPU a sample at 350k/s, ns",
            0,
            ("Netdata", netdata),
            Target::AtMost(0.333),
        ),
        ("The same", 0, ("bare", bare), Target::None),
        (
            "Memory on that load without mapped code, MiB",
            2,
            ("Netdata", netdata),
            Target::None,
        ),
        ("The same with it", 1, ("Netdata", netdata), Target::None),
    ] {
        add_ratio(measure, ours[figure], (peer, theirs[figure]), target);
    }
    Ok(())
}

pub fn formats() -> Result<()> {
    let mut statsd = None;
    for format in FORMATS {
        let (blockgauge, load) = (Contender::blockgauge()?, Load::new(format, 60));
        let _viewer = Audience::of(&blockgauge, 1)?;
        let (_, cpu) = timed(
            &blockgauge,
            &load,
            FORMAT_BYTES_A_SECOND / load.bytes_a_sample(),
            seconds(3),
        )?;
        let cost = cpu * 1e9 / (blockgauge.counted()? as f64 * load.bytes_a_sample());
        ensure!(
            blockgauge.daemon()?.count("rejected")? == 0,
            "{format:?} was rejected"
        );
        match statsd {
            None => statsd = Some(cost),
            Some(statsd) => {
                let measure = format!("CPU a byte of `{}`, ns", format.name());
                add_ratio(&measure, cost, ("`statsd`", statsd), Target::AtMost(3.0));
            }
        }
    }
    Ok(())
}

pub fn channels() -> Result<()> {
    let (without, with) = (Contender::blockgauge()?, Contender::blockgauge_with("")?);
    add_figure(
        "Memory with 4,096 channels, MiB",
        filled(without)?,
        Target::AtMost(64.0),
    );
    add_figure("The same with history", filled(with)?, Target::AtMost(96.0));
    Ok(())
}

/// Its memory with a full table.
fn filled(blockgauge: Contender) -> Result<f64> {
    const CHANNELS: usize = 4096;
    let _viewer = Audience::of(&blockgauge, 1)?;
    let socket = UdpSocket::bind("127.0.0.1:0")?;
    let lines: Vec<_> = (0..CHANNELS)
        .map(|channel| format!("cell.{channel}:500|g\n"))
        .collect();
    for _ in 0..50 {
        for lines in lines.chunks(256) {
            socket.send_to(lines.concat().as_bytes(), blockgauge.udp)?;
        }
        sleep(seconds(1) / 10);
    }
    let listed = blockgauge
        .daemon()?
        .json("/api/channels")?
        .as_array()
        .map(Vec::len);
    ensure!(listed == Some(CHANNELS), "{listed:?} channels are listed");
    blockgauge.process().memory()
}

pub fn idle() -> Result<()> {
    let blockgauge = Contender::blockgauge()?;
    let (process, time) = (blockgauge.process(), seconds(15));
    sleep(seconds(1));
    let before = process.cpu_time()?;
    sleep(time);
    let share = process
        .cpu_time()?
        .saturating_sub(before)
        .div_duration_f64(time);
    add_figure(
        "No data and no viewer, % of a core",
        share * 100.0,
        Target::None,
    );
    add_figure(
        "Frames drawn meanwhile",
        blockgauge.daemon()?.count("frames")? as f64,
        Target::AtMost(0.0),
    );
    Ok(())
}

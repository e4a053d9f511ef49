//! CPU time and memory.

use std::net::UdpSocket;
use std::thread::sleep;

use anyhow::{Result, ensure};

use super::{seconds, timed};
use crate::audience::Audience;
use crate::contenders::Contender;
use crate::load::Load;
use crate::support::FORMATS;
use crate::table::{Target, print_figure, print_ratio};

/// High enough that reading outweighs waking and drawing.
const FORMAT_BYTES_A_SECOND: f64 = 50e6;

/// CPU time wanders by a fifth from one run to the next, so the contenders take turns.
const TURNS: usize = 5;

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

fn medians(mut turns: Vec<[f64; 3]>) -> [f64; 3] {
    std::array::from_fn(|figure| {
        turns.sort_by(|a, b| a[figure].total_cmp(&b[figure]));
        turns[turns.len() / 2][figure]
    })
}

pub fn cpu() -> Result<()> {
    let load = Load::statsd(70);
    let [mut ours, mut netdata, mut bare] = [const { Vec::new() }; 3];
    for _ in 0..TURNS {
        ours.push(cost_of(Contender::blockgauge()?, &load)?);
        netdata.push(cost_of(Contender::netdata(false)?, &load)?);
        bare.push(cost_of(Contender::bare()?, &load)?);
    }
    let [ours, netdata, bare] = [ours, netdata, bare].map(medians);
    for (measure, figure, (peer, theirs), target) in [
        (
            "CPU a sample at 350k/s, ns",
            0,
            ("Netdata", netdata),
            Target::AtMost(0.5),
        ),
        ("The same", 0, ("bare", bare), Target::None),
        (
            "Memory on that load, MiB",
            1,
            ("Netdata", netdata),
            Target::AtMost(1.0),
        ),
        (
            "The same without mapped code",
            2,
            ("Netdata", netdata),
            Target::None,
        ),
    ] {
        print_ratio(measure, ours[figure], (peer, theirs[figure]), target);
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
                print_ratio(&measure, cost, ("`statsd`", statsd), Target::AtMost(3.0));
            }
        }
    }
    Ok(())
}

pub fn channels() -> Result<()> {
    const CHANNELS: usize = 4096;
    let blockgauge = Contender::blockgauge()?;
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
    print_figure(
        "Memory with 4,096 channels, MiB",
        blockgauge.process().memory()?,
        Target::AtMost(64.0),
    );
    Ok(())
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
    print_figure(
        "No data and no viewer, % of a core",
        share * 100.0,
        Target::AtMost(0.1),
    );
    print_figure(
        "Frames drawn meanwhile",
        blockgauge.daemon()?.count("frames")? as f64,
        Target::AtMost(0.0),
    );
    Ok(())
}

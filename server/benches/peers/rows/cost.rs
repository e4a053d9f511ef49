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

pub fn cpu() -> Result<()> {
    let load = Load::statsd(70);
    let cost = |contender: Contender| -> Result<(f64, f64)> {
        let _viewer = Audience::of(&contender, 1)?;
        load.send(contender.udp, 350e3, seconds(2))?;
        let (sent, cpu) = timed(&contender, &load, 350e3, seconds(8))?;
        Ok((
            cpu * 1e9 / sent.samples as f64,
            contender.process().memory()?,
        ))
    };
    let ours = cost(Contender::blockgauge()?)?;
    let netdata = cost(Contender::netdata(false)?)?;
    print_ratio(
        "CPU a sample at 350k/s, ns",
        ours.0,
        ("Netdata", netdata.0),
        Target::AtMost(0.5),
    );
    print_ratio(
        "The same",
        ours.0,
        ("bare", cost(Contender::bare()?)?.0),
        Target::None,
    );
    print_ratio(
        "Memory on that load, MiB",
        ours.1,
        ("Netdata", netdata.1),
        Target::AtMost(1.0),
    );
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

//! What viewers cost, with 20 channels at 1 kHz.

use anyhow::{Result, ensure};

use super::{seconds, timed};
use crate::audience::Audience;
use crate::contenders::{Contender, Endpoint};
use crate::load::Load;
use crate::support::CHANNELS;
use crate::table::{Target, add_figure, add_ratio};

const RATE: f64 = CHANNELS as f64 * 1000.0;

/// One run with some viewers.
struct Show {
    samples_sent: u64,
    percent_of_core: f64,
    /// Each second, for the viewer who got the fewest.
    frames: f64,
    /// Each second, for the viewer who got the most.
    kilobytes: f64,
    memory: f64,
}

impl Show {
    fn run(contender: &Contender, viewers: usize) -> Result<Self> {
        let (load, audience) = (Load::statsd(CHANNELS), Audience::of(contender, viewers)?);
        let warm_up = load.send(contender.udp, RATE, seconds(2))?;
        audience.take_counts();
        let (sent, cpu) = timed(contender, &load, RATE, seconds(6))?;
        let (counts, time) = (audience.take_counts(), sent.time.as_secs_f64());
        Ok(Self {
            samples_sent: warm_up.samples + sent.samples,
            percent_of_core: 100.0 * cpu / time,
            frames: counts.iter().map(|&(frames, _)| frames).min().unwrap_or(0) as f64 / time,
            kilobytes: counts.iter().map(|&(_, bytes)| bytes).max().unwrap_or(0) as f64
                / 1e3
                / time,
            memory: contender.process().memory()?,
        })
    }
}

pub fn hundred() -> Result<()> {
    let both = |contender: Contender| {
        Ok::<_, anyhow::Error>((Show::run(&contender, 1)?, Show::run(&contender, 100)?))
    };
    let ours = both(Contender::blockgauge()?)?;
    let peers = [
        ("Node-RED", both(Contender::node_red()?)?),
        ("Foxglove", both(Contender::foxglove()?)?),
    ];
    for (peer, (one, _)) in &peers {
        let measure = "kB/s a viewer, 20 channels at 1 kHz";
        add_ratio(
            measure,
            ours.0.kilobytes,
            (peer, one.kilobytes),
            Target::AtMost(0.04),
        );
    }
    for (peer, (_, hundred)) in &peers {
        let measure = "100 viewers on that load, % of a core";
        add_ratio(
            measure,
            ours.1.percent_of_core,
            (peer, hundred.percent_of_core),
            Target::None,
        );
        eprintln!(
            "of 100 viewers, {peer}'s best got {:.0} kB/s",
            hundred.kilobytes
        );
    }
    Ok(())
}

pub fn thousand() -> Result<()> {
    let blockgauge = Contender::blockgauge()?;
    let show = Show::run(&blockgauge, 1000)?;
    let lost = show.samples_sent - blockgauge.counted()?;
    add_figure(
        "1,000 viewers on that load, frames/s of the slowest",
        show.frames,
        Target::AtLeast(55.0),
    );
    add_figure("Samples lost meanwhile", lost as f64, Target::AtMost(0.0));
    add_figure(
        "CPU meanwhile, % of a core",
        show.percent_of_core,
        Target::None,
    );
    add_figure("Memory meanwhile, MiB", show.memory, Target::AtMost(64.0));
    Ok(())
}

pub fn each_alone() -> Result<()> {
    const VIEWS: usize = 500;
    let blockgauge = Contender::blockgauge()?;
    // Each channel moves a hundred times a second.
    let load = Load::written_by(CHANNELS, |_, values| {
        let lines =
            (0..VIEWS).map(|channel| format!("c{channel}:{:.3}|g\n", values[channel % CHANNELS]));
        lines.collect::<String>().into_bytes()
    });
    let send = |time| load.send(blockgauge.udp, 100.0 * CHANNELS as f64, seconds(time));
    let daemon = blockgauge.daemon()?;
    let first = send(1)?;
    let views =
        (0..VIEWS).map(|channel| Endpoint::at(&daemon.socket_url(&format!("channel/c{channel}"))));
    let audience = Audience::at(views.collect::<Result<Vec<_>>>()?)?;
    audience.take_counts();
    let sent = send(6)?;
    let fewest = audience
        .take_counts()
        .into_iter()
        .map(|(frames, _)| frames)
        .min();
    let lost = (first.samples + sent.samples) * (VIEWS / CHANNELS) as u64 - blockgauge.counted()?;
    let measure = "500 viewers, each of another channel, frames/s of the slowest";
    add_figure(
        measure,
        fewest.unwrap_or(0) as f64 / sent.time.as_secs_f64(),
        Target::AtLeast(30.0),
    );
    add_figure("Samples lost meanwhile", lost as f64, Target::AtMost(0.0));
    Ok(())
}

pub fn spectrum() -> Result<()> {
    const KEYS: &str = r#"
udp = [{ listen = "127.0.0.1:0", time = { every = "50us" } }]
page = [{ name = "shake", spectrum = "accel" }]
"#;
    let blockgauge = Contender::blockgauge_with(KEYS)?;
    // The channels' phases, one after another, make a noisy wave of 1 kHz.
    let load = Load::written_by(CHANNELS, |_, values| {
        let lines = values.iter().map(|value| format!("accel:{value:.3}|g\n"));
        lines.collect::<String>().into_bytes()
    });
    load.send(blockgauge.udp, RATE, seconds(2))?;
    let daemon = blockgauge.daemon()?;
    let _viewer = Audience::at([Endpoint::at(&daemon.socket_url("page/shake"))?])?;
    let (sent, cpu) = timed(&blockgauge, &load, RATE, seconds(6))?;
    let screen = String::from_utf8(daemon.get("/screen.txt?view=page/shake")?)?;
    ensure!(screen.contains("Hz"), "there is no spectrum:\n{screen}");
    add_figure(
        "The whole daemon with a spectrum of 20 kHz data, % of a core",
        100.0 * cpu / sent.time.as_secs_f64(),
        Target::AtMost(10.0),
    );
    Ok(())
}

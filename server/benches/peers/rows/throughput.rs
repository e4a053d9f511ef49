//! The highest rate at which every sample that is sent is counted.

use anyhow::{Result, bail};

use super::seconds;
use crate::audience::Audience;
use crate::contenders::Contender;
use crate::load::{Load, Sent};
use crate::table::{Target, add_figure, add_ratio};

/// More samples a second than one core can send.
const FLAT_OUT: f64 = 1e12;
/// Each trial is this much of the one before.
const STEP: f64 = 0.93;
const MAX_TRIALS: i32 = 16;

pub fn samples() -> Result<()> {
    let load = Load::statsd(70).segmented();
    let millions = |contender| Ok::<_, anyhow::Error>(best_rate(&contender, &load)? / 1e6);
    let ours = millions(Contender::blockgauge()?)?;
    let netdata = ("Netdata", millions(Contender::netdata(true)?)?);
    let measure = "Million samples/s without loss, 70 a datagram";
    add_ratio(measure, ours, netdata, Target::AtLeast(3.0));
    add_ratio(
        "The same",
        ours,
        ("bare", millions(Contender::bare()?)?),
        Target::None,
    );
    let with_history = millions(Contender::blockgauge_with("")?)?;
    add_ratio(
        "The same with history",
        with_history,
        netdata,
        Target::AtLeast(3.0),
    );
    Ok(())
}

/// Raises the rate by a million a second until the history thins its samples.
pub fn kept_whole() -> Result<()> {
    let (blockgauge, load) = (
        Contender::blockgauge_with("")?,
        Load::statsd(70).segmented(),
    );
    let _viewer = Audience::of(&blockgauge, 1)?;
    let mut best = 0.0;
    for millions in 3.. {
        let sent = load.send(blockgauge.udp, f64::from(millions) * 1e6, seconds(5))?;
        blockgauge.counted()?;
        if blockgauge.daemon()?.json("/api/stats")?["history"]["thinned"] != 0 {
            break;
        }
        best = sent.rate() / 1e6;
    }
    let measure = "Million samples/s of which the history keeps every one";
    add_figure(measure, best, Target::AtLeast(5.0));
    Ok(())
}

pub fn datagrams() -> Result<()> {
    let load = Load::statsd(1);
    let contenders = [Contender::blockgauge()?, Contender::bare()?];
    // The sender may be the limit, and its speed wanders, so the two take turns.
    let mut best = [0.0_f64; 2];
    for _ in 0..3 {
        for (contender, best) in contenders.iter().zip(&mut best) {
            *best = best.max(best_rate(contender, &load)? / 1e3);
        }
    }
    let measure = "Thousand datagrams/s without loss, 1 sample each";
    add_ratio(measure, best[0], ("bare", best[1]), Target::AtLeast(0.9));
    Ok(())
}

/// Sends flat out, and if that loses samples, steps down from just above what was counted.
fn best_rate(contender: &Contender, load: &Load) -> Result<f64> {
    let _viewer = Audience::of(contender, 1)?;
    let mut total = contender.counted()?;
    let mut trial = |rate| -> Result<(Sent, u64)> {
        let sent = load.send(contender.udp, rate, seconds(2))?;
        let before = std::mem::replace(&mut total, contender.counted()?);
        Ok((sent, total - before))
    };
    let (sent, counted) = trial(FLAT_OUT)?;
    if counted == sent.samples {
        eprintln!("no loss flat out, so the sender is the limit");
        return Ok(sent.rate());
    }
    let capacity = counted as f64 / sent.time.as_secs_f64();
    for step in -2..MAX_TRIALS {
        let (sent, counted) = trial(capacity * STEP.powi(step))?;
        if counted == sent.samples {
            return Ok(sent.rate());
        }
    }
    bail!("samples were lost at every rate: is the machine busy?")
}

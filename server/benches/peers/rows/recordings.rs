//! What a user waits for after a run of 20 million samples.

use std::io::Write;
use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, Result, ensure};

use super::files::time_of;
use super::{seconds, wall_time};
use crate::contenders::{Contender, on_both_cores};
use crate::load::Load;
use crate::support::{CHANNELS, Daemon, Process, bytes_in, http, until};
use crate::table::{Target, add_figure, add_ratio};

pub fn long_run() -> Result<()> {
    let blockgauge = Contender::blockgauge_with("record = 'runs'")?;
    let (daemon, folder) = (blockgauge.daemon()?, blockgauge.folder.path().join("runs"));
    daemon.post("/api/recording", r#"{"active": true, "name": "long"}"#)?;
    let sent = Load::statsd(CHANNELS).send(blockgauge.udp, 500e3, seconds(40))?;
    let verdict = wall_time(|| daemon.post("/api/recording", r#"{"active": false}"#))?;
    let run = daemon.json("/api/runs")?[0].take();
    ensure!(run["samples"] == sent.samples, "the run is {run}");
    add_figure(
        "The verdict of a run of 20 million samples, s",
        verdict,
        Target::AtMost(0.3),
    );

    until("the conversion to Parquet", || {
        let files = std::fs::read_dir(&folder)?.flatten();
        Ok(files
            .filter(|file| file.path().extension() == Some("csv".as_ref()))
            .count()
            == 0)
    })?;
    let bytes = bytes_in(&folder)? as f64 / sent.samples as f64;
    add_figure("Its folder, bytes a sample", bytes, Target::AtMost(2.5));

    let url = format!(
        "http://{}/{}",
        daemon.http,
        run["csv"].as_str().context("no address")?
    );
    blockgauge.process().use_both_cores()?;
    let download = wall_time(|| {
        let mut file = tempfile::tempfile()?;
        std::io::copy(
            &mut http().get(url).call()?.into_body().into_reader(),
            &mut file,
        )?;
        Ok(file.flush()?)
    })?;
    let table = blockgauge.folder.path().join("table.csv");
    let export = time_of(
        on_both_cores(Daemon::BINARY)
            .args(["export", "--units"])
            .arg(&folder)
            .arg("-o")
            .arg(table),
    )?;
    add_ratio(
        "Its download as CSV, s",
        download,
        ("`export`", export.wall),
        Target::AtMost(1.5),
    );
    replay(folder)
}

fn replay(folder: PathBuf) -> Result<()> {
    let start = Instant::now();
    let mut replay = Process::start(
        on_both_cores(Daemon::BINARY)
            .args(["replay", "--paused", "--http", "0"])
            .arg(folder),
    )?;
    let address = replay.word_after("http://")?;
    http().get(format!("http://{address}/screen.png")).call()?;
    add_figure(
        "Its replay's first picture, s",
        start.elapsed().as_secs_f64(),
        Target::AtMost(0.2),
    );

    let seek = |second: u32| {
        let body = format!(r#"{{"position_ms": {}}}"#, 1000 * second);
        wall_time(|| {
            Ok(http()
                .post(format!("http://{address}/api/replay"))
                .send(body)?)
        })
    };
    add_figure("A seek to its end at once, s", seek(39)?, Target::None);
    // The replay reads the whole run once, in the background.
    std::thread::sleep(seconds(5));
    let seeks = [31, 7, 23, 38, 15, 2, 35].map(seek).into_iter();
    let slowest = seeks
        .collect::<Result<Vec<_>>>()?
        .into_iter()
        .fold(0.0, f64::max);
    add_figure(
        "The slowest of seven later seeks, s",
        slowest,
        Target::AtMost(0.2),
    );
    Ok(())
}

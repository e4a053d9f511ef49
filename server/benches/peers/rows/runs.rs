//! What the Runs tab waits for: the summary of many runs, and the plots that it compares.

use std::fs;
use std::path::Path;
use std::thread::sleep;

use anyhow::{Context, Result, ensure};

use super::{seconds, wall_time};
use crate::contenders::Contender;
use crate::load::Load;
use crate::support::{CHANNELS, Daemon};
use crate::table::{Target, add_figure};

const MANY: usize = 10_000;
const COMPARED: usize = 8;

/// Records a run of `samples` samples, and returns its ID.
fn record(blockgauge: &Contender, samples: f64) -> Result<String> {
    let daemon = blockgauge.daemon()?;
    daemon.post("/api/recording", r#"{"active": true, "name": "SN-0001"}"#)?;
    Load::statsd(CHANNELS).send(blockgauge.udp, samples / 2.0, seconds(2))?;
    daemon.post("/api/recording", r#"{"active": false}"#)?;
    let id = daemon.json("/api/runs")?[0]["id"].take();
    Ok(id.as_str().context("the run has no ID")?.to_owned())
}

/// Fills `to` with copies of the run `id` in `from`, each with its own number and name.
fn copy_run(from: &Path, id: &str, to: &Path) -> Result<()> {
    fs::create_dir(to)?;
    for entry in fs::read_dir(from)? {
        let entry = entry?;
        let file_name = entry.file_name().to_string_lossy().into_owned();
        let Some(ending) = file_name.strip_prefix(id) else {
            continue;
        };
        for number in 1..=MANY {
            let copy_id = format!("{number:04}{}", &id[4..]);
            let copy = to.join(format!("{copy_id}{ending}"));
            match ending.ends_with(".json") || ending.ends_with(".jsonl") {
                // The lengths stay the same, since a verdict notes that of its events file.
                true => {
                    let text = fs::read_to_string(entry.path())?;
                    let name = format!("SN-{:04}", number % MANY);
                    fs::write(copy, text.replace("SN-0001", &name))?;
                }
                false => fs::hard_link(entry.path(), copy)?,
            }
        }
    }
    Ok(())
}

fn whole_summary(daemon: &Daemon) -> Result<()> {
    loop {
        let summary = daemon.json("/api/runs/summary")?;
        if summary["pending"] == 0 {
            ensure!(summary["runs"] == MANY, "it has {} runs", summary["runs"]);
            return Ok(());
        }
    }
}

pub fn summary() -> Result<()> {
    let original = Contender::blockgauge_with("record = 'runs'")?;
    let id = record(&original, 2000.0)?;
    sleep(seconds(1));
    let folder = original.folder.path();
    copy_run(&folder.join("runs"), &id, &folder.join("many"))?;
    let keys = format!("record = '{}'", folder.join("many").display());
    let blockgauge = Contender::blockgauge_with(&keys)?;
    for (measure, pause, target) in [
        (
            "The summary of 10,000 runs just after a start, s",
            0,
            Target::None,
        ),
        ("The same later", 2, Target::AtMost(0.2)),
    ] {
        sleep(seconds(pause));
        let time = wall_time(|| whole_summary(blockgauge.daemon()?))?;
        add_figure(measure, time, target);
    }
    Ok(())
}

pub fn comparison() -> Result<()> {
    let blockgauge = Contender::blockgauge_with("record = 'runs'")?;
    let ids = (0..COMPARED).map(|_| record(&blockgauge, 1e6));
    let ids = ids.collect::<Result<Vec<_>>>()?;
    sleep(seconds(3));
    blockgauge.process().use_both_cores()?;
    let daemon = blockgauge.daemon()?;
    let channel = daemon.json("/api/channels")?[0]["name"].take();
    let channel = channel.as_str().context("no channel")?;
    for measure in [
        "Plots of eight runs of a million samples, s",
        "The same again",
    ] {
        let plot = |id| daemon.get(&format!("/api/runs/{id}/plot?channel={channel}"));
        let time = wall_time(|| ids.iter().try_for_each(|id| plot(id).map(drop)))?;
        add_figure(measure, time, Target::AtMost(0.2));
    }
    Ok(())
}

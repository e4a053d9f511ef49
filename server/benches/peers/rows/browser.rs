//! The games and the History tab in headless Chromium, which may use both cores.

use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::contenders::Contender;
use crate::load::Load;
use crate::support::CHANNELS;
use crate::table::{Target, add_figure};
use crate::{LOAD_CORE, RECEIVER_CORE, fetch};

/// What the script prints for each game.
#[derive(Deserialize)]
struct Game {
    game: String,
    frames_a_second: f64,
    percent_drawn: f64,
    script_ms: f64,
}

#[derive(Deserialize)]
struct Plotting {
    following: f64,
    dragged: f64,
}

/// What a script prints of its visit to `blockgauge`.
fn run_script<T: DeserializeOwned>(script: &str, blockgauge: &Contender) -> Result<T> {
    let output = Command::new("taskset")
        .args([
            "--cpu-list",
            &format!("{RECEIVER_CORE},{LOAD_CORE}"),
            "node",
            script,
        ])
        .arg(format!("http://{}/", blockgauge.daemon()?.http))
        .current_dir(fetch::web_folder())
        .stderr(Stdio::inherit())
        .output()?;
    ensure!(output.status.success(), "the browser script failed");
    Ok(serde_json::from_slice(&output.stdout)?)
}

pub fn history_tab() -> Result<()> {
    let (blockgauge, load) = (Contender::blockgauge_with("")?, Load::statsd(CHANNELS));
    let udp = blockgauge.udp;
    let Plotting { following, dragged } = std::thread::scope(|scope| {
        scope.spawn(|| load.send(udp, CHANNELS as f64 * 1000.0, super::seconds(30)));
        run_script("bench/history-rate.js", &blockgauge)
    })?;
    add_figure(
        "History tab following 8 channels at 1 kHz, frames/s",
        following.round(),
        Target::AtLeast(60.0),
    );
    add_figure(
        "The same while dragged",
        dragged.round(),
        Target::AtLeast(60.0),
    );
    Ok(())
}

pub fn games() -> Result<()> {
    let games: Vec<Game> = run_script("bench/frame-rate.js", &Contender::blockgauge()?)?;
    let scrolling = games.iter().find(|game| game.game == "space94");
    let least_drawn = games
        .iter()
        .map(|game| game.percent_drawn)
        .fold(f64::NAN, f64::min);
    let costliest = games
        .iter()
        .map(|game| game.script_ms)
        .fold(f64::NAN, f64::max);
    add_figure(
        "Browser, frames/s in Space 94, which never stands still",
        scrolling.context("no Space 94")?.frames_a_second.round(),
        Target::AtLeast(60.0),
    );
    add_figure(
        "Frames drawn of those sent, in the worst game, %",
        least_drawn,
        Target::None,
    );
    add_figure(
        "Script a frame in the costliest game, ms",
        costliest,
        Target::AtMost(2.0),
    );
    Ok(())
}

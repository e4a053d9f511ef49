//! The games, the History tab and a wall in headless Chromium, which may use both cores.

use std::process::Stdio;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::contenders::{Contender, on_both_cores};
use crate::fetch;
use crate::load::Load;
use crate::support::{CHANNELS, Daemon};
use crate::table::{Target, add_figure};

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

#[derive(Deserialize)]
struct Wall {
    frames_painted_a_second: f64,
}

/// What a script prints of its visit to `blockgauge`, or to a daemon that it starts itself.
fn run_script<T: DeserializeOwned>(script: &str, blockgauge: Option<&Daemon>) -> Result<T> {
    let output = on_both_cores("node")
        .arg(script)
        .args(blockgauge.map(|daemon| format!("http://{}/", daemon.http)))
        .env("BLOCKGAUGE", Daemon::BINARY)
        .current_dir(fetch::web_folder())
        .stderr(Stdio::inherit())
        .output()?;
    ensure!(output.status.success(), "the browser script failed");
    Ok(serde_json::from_slice(&output.stdout)?)
}

pub fn wall() -> Result<()> {
    let wall: Wall = run_script("bench/wall-rate.js", None)?;
    add_figure(
        "A wall of 16 moving pages, frames/s of each",
        wall.frames_painted_a_second.round(),
        Target::AtLeast(60.0),
    );
    Ok(())
}

pub fn history_tab() -> Result<()> {
    let (blockgauge, load) = (Contender::blockgauge_with("")?, Load::statsd(CHANNELS));
    let udp = blockgauge.udp;
    let Plotting { following, dragged } = std::thread::scope(|scope| {
        scope.spawn(|| load.send(udp, CHANNELS as f64 * 1000.0, super::seconds(30)));
        run_script("bench/history-rate.js", Some(blockgauge.daemon()?))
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
    let blockgauge = Contender::blockgauge()?;
    let games: Vec<Game> = run_script("bench/frame-rate.js", Some(blockgauge.daemon()?))?;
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

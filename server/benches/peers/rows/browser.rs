//! The games in headless Chromium, which may use both cores.

use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use crate::contenders::Contender;
use crate::table::{Target, print_figure};
use crate::{LOAD_CORE, RECEIVER_CORE, fetch};

/// What the script prints for each game.
#[derive(Deserialize)]
struct Game {
    game: String,
    frames_a_second: f64,
    percent_drawn: f64,
    script_ms: f64,
}

pub fn games() -> Result<()> {
    let blockgauge = Contender::blockgauge()?;
    let output = Command::new("taskset")
        .args([
            "--cpu-list",
            &format!("{RECEIVER_CORE},{LOAD_CORE}"),
            "node",
            "bench/frame-rate.js",
        ])
        .arg(format!("http://{}/", blockgauge.daemon()?.http))
        .current_dir(fetch::web_folder())
        .stderr(Stdio::inherit())
        .output()?;
    ensure!(output.status.success(), "the browser script failed");
    let games: Vec<Game> = serde_json::from_slice(&output.stdout)?;
    let scrolling = games.iter().find(|game| game.game == "space94");
    let least_drawn = games
        .iter()
        .map(|game| game.percent_drawn)
        .fold(f64::NAN, f64::min);
    let dearest = games
        .iter()
        .map(|game| game.script_ms)
        .fold(f64::NAN, f64::max);
    print_figure(
        "Browser, frames/s in Space 94, which never stands still",
        scrolling.context("no Space 94")?.frames_a_second.round(),
        Target::AtLeast(60.0),
    );
    print_figure(
        "Frames drawn of those sent, in the worst game, %",
        least_drawn,
        Target::None,
    );
    print_figure(
        "Script a frame in the dearest game, ms",
        dearest,
        Target::AtMost(2.0),
    );
    Ok(())
}

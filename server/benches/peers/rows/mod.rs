//! The measurements. Unless one says otherwise, Blockgauge has 20 channels and one viewer.

mod browser;
mod cost;
mod delay;
mod devices;
mod files;
mod history;
mod recordings;
mod runs;
mod steps;
mod throughput;
mod viewers;

use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use clap::ValueEnum;

use crate::contenders::Contender;
use crate::load::{Load, Sent};

/// A group of rows that one experiment gives.
#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum Row {
    /// Samples a second without loss, 70 a datagram.
    Samples,
    /// The rate up to which the history keeps every sample.
    KeptWhole,
    /// Datagrams a second without loss, one sample each.
    Datagrams,
    /// CPU time and memory at 350,000 samples a second.
    Cpu,
    /// CPU time for a byte of each format.
    Formats,
    /// From a sample to a WebSocket client, at 10 a second.
    Delay,
    /// The same at a million a second.
    DelayUnderLoad,
    /// Bytes for a viewer, and CPU time for a hundred.
    Viewers,
    /// A thousand viewers.
    Crowd,
    /// 500 viewers, each of a channel of its own.
    OwnViews,
    /// Bytes, CPU time and memory of the history, and the time for a plot.
    History,
    /// Its bytes with arrival times.
    HistoryArrival,
    /// A plot of 50 million samples.
    LongPlot,
    /// The History tab in Chromium.
    HistoryTab,
    /// CPU time for binary frames.
    Frames,
    /// CAN frames a second.
    Can,
    /// Loading a large DBC.
    Dbc,
    /// `check` on 20 million values.
    Check,
    /// `export` of the same.
    Export,
    /// A run of 20 million samples: its verdict, size, download and replay.
    LongRun,
    /// How late a test's commands are.
    Steps,
    /// The summary of 10,000 runs.
    Summary,
    /// The plots of eight runs.
    Comparison,
    /// CPU time for a spectrum of 20 kHz data.
    Spectrum,
    /// A wall of 16 pages in Chromium.
    Wall,
    /// Memory with 4,096 channels.
    Channels,
    /// No data and no viewer.
    Idle,
    /// The games in Chromium.
    Browser,
}

impl Row {
    pub fn measure(self) -> Result<()> {
        let outcome = match self {
            Self::Samples => throughput::samples(),
            Self::KeptWhole => throughput::kept_whole(),
            Self::Datagrams => throughput::datagrams(),
            Self::Cpu => cost::cpu(),
            Self::Formats => cost::formats(),
            Self::Delay => delay::quiet(),
            Self::DelayUnderLoad => delay::under_load(),
            Self::Viewers => viewers::hundred(),
            Self::Crowd => viewers::thousand(),
            Self::OwnViews => viewers::each_alone(),
            Self::History => history::beside_victoria_metrics(),
            Self::HistoryArrival => history::with_arrival_times(),
            Self::LongPlot => history::long_plot(),
            Self::HistoryTab => browser::history_tab(),
            Self::Frames => devices::frames(),
            Self::Can => devices::can(),
            Self::Dbc => devices::dbc(),
            Self::Check => files::check(),
            Self::Export => files::export(),
            Self::LongRun => recordings::long_run(),
            Self::Steps => steps::delays(),
            Self::Summary => runs::summary(),
            Self::Comparison => runs::comparison(),
            Self::Spectrum => viewers::spectrum(),
            Self::Wall => browser::wall(),
            Self::Channels => cost::channels(),
            Self::Idle => cost::idle(),
            Self::Browser => browser::games(),
        };
        outcome.with_context(|| format!("the row {self:?} failed"))
    }
}

const fn seconds(count: u64) -> Duration {
    Duration::from_secs(count)
}

/// Returns how many seconds `work` takes.
fn wall_time<T>(work: impl FnOnce() -> Result<T>) -> Result<f64> {
    let start = Instant::now();
    work()?;
    Ok(start.elapsed().as_secs_f64())
}

/// Sends `load`, and gives the CPU time that `contender` spent meanwhile, in seconds.
fn timed(contender: &Contender, load: &Load, rate: f64, duration: Duration) -> Result<(Sent, f64)> {
    let before = contender.process().cpu_time()?;
    let sent = load.send(contender.udp, rate, duration)?;
    Ok((
        sent,
        contender
            .process()
            .cpu_time()?
            .saturating_sub(before)
            .as_secs_f64(),
    ))
}

//! The history beside VictoriaMetrics, on 20 channels of 1 kHz with two decimals.

use std::fs::File;
use std::io::{BufWriter, Read, Write};
use std::net::{TcpStream, UdpSocket};
use std::process::Stdio;
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use fastrand::Rng;
use serde_json::Value;

use super::seconds;
use crate::contenders::{Contender, pinned};
use crate::fetch;
use crate::load::reading;
use crate::support::{CHANNELS, Daemon, Process, bytes_in, http, until};
use crate::table::{Target, add_figure, add_ratio};

const RECORDS: u64 = 500_000;
const SAMPLES: f64 = RECORDS as f64 * CHANNELS as f64;
/// Blockgauge takes samples as they happen, so it gets them 20 times as fast, with stamps to match.
const QUICK_STEP: Duration = Duration::from_micros(50);
const VICTORIA: &str = "127.0.0.1:8428";

/// Lines of InfluxDB's protocol, with stamps `step` apart from `start` on.
fn lines(count: u64, start: Duration, step: Duration) -> Vec<String> {
    let mut random = Rng::with_seed(1);
    let line = |number: u64| {
        let fields = (0..CHANNELS).map(|channel| {
            format!(
                "c{channel}={:.2}",
                reading(channel, number as f64 / 1000.0, &mut random) / 10.0
            )
        });
        format!(
            "sensor {} {}\n",
            Vec::from_iter(fields).join(","),
            (start + step * number as u32).as_nanos()
        )
    };
    (0..count).map(line).collect()
}

struct Figures {
    bytes: f64,
    cpu: f64,
    memory: f64,
    plot: f64,
}

fn get(url: &str) -> Result<Vec<u8>> {
    Ok(http().get(url).call()?.body_mut().read_to_vec()?)
}

/// The median time of a second's requests, in milliseconds. It uses a bare socket, since an HTTP client
/// that is not optimised takes as long as the answer.
fn time_of(url: &str) -> Result<f64> {
    let parts = url.trim_start_matches("http://").split_once('/');
    let (host, path) = parts.context("no path")?;
    let request = format!("GET /{path} HTTP/1.0\r\nHost: {host}\r\n\r\n");
    let (mut times, began) = (Vec::new(), Instant::now());
    while began.elapsed() < seconds(1) {
        let (mut answer, start) = (Vec::new(), Instant::now());
        let mut socket = TcpStream::connect(host)?;
        socket.write_all(request.as_bytes())?;
        socket.read_to_end(&mut answer)?;
        times.push(start.elapsed());
        ensure!(answer.len() > 5000, "the plot is empty");
    }
    times.sort();
    Ok(times[times.len() / 2].as_secs_f64() * 1e3)
}

/// The address of a plot of all that a daemon at `http` has of `channel`, and the count of its samples.
fn whole_plot(http: &str, channel: &str) -> Result<(String, u64)> {
    let listed: Value =
        serde_json::from_slice(&get(&format!("http://{http}/api/history/channels"))?)?;
    let time = |key: &str, more: i64| {
        jiff::Timestamp::from_millisecond(listed[key].as_f64().unwrap_or(0.0) as i64 + more)
    };
    let (from, to) = (time("first_ms", 0)?, time("last_ms", 1)?);
    let url =
        format!("http://{http}/api/history?channel={channel}&columns=1000&from={from}&to={to}");
    let plot: Value = serde_json::from_slice(&get(&url)?)?;
    Ok((
        url,
        plot["channels"][0]["count"].as_u64().context("no count")?,
    ))
}

fn ours(
    blockgauge: &Contender,
    lines: &[String],
    at_once: usize,
    step: Duration,
) -> Result<Figures> {
    let (socket, process, start) = (
        UdpSocket::bind("127.0.0.1:0")?,
        blockgauge.process(),
        Instant::now(),
    );
    for (number, lines) in (1..).zip(lines.chunks(at_once)) {
        sleep((step * at_once as u32 * number).saturating_sub(start.elapsed()));
        socket.send_to(lines.concat().as_bytes(), blockgauge.udp)?;
    }
    let samples = blockgauge.counted()? as f64;
    let (cpu, memory) = (
        process.cpu_time()?.as_secs_f64() * 1e9 / samples,
        process.memory()?,
    );
    let (url, count) = whole_plot(&blockgauge.daemon()?.http.to_string(), "sensor.c0")?;
    ensure!(
        count == lines.len() as u64,
        "the history has {count} samples of a channel"
    );
    let plot = time_of(&url)?;
    process.stop()?;
    let bytes = bytes_in(&blockgauge.folder.path().join("state.history"))? as f64 / samples;
    Ok(Figures {
        bytes,
        cpu,
        memory,
        plot,
    })
}

fn victoria_metrics() -> Result<Figures> {
    let folder = tempfile::tempdir()?;
    let mut command = pinned(fetch::debian_root().join("usr/bin/victoria-metrics"));
    command
        .args([
            &format!("-httpListenAddr={VICTORIA}"),
            "-search.disableCache",
            "-storageDataPath",
        ])
        .arg(folder.path());
    let process = Process::start(command.stderr(Stdio::null()))?;
    until("VictoriaMetrics", || {
        Ok(get(&format!("http://{VICTORIA}/health")).is_ok())
    })?;
    let start = std::time::UNIX_EPOCH.elapsed()?.as_secs() - 3600;
    for lines in lines(RECORDS, seconds(start), Duration::from_millis(1)).chunks(5000) {
        http()
            .post(format!("http://{VICTORIA}/write"))
            .send(lines.concat())?;
    }
    get(&format!("http://{VICTORIA}/internal/force_flush"))?;
    let (cpu, memory) = (
        process.cpu_time()?.as_secs_f64() * 1e9 / SAMPLES,
        process.memory()?,
    );
    get(&format!("http://{VICTORIA}/internal/force_merge"))?;
    sleep(seconds(3));
    let end = start + RECORDS / 1000;
    let plot = time_of(&format!(
        "http://{VICTORIA}/api/v1/query_range?query=max_over_time(sensor_c0)&start={start}&end={end}&step=500ms"
    ))?;
    process.stop()?;
    let bytes = bytes_in(&folder.path().join("data"))? as f64 / SAMPLES;
    Ok(Figures {
        bytes,
        cpu,
        memory,
        plot,
    })
}

pub fn beside_victoria_metrics() -> Result<()> {
    let stamped = || anyhow::Ok(lines(RECORDS, std::time::UNIX_EPOCH.elapsed()?, QUICK_STEP));
    let recording = Contender::blockgauge_with("")?;
    recording
        .daemon()?
        .post("/api/recording", r#"{"active": true}"#)?;
    let recorded = ours(&recording, &stamped()?, 20, QUICK_STEP)?;
    let ours = ours(
        &Contender::blockgauge_with("")?,
        &stamped()?,
        20,
        QUICK_STEP,
    )?;
    let theirs = victoria_metrics()?;
    for (measure, ours, theirs, bound) in [
        (
            "History with the sender's stamps, bytes a sample",
            ours.bytes,
            theirs.bytes,
            1.1,
        ),
        (
            "The whole daemon's CPU a sample meanwhile, ns",
            ours.cpu,
            theirs.cpu,
            0.333,
        ),
        ("The same while recording", recorded.cpu, theirs.cpu, 0.5),
        ("Its memory, MiB", ours.memory, theirs.memory, 0.25),
        (
            "1,000 columns from 500,000 samples, ms",
            ours.plot,
            theirs.plot,
            0.2,
        ),
    ] {
        add_ratio(
            measure,
            ours,
            ("VictoriaMetrics", theirs),
            Target::AtMost(bound),
        );
    }
    Ok(())
}

pub fn with_arrival_times() -> Result<()> {
    let step = Duration::from_millis(1);
    // Stamps that stand still are no clock.
    let figures = ours(
        &Contender::blockgauge_with("")?,
        &lines(
            RECORDS / 10,
            std::time::UNIX_EPOCH.elapsed()?,
            Duration::ZERO,
        ),
        1,
        step,
    )?;
    add_figure(
        "History with arrival times, bytes a sample",
        figures.bytes,
        Target::AtMost(2.5),
    );
    Ok(())
}

pub fn long_plot() -> Result<()> {
    let plot_of = |samples: u64| {
        let (file, mut random) = (tempfile::NamedTempFile::new()?, Rng::with_seed(1));
        let mut log = BufWriter::new(File::create(&file)?);
        writeln!(log, "time_ms,c0")?;
        for number in 0..samples {
            writeln!(
                log,
                "{number},{:.2}",
                reading(0, number as f64 / 1000.0, &mut random) / 10.0
            )?;
        }
        log.flush()?;
        let mut replay = Process::start(
            pinned(Daemon::BINARY)
                .args(["replay", "--paused", "--http", "0"])
                .arg(file.path()),
        )?;
        let http = replay.word_after("http://")?;
        // A replay first scans the log for seeking, so its history stays empty for a while.
        let (mut count, mut polls) = (0, 0..60);
        while count < samples {
            sleep(seconds(2));
            count = whole_plot(&http, "c0")?.1;
            ensure!(polls.next().is_some(), "the history has {count} samples");
        }
        time_of(&whole_plot(&http, "c0")?.0)
    };
    let short = ("from 500,000", plot_of(RECORDS)?);
    add_ratio(
        "1,000 columns from 50 million samples, ms",
        plot_of(100 * RECORDS)?,
        short,
        Target::AtMost(2.0),
    );
    Ok(())
}

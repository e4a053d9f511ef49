//! Unpacks the peers under `target/`. Nothing is installed, and no service starts.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

/// Netdata, and those of its libraries that a plain Debian lacks.
const PACKAGES: [&str; 5] = [
    "netdata-core",
    "libnetfilter-acct1",
    "libuv1",
    "libjson-c5",
    "libmnl0",
];
/// Debian 13 has a newer VictoriaMetrics, which also runs on Debian 12.
const TRIXIE: &str = "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] http://deb.debian.org/debian trixie main";
const PYTHON_PACKAGES: [&str; 4] = [
    "cantools==40.2.1",
    "duckdb==2.0.1",
    "foxglove-sdk==0.30.3",
    "polars==2.2.0",
];

pub fn debian_root() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("debian")
}

pub fn node_red_script() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("node_modules/node-red/red.js")
}

pub fn python() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("python/bin/python")
}

pub fn web_folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../web")
}

/// Fetches what is missing.
pub fn peers(with_browser: bool) -> Result<()> {
    if !debian_root().exists() {
        let downloads = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR"))?;
        run(Command::new("apt-get")
            .arg("download")
            .args(PACKAGES)
            .current_dir(&downloads))?;
        download_from_trixie("victoria-metrics", downloads.path())?;
        let unpacked = downloads.path().join("root");
        for package in fs::read_dir(&downloads)?.collect::<Result<Vec<_>, _>>()? {
            run(Command::new("dpkg")
                .arg("-x")
                .arg(package.path())
                .arg(&unpacked))?;
        }
        fs::rename(unpacked, debian_root())?;
    }
    if !node_red_script().exists() {
        let prefix = env!("CARGO_TARGET_TMPDIR");
        run(Command::new("npm").args([
            "install",
            "--no-audit",
            "--ignore-scripts",
            "--prefix",
            prefix,
            "node-red@4",
        ]))?;
    }
    if !python().exists() {
        run(Command::new("python3")
            .args(["-m", "venv", "python"])
            .current_dir(env!("CARGO_TARGET_TMPDIR")))?;
    }
    run(Command::new(python())
        .args(["-m", "pip", "install", "--quiet"])
        .args(PYTHON_PACKAGES))?;
    if with_browser && !web_folder().join("node_modules").exists() {
        run(Command::new("npm").arg("ci").current_dir(web_folder()))?;
    }
    Ok(())
}

/// Uses package lists of its own, and leaves the system's as they are.
fn download_from_trixie(package: &str, into: &Path) -> Result<()> {
    let state = tempfile::tempdir()?;
    fs::create_dir(state.path().join("partial"))?;
    fs::create_dir(state.path().join("etc"))?;
    fs::write(state.path().join("etc/trixie.list"), TRIXIE)?;
    let folder = state.path().display();
    let options = [
        "-oDir::Etc::SourceList=/dev/null".to_owned(),
        format!("-oDir::Etc::SourceParts={folder}/etc"),
        format!("-oDir::State::Lists={folder}"),
        format!("-oDir::Cache={folder}"),
    ];
    for action in [&["update"][..], &["download", package]] {
        run(Command::new("apt-get")
            .arg("-qq")
            .args(&options)
            .args(action)
            .current_dir(into))?;
    }
    Ok(())
}

/// Runs `command` to a successful end.
pub fn run(command: &mut Command) -> Result<()> {
    let status = command
        .status()
        .with_context(|| format!("cannot start {command:?}"))?;
    ensure!(status.success(), "{command:?} failed");
    Ok(())
}

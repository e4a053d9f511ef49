//! Unpacks the peers under `target/`. Nothing is installed, and no service starts.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

/// Netdata, and those of its libraries that a plain Debian lacks.
const NETDATA_PACKAGES: [&str; 5] = [
    "netdata-core",
    "libnetfilter-acct1",
    "libuv1",
    "libjson-c5",
    "libmnl0",
];

pub fn netdata_root() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("netdata")
}

pub fn node_red_script() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("node_modules/node-red/red.js")
}

pub fn web_folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../web")
}

/// Fetches what is missing.
pub fn peers(with_browser: bool) -> Result<()> {
    if !netdata_root().exists() {
        let downloads = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR"))?;
        run(Command::new("apt-get")
            .arg("download")
            .args(NETDATA_PACKAGES)
            .current_dir(&downloads))?;
        let unpacked = downloads.path().join("root");
        for package in fs::read_dir(&downloads)?.collect::<Result<Vec<_>, _>>()? {
            run(Command::new("dpkg")
                .arg("-x")
                .arg(package.path())
                .arg(&unpacked))?;
        }
        fs::rename(unpacked, netdata_root())?;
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
    if with_browser && !web_folder().join("node_modules").exists() {
        run(Command::new("npm").arg("ci").current_dir(web_folder()))?;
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

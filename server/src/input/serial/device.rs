//! Checks that a path from a viewer is a serial port.
//!
//! The path is not opened, because opening some devices has an effect: `/dev/watchdog` is armed by
//! it.

use std::path::Path;

/// Accepts only a serial port that is present, or a pseudo-terminal that is nobody's controlling
/// terminal.
pub fn require_port(path: &Path) -> Result<(), String> {
    let shown = path.display();
    if is_port(path) {
        Ok(())
    } else {
        // Every cause gets the same message, so that a viewer cannot probe which files exist.
        Err(format!(
            "{shown} is not a serial port that is plugged in: pick one from the list"
        ))
    }
}

#[cfg(not(target_os = "linux"))]
fn is_port(path: &Path) -> bool {
    serialport::available_ports()
        .is_ok_and(|ports| ports.iter().any(|port| Path::new(&port.port_name) == path))
}

#[cfg(target_os = "linux")]
fn is_port(path: &Path) -> bool {
    use std::os::unix::fs::{FileTypeExt, MetadataExt};

    use nix::sys::stat::{major, minor};

    let found = path.metadata().ok().filter(|_| path.is_absolute());
    let Some(device) = found.filter(|found| found.file_type().is_char_device()) else {
        return false;
    };
    let (major, minor) = (major(device.rdev()), minor(device.rdev()));
    let class = std::fs::read_link(format!("/sys/dev/char/{major}:{minor}/subsystem"));
    // The numbers are those of the kernel's admin-guide/devices.txt.
    let is_line = match (major, minor) {
        // The consoles; /dev/tty, /dev/console and /dev/ptmx.
        (4, ..64) | (5, _) => false,
        (136..=143, _) => true,
        _ => class.is_ok_and(|class| class.ends_with("tty")),
    };
    is_line && !is_somebodys_terminal(device.rdev())
}

/// Returns whether a process has `device` as its controlling terminal. Reading that would steal a
/// user's keystrokes, and writing would draw on their screen.
#[cfg(target_os = "linux")]
fn is_somebodys_terminal(device: u64) -> bool {
    let processes = std::fs::read_dir("/proc").into_iter().flatten().flatten();
    let mut terminals = processes.filter_map(|process| {
        let stat = std::fs::read_to_string(process.path().join("stat")).ok()?;
        // After the name come the state, the parent, the group, the session and the terminal.
        let terminal = stat.rsplit_once(") ")?.1.split(' ').nth(4)?;
        terminal.parse::<i32>().ok()
    });
    terminals.any(|terminal| u64::from(terminal.cast_unsigned()) == device)
}

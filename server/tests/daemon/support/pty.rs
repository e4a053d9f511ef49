use std::fs::{self, File};
use std::io::Write;
use std::os::unix::fs::{OpenOptionsExt, symlink};
use std::path::{Path, PathBuf};

use nix::fcntl::OFlag;
use nix::pty::{PtyMaster, grantpt, posix_openpt, unlockpt};
use nix::sys::termios::{SetArg, cfmakeraw, tcgetattr, tcsetattr};

/// The device's end of a serial port. Dropping it pulls the plug.
pub struct Pty {
    pub device: PtyMaster,
    /// Keeps the line raw, and up, while the daemon does not have it open.
    pub port: File,
    link: PathBuf,
}

impl Pty {
    /// Makes a port appear at `link`.
    pub fn plug(link: &Path) -> Self {
        // Without CLOEXEC a daemon that another test starts would keep it plugged in.
        let device = posix_openpt(OFlag::O_RDWR | OFlag::O_NOCTTY | OFlag::O_CLOEXEC).unwrap();
        grantpt(&device).unwrap();
        unlockpt(&device).unwrap();
        let path = nix::pty::ptsname_r(&device).unwrap();
        let port = File::options()
            .read(true)
            .write(true)
            .custom_flags(OFlag::O_NOCTTY.bits())
            .open(&path)
            .unwrap();
        let mut settings = tcgetattr(&port).unwrap();
        cfmakeraw(&mut settings);
        tcsetattr(&port, SetArg::TCSANOW, &settings).unwrap();
        symlink(path, link).unwrap();
        Self {
            device,
            port,
            link: link.to_owned(),
        }
    }

    pub fn write(&self, bytes: impl AsRef<[u8]>) {
        (&self.device).write_all(bytes.as_ref()).unwrap();
    }
}

impl Drop for Pty {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.link);
    }
}

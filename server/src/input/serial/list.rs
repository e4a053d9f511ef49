//! The computer's serial ports, with their USB names.

use std::path::{Path, PathBuf};
use std::{fmt, fs, io};

/// A serial port that is present.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PortInfo {
    path: PathBuf,
    /// Maker, product, IDs and serial number.
    usb: Option<String>,
    /// A path that stays the same when the port is plugged in again.
    stable_path: Option<PathBuf>,
}

impl PortInfo {
    /// For a viewer to pick from. The path is the one that lasts.
    pub(crate) fn to_json(&self) -> serde_json::Value {
        serde_json::json!({
            "path": self.stable_path.as_ref().unwrap_or(&self.path).to_string_lossy(),
            "device": self.path.to_string_lossy(),
            "usb": self.usb,
        })
    }
}

impl fmt::Display for PortInfo {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let path = self.path.display().to_string();
        match &self.usb {
            Some(usb) => write!(out, "{path:14} {usb}")?,
            None => out.write_str(&path)?,
        }
        match &self.stable_path {
            Some(stable) => write!(out, "\n{:14} also {}", "", stable.display()),
            None => Ok(()),
        }
    }
}

/// The serial ports, those on USB first. USB names come from Linux's sysfs.
pub fn ports() -> io::Result<Vec<PortInfo>> {
    Ok(describe(
        serial2::SerialPort::available_ports()?,
        Path::new("/"),
    ))
}

fn describe(paths: Vec<PathBuf>, root: &Path) -> Vec<PortInfo> {
    let mut ports: Vec<_> = paths
        .into_iter()
        .filter_map(|path| {
            let class = root
                .join("sys/class/tty")
                .join(path.file_name().unwrap_or_default());
            // The 8250 driver makes nodes for UARTs that are not fitted, and gives them type 0.
            let is_fitted = attribute(&class, "type").as_deref() != Some("0");
            is_fitted.then(|| PortInfo {
                usb: usb_name(&class),
                stable_path: stable_path(&path, root),
                path,
            })
        })
        .collect();
    ports.sort_by_key(|port| {
        (
            port.usb.is_none(),
            port.path.as_os_str().len(),
            port.path.clone(),
        )
    });
    ports
}

fn usb_name(class: &Path) -> Option<String> {
    let device = class.join("device").canonicalize().ok()?;
    let usb = device
        .ancestors()
        .find(|dir| dir.join("idVendor").exists())?;
    let ids = format!(
        "[{}:{}]",
        attribute(usb, "idVendor")?,
        attribute(usb, "idProduct")?
    );
    let words = [
        attribute(usb, "manufacturer"),
        attribute(usb, "product"),
        Some(ids),
        attribute(usb, "serial").map(|serial| format!("serial {serial}")),
    ];
    Some(words.into_iter().flatten().collect::<Vec<_>>().join(" "))
}

fn stable_path(port: &Path, root: &Path) -> Option<PathBuf> {
    let links = fs::read_dir(root.join("dev/serial/by-id")).ok()?;
    links
        .flatten()
        .map(|link| link.path())
        .find(|link| fs::read_link(link).is_ok_and(|target| target.file_name() == port.file_name()))
}

/// A device chooses its own strings, so control characters stay off the terminal.
fn attribute(dir: &Path, name: &str) -> Option<String> {
    let text = fs::read_to_string(dir.join(name)).ok()?;
    Some(text.trim().replace(char::is_control, " "))
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::fs::symlink;

    use super::*;

    #[test]
    fn usb_ports_come_first_with_their_names_and_absent_uarts_are_left_out() {
        let root = tempfile::tempdir().unwrap();
        let root = root.path();
        for (file, text) in [
            ("sys/devices/usb1/idVendor", "1d6b\n"),
            ("sys/devices/usb1/1-2/idVendor", "0403\n"),
            ("sys/devices/usb1/1-2/idProduct", "6001\n"),
            ("sys/devices/usb1/1-2/manufacturer", "FTDI\n"),
            ("sys/devices/usb1/1-2/product", "FT232R\x1b[2J\n"),
            ("sys/devices/usb1/1-2/serial", "A50285BI\n"),
            ("sys/devices/usb1/1-2/1-2:1.0/ttyUSB0/port_number", "0\n"),
            ("sys/class/tty/ttyUSB0/dev", "188:0\n"),
            ("sys/class/tty/ttyS0/type", "4\n"),
            ("sys/class/tty/ttyS1/type", "0\n"),
        ] {
            fs::create_dir_all(root.join(file).parent().unwrap()).unwrap();
            fs::write(root.join(file), text).unwrap();
        }
        let device = root.join("sys/devices/usb1/1-2/1-2:1.0/ttyUSB0");
        symlink(device, root.join("sys/class/tty/ttyUSB0/device")).unwrap();
        let stable = root.join("dev/serial/by-id/usb-FTDI-if00");
        fs::create_dir_all(stable.parent().unwrap()).unwrap();
        symlink("../../ttyUSB0", &stable).unwrap();

        let paths = ["/dev/ttyS0", "/dev/ttyS1", "/dev/ttyUSB0"].map(PathBuf::from);
        let listed: Vec<_> = describe(paths.into(), root)
            .iter()
            .map(PortInfo::to_string)
            .collect();

        let usb = "/dev/ttyUSB0   FTDI FT232R [2J [0403:6001] serial A50285BI";
        let also = format!("               also {}", stable.display());
        assert_eq!(listed, [format!("{usb}\n{also}"), "/dev/ttyS0".to_owned()]);
    }
}

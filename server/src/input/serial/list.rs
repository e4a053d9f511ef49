//! Lists the computer's serial ports, for `blockgauge ports` and the viewer's form.
//!
//! The `serialport` crate finds the ports and their USB names. This adds Linux's stable paths.

use std::path::{Path, PathBuf};
use std::{fmt, fs, io};

use serialport::{SerialPortInfo, SerialPortType, UsbPortInfo};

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
    /// Describes the port for the viewer's form. `path` is the stable path, if there is one.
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

const SYSFS_TTYS: &str = "sys/class/tty";

/// Returns the serial ports that are present, those on USB first.
pub fn ports() -> io::Result<Vec<PortInfo>> {
    let root = Path::new("/");
    // The crate would panic where sysfs is not mounted, as in some containers.
    #[cfg(target_os = "linux")]
    fs::read_dir(root.join(SYSFS_TTYS))?;
    Ok(describe(serialport::available_ports()?, root))
}

fn describe(found: Vec<SerialPortInfo>, root: &Path) -> Vec<PortInfo> {
    let describe = |port: SerialPortInfo| PortInfo {
        usb: match port.port_type {
            SerialPortType::UsbPort(usb) => Some(usb_name(usb)),
            _ => None,
        },
        stable_path: stable_path(port.port_name.as_ref(), root),
        path: port.port_name.into(),
    };
    let mut ports = Vec::from_iter(found.into_iter().map(describe));
    ports.retain(|port| is_fitted(&port.path, root));
    ports.sort_by_key(|port| {
        (
            port.usb.is_none(),
            port.path.as_os_str().len(),
            port.path.clone(),
        )
    });
    ports
}

/// Linux's 8250 driver also makes nodes for UARTs that are not fitted, and gives them type 0.
fn is_fitted(port: &Path, root: &Path) -> bool {
    let class = root
        .join(SYSFS_TTYS)
        .join(port.file_name().unwrap_or_default());
    !fs::read_to_string(class.join("type")).is_ok_and(|kind| kind.trim() == "0")
}

fn usb_name(usb: UsbPortInfo) -> String {
    let ids = format!("[{:04x}:{:04x}]", usb.vid, usb.pid);
    let serial = usb.serial_number.map(|serial| format!("serial {serial}"));
    let words = [usb.manufacturer, usb.product, Some(ids), serial];
    let name = Vec::from_iter(words.into_iter().flatten()).join(" ");
    // A device chooses its own strings, so control characters are kept off the terminal.
    name.replace(char::is_control, " ")
}

fn stable_path(port: &Path, root: &Path) -> Option<PathBuf> {
    let links = fs::read_dir(root.join("dev/serial/by-id")).ok()?;
    links
        .flatten()
        .map(|link| link.path())
        .find(|link| fs::read_link(link).is_ok_and(|target| target.file_name() == port.file_name()))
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
            ("sys/class/tty/ttyS0/type", "4\n"),
            ("sys/class/tty/ttyS1/type", "0\n"),
        ] {
            fs::create_dir_all(root.join(file).parent().unwrap()).unwrap();
            fs::write(root.join(file), text).unwrap();
        }
        let stable = root.join("dev/serial/by-id/usb-FTDI-if00");
        fs::create_dir_all(stable.parent().unwrap()).unwrap();
        symlink("../../ttyUSB0", &stable).unwrap();

        let usb = SerialPortType::UsbPort(UsbPortInfo {
            vid: 0x0403,
            pid: 0x6001,
            serial_number: Some("A50285BI".into()),
            manufacturer: Some("FTDI".into()),
            product: Some("FT232R\x1b[2J".into()),
        });
        let found = [
            ("/dev/ttyS0", SerialPortType::Unknown),
            ("/dev/ttyS1", SerialPortType::Unknown),
            ("/dev/ttyUSB0", usb),
        ]
        .map(|(name, port_type)| SerialPortInfo {
            port_name: name.into(),
            port_type,
        });
        let listed: Vec<_> = describe(found.into(), root)
            .iter()
            .map(PortInfo::to_string)
            .collect();

        let usb = "/dev/ttyUSB0   FTDI FT232R [2J [0403:6001] serial A50285BI";
        let also = format!("               also {}", stable.display());
        assert_eq!(listed, [format!("{usb}\n{also}"), "/dev/ttyS0".to_owned()]);
    }
}

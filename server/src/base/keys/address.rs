//! Parses network addresses and serial ports, as flags and the bench file write them.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::path::{Path, PathBuf};

/// The port of both HTTP and UDP unless another is named.
pub const DEFAULT_PORT: u16 = 4025;
/// The speed of a serial port unless another is named.
pub const DEFAULT_BAUD: u32 = 115_200;

/// Reads `IP:PORT`, a bare port (which is on loopback) or a bare IP address (on port 4025).
pub fn parse_address(text: &str) -> Result<SocketAddr, String> {
    let loopback = |port: u16| SocketAddr::from((Ipv4Addr::LOCALHOST, port));
    let with_default_port = |ip: IpAddr| SocketAddr::new(ip, DEFAULT_PORT);
    let port = text.strip_prefix("localhost:").unwrap_or(text);
    (port.parse().map(loopback).ok())
        .or_else(|| text.parse().ok())
        .or_else(|| text.parse().map(with_default_port).ok())
        .or_else(|| (text == "localhost").then(|| loopback(DEFAULT_PORT)))
        .ok_or_else(|| {
            format!(
                "{text:?} is no address: write a port up to 65535, or IP:PORT as in 0.0.0.0:4025"
            )
        })
}

/// Reads `PATH[@BAUD]`.
pub fn parse_port(text: &str) -> Result<(PathBuf, u32), String> {
    let (path, baud) = match text.rsplit_once('@') {
        Some((path, baud)) if !baud.contains(['/', '\\']) => (path, baud.parse().unwrap_or(0)),
        _ => (text, DEFAULT_BAUD),
    };
    if path.is_empty() || baud == 0 {
        return Err(format!(
            "{text:?} is no serial port: write PATH or PATH@BAUD, as in /dev/ttyUSB0@9600"
        ));
    }
    Ok((path.into(), baud))
}

/// Makes a path absolute for a new bench file. The file may be saved anywhere, and a relative path
/// would start from there.
pub fn absolute(path: &Path) -> String {
    let absolute = std::path::absolute(path);
    absolute.as_deref().unwrap_or(path).display().to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bare_port_is_on_loopback() {
        for (text, expected) in [
            ("9000", "127.0.0.1:9000"),
            ("localhost:0", "127.0.0.1:0"),
            ("localhost", "127.0.0.1:4025"),
            ("0.0.0.0", "0.0.0.0:4025"),
            ("[::1]:80", "[::1]:80"),
        ] {
            assert_eq!(parse_address(text).unwrap().to_string(), expected);
        }
        assert!(parse_address("70000").unwrap_err().contains("65535"));
    }

    #[test]
    fn a_port_may_name_its_baud_rate() {
        assert_eq!(parse_port("COM3@9600"), Ok(("COM3".into(), 9600)));
        assert_eq!(parse_port("/a@b/tty"), Ok(("/a@b/tty".into(), 115_200)));
        for text in ["COM3@fast", "COM3@0", "@9600", ""] {
            assert!(parse_port(text).is_err(), "{text}");
        }
    }
}

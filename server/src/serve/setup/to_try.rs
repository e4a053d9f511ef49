//! The commands that the viewer offers for copying until the first sample has come.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};

use crate::base::keys::DEFAULT_PORT;

/// Returns ways to send data to the daemon, each as a purpose and a command. `os` is the daemon's operating system, as
/// [`std::env::consts::OS`] names it.
pub(super) fn commands_to_try(udp: SocketAddr, os: &str) -> Vec<(&'static str, String)> {
    let host = match udp.ip() {
        IpAddr::V4(Ipv4Addr::UNSPECIFIED) => Ipv4Addr::LOCALHOST.into(),
        IpAddr::V6(Ipv6Addr::UNSPECIFIED) => Ipv6Addr::LOCALHOST.into(),
        host => host,
    };
    let port = udp.port();
    let sender = match os {
        "windows" => (
            "Send numbers from PowerShell:",
            format!(
                "$udp = [Net.Sockets.UdpClient]::new('{host}', {port}); \
                 for ($n = 0; ; $n++) {{ $line = [Text.Encoding]::UTF8.GetBytes(\"Speed: $($n % 80 * 50) rpm\"); \
                 [void]$udp.Send($line, $line.Length); Start-Sleep -Milliseconds 100 }}"
            ),
        ),
        // Only bash has /dev/udp, and the shell of macOS is zsh.
        _ => (
            "Send numbers from a terminal:",
            format!(
                "bash -c 'while sleep .1; do echo Speed: $((++n%80*50)) rpm; done >/dev/udp/{host}/{port}'"
            ),
        ),
    };
    let simulate = match SocketAddr::new(host, port) {
        to if to == (Ipv4Addr::LOCALHOST, DEFAULT_PORT).into() => "blockgauge simulate".to_owned(),
        to => format!("blockgauge simulate --to {to}"),
    };
    let serial_port = match os {
        "windows" => "COM3",
        "macos" => "/dev/cu.usbmodem1",
        _ => "/dev/ttyUSB0",
    };
    let mut commands = vec![
        sender,
        ("Watch a simulated engine:", simulate),
        (
            "Read what a board prints:",
            format!("blockgauge --serial {serial_port}"),
        ),
    ];
    if udp.ip().is_loopback() {
        commands.push((
            "Let other machines send:",
            format!("blockgauge --udp 0.0.0.0:{port}"),
        ));
    }
    commands
}

#[cfg(test)]
mod tests {
    use super::*;

    fn commands(address: &str, os: &str) -> String {
        let commands = commands_to_try(address.parse().unwrap(), os);
        commands.into_iter().map(|(_, line)| line + "\n").collect()
    }

    #[test]
    fn the_flag_for_other_machines_is_named_only_on_loopback() {
        assert!(commands("127.0.0.1:4025", "linux").contains("--udp 0.0.0.0:4025"));
        let open = commands("0.0.0.0:54321", "linux");
        assert!(
            open.contains(">/dev/udp/127.0.0.1/54321") && open.contains("--to 127.0.0.1:54321")
        );
        assert!(!open.contains("--udp"));
    }

    #[test]
    fn windows_gets_powershell_and_its_own_port_names() {
        let windows = commands("127.0.0.1:4025", "windows");
        assert!(windows.contains("UdpClient]::new('127.0.0.1', 4025)") && windows.contains("COM3"));
        assert!(!windows.contains("/dev/"));
    }
}

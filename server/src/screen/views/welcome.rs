//! The welcome screen, shown before the first sample.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};

use blockgauge_gauges::Grid;
use blockgauge_gauges::frame::{COLUMNS, Frame};
use blockgauge_gauges::page::{Canvas, enlarged_width};
use blockgauge_gauges::theme::{BAR, GOOD, INKS, MUTED, STRONG, TEXT, WARNING};
use blockgauge_gauges::widgets::{Area, Meter, Scale};

use super::canvas::fits_full_layout;
use super::words::{printable, wrap};
use super::{Look, sources};
use crate::base::keys::DEFAULT_PORT;
use crate::input::{SourceKind, SourceReport};

/// What a board's port is typically called.
const SERIAL_PORT: &str = if cfg!(windows) {
    "COM3"
} else if cfg!(target_os = "macos") {
    "/dev/cu.usbmodem1"
} else {
    "/dev/ttyUSB0"
};
/// The logo's height, including the blank row below it.
const LOGO_ROWS: usize = 9;

/// Draws where the daemon listens and, if there is room, commands to try. `udp` are the addresses of its UDP
/// sources.
pub(crate) fn welcome(
    look: &Look,
    grid: Grid,
    udp: &[SocketAddr],
    reports: &[SourceReport],
) -> Frame {
    let (mut frame, fits_full_layout) = (Frame::EMPTY, fits_full_layout(grid));
    let mut canvas = look.canvas(&mut frame, grid);
    let mut lines: Vec<(String, u8)> = Vec::new();
    let mut say = |text: &str, color| {
        lines.extend(
            wrap(text, grid.columns())
                .into_iter()
                .map(|line| (line, color))
                .chain(text.is_empty().then(Default::default)),
        )
    };
    let others: Vec<&SourceReport> = reports
        .iter()
        .filter(|report| report.kind != SourceKind::Udp)
        .take(3)
        .collect();
    if let Some(detail) = others.iter().find_map(|report| report.detail.as_deref()) {
        say(&printable(detail), WARNING);
        say("", TEXT);
    }
    for address in udp.iter().take(2) {
        say(&format!("Listening on UDP {address}"), TEXT);
    }
    let first = udp.first().copied().filter(|_| fits_full_layout);
    for (purpose, command) in first.map(lines_to_try).unwrap_or_default() {
        say("", TEXT);
        say(purpose, MUTED);
        say(&command, GOOD);
    }
    if udp.is_empty() && grid.rows() >= 12 {
        say(
            "Print a line such as rpm:4250, and it becomes a gauge.",
            MUTED,
        );
    }

    let mut row = 2;
    if !fits_full_layout {
        canvas.title("Blockgauge", "");
        canvas.write_centered(2, "Waiting for data", STRONG);
        row = 3 + usize::from(4 + others.len() + lines.len() <= canvas.end_row);
    } else if LOGO_ROWS + others.len() + usize::from(!others.is_empty()) + lines.len()
        <= canvas.end_row
    {
        logo(&mut canvas);
        row = LOGO_ROWS;
    } else {
        canvas.title("Blockgauge", "waiting for data");
    }
    for report in &others {
        sources::headline(&mut canvas, report, row);
        row += 1;
    }
    row += usize::from(!others.is_empty());
    let margin = usize::from(lines.iter().all(|(line, _)| line.len() < grid.columns()));
    for (row, (line, color)) in (row..canvas.end_row).zip(lines) {
        if fits_full_layout {
            canvas.write(margin, row, &line, color);
        } else {
            canvas.write_centered(row, &line, color);
        }
    }
    frame
}

/// Returns ways to send data to the daemon, each as a purpose and a command for the daemon's own operating system.
pub(crate) fn lines_to_try(udp: SocketAddr) -> Vec<(&'static str, String)> {
    let host = match udp.ip() {
        IpAddr::V4(Ipv4Addr::UNSPECIFIED) => Ipv4Addr::LOCALHOST.into(),
        IpAddr::V6(Ipv6Addr::UNSPECIFIED) => Ipv6Addr::LOCALHOST.into(),
        host => host,
    };
    let port = udp.port();
    let simulate = match SocketAddr::new(host, port) {
        to if to == (Ipv4Addr::LOCALHOST, DEFAULT_PORT).into() => "blockgauge simulate".to_owned(),
        to => format!("blockgauge simulate --to {to}"),
    };
    // Only bash has /dev/udp, and the shell of macOS is zsh.
    let sender = format!(
        "bash -c 'while sleep .1; do echo Speed: $((++n%80*50)) rpm; done >/dev/udp/{host}/{port}'"
    );
    let serial = format!("blockgauge --serial {SERIAL_PORT}");
    let open = format!("--udp 0.0.0.0:{port}");
    let lines = [
        cfg!(unix).then_some(("Send numbers, and each gets a gauge:", sender)),
        Some(("Watch a simulated engine:", simulate)),
        Some(("Read what a board prints:", serial)),
        udp.ip()
            .is_loopback()
            .then_some(("To let other machines send, add:", open)),
    ];
    lines.into_iter().flatten().collect()
}

fn logo(canvas: &mut Canvas) {
    let width = enlarged_width("BLOCKGAUGE", 4);
    let column = (COLUMNS - width) / 2;
    canvas.write_enlarged(column, 1, "BLOCK", 4, STRONG);
    canvas.write_enlarged(column + width / 2, 1, "GAUGE", 4, BAR);
    let meter = Meter {
        value: Some(0.62),
        peak: Some((0.0, 0.78)),
        inks: INKS,
        ..Meter::new(Scale::linear(0.0, 1.0))
    };
    meter.draw(
        canvas.frame,
        &mut canvas.kit,
        Area {
            column,
            row: 5,
            width,
            height: 1,
        },
    );
    canvas.write_centered(7, "Waiting for data", MUTED);
}

//! `blockgauge display`, following a real daemon.

use std::fs;
use std::io::Cursor;
use std::path::Path;
use std::process::{Child, Stdio};

use crate::support::{Daemon, Launch, blockgauge, until};

/// Killed when dropped.
struct Display(Child);

impl Display {
    fn start(url: &str, flag: &str, path: &Path, more: &[&str]) -> Self {
        Self(
            blockgauge()
                .args(["display", url, flag])
                .arg(path)
                .args(more)
                .stderr(Stdio::null())
                .spawn()
                .unwrap(),
        )
    }
}

impl Drop for Display {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// What a framebuffer of this mode must hold to equal `/screen.png`.
fn expected(daemon: &Daemon, query: &str, [width, height, bits]: [usize; 3]) -> Vec<u8> {
    let (columns, rows) = ((width / 8).min(40), (height / 8).min(25));
    let (wide, high) = (8 * columns, 8 * rows);
    let scale = (width / wide).min(height / high);
    let mut decoder = png::Decoder::new(Cursor::new(
        daemon
            .get(&format!("/screen.png?{query}&size={columns}x{rows}"))
            .body,
    ));
    decoder.set_transformations(png::Transformations::EXPAND);
    let mut rgb = vec![0; wide * high * 3];
    decoder.read_info().unwrap().next_frame(&mut rgb).unwrap();

    let (left, top) = ((width - wide * scale) / 2, (height - high * scale) / 2);
    let mut bytes = Vec::new();
    for (x, y) in (0..width * height).map(|at| (at % width, at / width)) {
        let (x, y) = (x.wrapping_sub(left) / scale, y.wrapping_sub(top) / scale);
        let [r, g, b] = [0, 1, 2].map(|part| {
            if x < wide && y < high {
                rgb[3 * (wide * y + x) + part]
            } else {
                0
            }
        });
        let steps = |part: u8, most: u16| (u16::from(part) * most + 127) / 255;
        match bits {
            16 => {
                bytes.extend((steps(r, 31) << 11 | steps(g, 63) << 5 | steps(b, 31)).to_ne_bytes())
            }
            _ => bytes.extend(u32::from_be_bytes([255, r, g, b]).to_ne_bytes()),
        }
    }
    bytes
}

#[track_caller]
fn wait_until_equal(daemon: &Daemon, file: &Path, query: &str, mode: [usize; 3]) {
    until("the file to equal /screen.png", || {
        fs::read(file).unwrap_or_default() == expected(daemon, query, mode)
    });
}

const STEADY: &str = "[[channel]]\nname = '*'\nstale_after = 'never'\n";
const SMALL: [usize; 3] = [320, 240, 16];

#[test]
fn a_file_equals_the_screen_at_both_depths_centred_and_enlarged() {
    let daemon = Daemon::with_config(STEADY);
    daemon.feed("rpm", 4250.0);
    for (view, mode @ [width, height, bits]) in [
        ("auto", SMALL),
        ("testcard", SMALL),
        ("testcard", [701, 451, 32]),
        ("auto", [240, 240, 16]),
        ("alarms", [240, 135, 16]),
        ("auto", [128, 64, 32]),
    ] {
        let file = daemon.launch.path(&format!("{view}{width}-{bits}"));
        let flags = [
            "--fb-mode",
            &format!("{width}x{height}x{bits}"),
            "--view",
            view,
        ];
        let _display = Display::start(&format!("http://{}", daemon.http), "--fb", &file, &flags);
        wait_until_equal(&daemon, &file, &format!("view={view}"), mode);
    }
}

#[test]
fn a_small_panel_shows_no_cut_picture_from_a_daemon_that_knows_no_sizes() {
    use tokio_tungstenite::tungstenite::{Message, accept};

    let (launch, old) = (
        Launch::new(),
        std::net::TcpListener::bind("127.0.0.1:0").unwrap(),
    );
    let log = launch.path("log");
    let mut command = blockgauge();
    command.args([
        "display",
        &old.local_addr().unwrap().to_string(),
        "--fb-mode",
        "240x135x16",
        "--fb",
    ]);
    command
        .arg(launch.path("fb"))
        .stderr(fs::File::create(&log).unwrap());
    let _display = Display(command.spawn().unwrap());
    let mut socket = accept(old.accept().unwrap().0).unwrap();
    socket
        .send(Message::text(r#"{"type":"status","view":"auto"}"#))
        .unwrap();
    until("the cause", || {
        fs::read_to_string(&log)
            .unwrap()
            .contains("too old for a small panel")
    });
}

/// Whether the line that marks a dead picture runs across the top row, whose middle is empty on a short title.
#[cfg(unix)]
fn is_marked(file: &Path) -> bool {
    let bytes = fs::read(file).unwrap();
    let middle: Vec<_> = bytes[2 * (320 * 23 + 140)..][..200].chunks(2).collect();
    middle.iter().any(|pixel| *pixel != middle[0])
}

#[cfg(unix)]
#[test]
fn a_silent_daemon_and_the_displays_own_end_are_marked_and_the_picture_comes_back() {
    use nix::sys::signal::{Signal, kill};

    let daemon = Daemon::with_config(STEADY);
    daemon.feed("rpm", 1.0);
    let file = daemon.launch.path("fb");
    let mut display = Display::start(
        &daemon.http.to_string(),
        "--fb",
        &file,
        &["--fb-mode", "320x240x16"],
    );
    wait_until_equal(&daemon, &file, "", SMALL);
    assert!(!is_marked(&file));

    daemon.signal(Signal::SIGSTOP);
    until("the mark", || is_marked(&file));
    daemon.signal(Signal::SIGCONT);
    daemon.feed("rpm", 2.0);
    wait_until_equal(&daemon, &file, "", SMALL);

    kill(
        nix::unistd::Pid::from_raw(display.0.id() as i32),
        Signal::SIGTERM,
    )
    .unwrap();
    assert!(display.0.wait().unwrap().success() && is_marked(&file));
}

#[test]
fn wrong_use_gets_one_line_with_the_cause_and_the_mend() {
    let daemon = Launch::new().args(["--token", "secret"]).start();
    let url = format!("http://{}", daemon.http);
    fs::write(daemon.launch.path("plain"), "").unwrap();
    for (flags, cause) in [
        (
            "--fb plain --fb-mode 128x32x16",
            "too small: the least is 128 x 64",
        ),
        ("--fb plain", "add --fb-mode"),
        (
            "--fb plain --fb-mode 320x200x16 --view wall",
            "only a browser can show the wall",
        ),
        ("--fb absent", "lists the framebuffers"),
        (
            "--fb plain --fb-mode 320x200x16 --token wrong",
            "Give the daemon's as --token",
        ),
        ("--fb plain --lcd port", "cannot be used with"),
        ("--view auto", "--lcd"),
    ] {
        let output = blockgauge()
            .current_dir(daemon.launch.path(""))
            .args(["display", &url])
            .args(flags.split(' '))
            .output()
            .unwrap();
        let said = String::from_utf8(output.stderr).unwrap();
        assert!(
            said.contains(cause) && said.lines().count() == 1,
            "{flags}: {said}"
        );
        assert_eq!(output.status.code(), Some(2), "{flags}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_board_here_works_a_daemon_there_with_its_token() {
    use crate::lcd::{Board, TWO_PAGES, use_the_buttons};

    let daemon = Launch::new()
        .config(&format!("public_view = true\n{TWO_PAGES}"))
        .args(["--token", "secret"])
        .start();
    let port = daemon.launch.path("lcd");
    let mut board = Board::plug(&port);
    let _display = Display::start(
        &format!("http://{}/?token=secret", daemon.http),
        "--lcd",
        &port,
        &[],
    );
    use_the_buttons(&daemon, &mut board);
}

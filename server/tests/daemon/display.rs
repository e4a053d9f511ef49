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
    let scale = (width / 320).min(height / 200);
    let mut decoder = png::Decoder::new(Cursor::new(
        daemon.get(&format!("/screen.png?{query}")).body,
    ));
    decoder.set_transformations(png::Transformations::EXPAND);
    let mut rgb = vec![0; 320 * 200 * 3];
    decoder.read_info().unwrap().next_frame(&mut rgb).unwrap();

    let (left, top) = ((width - 320 * scale) / 2, (height - 200 * scale) / 2);
    let mut bytes = Vec::new();
    for (x, y) in (0..width * height).map(|at| (at % width, at / width)) {
        let (x, y) = (x.wrapping_sub(left) / scale, y.wrapping_sub(top) / scale);
        let [r, g, b] = [0, 1, 2].map(|part| {
            if x < 320 && y < 200 {
                rgb[3 * (320 * y + x) + part]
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
    ] {
        let file = daemon.launch.path(&format!("{view}{bits}"));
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
            "--fb plain --fb-mode 240x240x16",
            "too small for the 320 x 200 screen",
        ),
        ("--fb plain", "add --fb-mode"),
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

use std::fs::File;
use std::io::{Read, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::Arc;

use nix::fcntl::OFlag;
use nix::pty::{PtyMaster, grantpt, posix_openpt, ptsname_r, unlockpt};
use nix::sys::signal::{Signal, kill};
use nix::sys::termios::{LocalFlags, tcgetattr};
use parking_lot::Mutex;

use super::wait_for;

/// A terminal emulator on a pty, with a program in it that is killed when this is dropped.
pub struct Tty {
    pub child: Child,
    keyboard: Arc<PtyMaster>,
    line: File,
    /// The emulator, and all bytes so far. It reads nothing while this is locked.
    pub output: Arc<Mutex<(vt100::Parser, Vec<u8>)>>,
}

impl Tty {
    /// Runs `command` in a window of 80 x 24. With `is_piped`, its standard input is a pipe.
    pub fn run(command: &Command, is_piped: bool) -> Self {
        let keyboard = posix_openpt(OFlag::O_RDWR | OFlag::O_NOCTTY | OFlag::O_CLOEXEC).unwrap();
        grantpt(&keyboard).unwrap();
        unlockpt(&keyboard).unwrap();
        let mut options = File::options();
        options.read(true).write(true);
        options.custom_flags(OFlag::O_NOCTTY.bits());
        let line = options.open(ptsname_r(&keyboard).unwrap()).unwrap();
        set_size(&line, 80, 24);

        // The first terminal that a new session opens becomes its own.
        let mut session = Command::new("setsid");
        session.args(["sh", "-c", r#": <"$0"; exec "$@""#]);
        session.arg(ptsname_r(&keyboard).unwrap());
        session.arg(command.get_program()).args(command.get_args());
        session.current_dir(command.get_current_dir().unwrap());
        session.env("TERM", "xterm").env("COLORTERM", "truecolor");
        session.env_remove("NO_COLOR");
        for (name, value) in command.get_envs() {
            match value {
                Some(value) => session.env(name, value),
                None => session.env_remove(name),
            };
        }
        let end = || Stdio::from(line.try_clone().unwrap());
        session.stdin(if is_piped { Stdio::piped() } else { end() });
        let child = session.stdout(end()).stderr(end()).spawn().unwrap();

        let keyboard = Arc::new(keyboard);
        let emulator = vt100::Parser::new(24.try_into().unwrap(), 80.try_into().unwrap(), 0);
        let output = Arc::new(Mutex::new((emulator, Vec::new())));
        let (from, to) = (keyboard.clone(), output.clone());
        std::thread::spawn(move || {
            let mut bytes = [0; 4096];
            while let Ok(count @ 1..) = (&*from).read(&mut bytes) {
                let (emulator, all) = &mut *to.lock();
                emulator.process(&bytes[..count]);
                all.extend(&bytes[..count]);
            }
        });
        Self {
            child,
            keyboard,
            line,
            output,
        }
    }

    pub fn screen(&self) -> vt100::Screen {
        self.output.lock().0.screen().clone()
    }

    #[track_caller]
    pub fn wait_for_text(&self, text: &str) -> String {
        wait_for(&format!("{text:?} in the terminal"), || {
            Some(self.screen().contents()).filter(|shown| shown.contains(text))
        })
    }

    pub fn press(&self, keys: &str) {
        (&*self.keyboard).write_all(keys.as_bytes()).unwrap();
    }

    pub fn resize(&self, columns: u16, rows: u16) {
        let [height, width] = [rows, columns].map(|count| count.try_into().unwrap());
        self.output.lock().0.screen_mut().set_size(height, width);
        set_size(&self.line, columns, rows);
    }

    pub fn signal(&self, signal: Signal) {
        kill(nix::unistd::Pid::from_raw(self.child.id() as i32), signal).unwrap();
    }

    /// Waits for the program's end, and for the terminal to be as it was.
    #[track_caller]
    pub fn wait_for_exit(&mut self) -> ExitStatus {
        let status = wait_for("the end", || self.child.try_wait().unwrap());
        let modes = tcgetattr(&self.line).unwrap().local_flags;
        assert!(modes.contains(LocalFlags::ICANON | LocalFlags::ECHO | LocalFlags::ISIG));
        super::until("the shell's screen", || {
            let screen = self.screen();
            !screen.alternate_screen() && !screen.hide_cursor()
        });
        assert_eq!(self.screen().bgcolor(), vt100::Color::Default);
        status
    }
}

fn set_size(line: &File, columns: u16, rows: u16) {
    let mut stty = Command::new("stty");
    stty.args(["cols", &columns.to_string(), "rows", &rows.to_string()]);
    let status = stty.stdin(line.try_clone().unwrap()).status();
    assert!(status.unwrap().success());
}

impl Drop for Tty {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
        if std::thread::panicking() {
            eprintln!("the terminal shows:\n{}", self.screen().contents());
        }
    }
}

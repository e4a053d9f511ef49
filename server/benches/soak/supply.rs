//! A simulated power supply under test. It reports by TCP, and takes commands by UDP, so that a command which was sent
//! just before a crash still arrives. Its log of those commands is what the daemon is judged by.

use std::io::Write;
use std::net::{TcpListener, TcpStream, UdpSocket};
use std::sync::Arc;
use std::thread::{sleep, spawn};
use std::time::Duration;

use anyhow::Result;
use parking_lot::Mutex;

const SAMPLE_INTERVAL: Duration = Duration::from_millis(10);
/// The load at which a unit shows its defect.
const FULL_LOAD: f64 = 3.0;

/// What is wrong with a unit.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Defect {
    None,
    /// Breaks a measurement's limit.
    Sags,
    /// Leaves the envelope, and breaks no other limit.
    Ripples,
    /// Trips an alarm that has an `on_alarm`.
    Overheats,
    /// Its voltage reads NaN.
    Unreadable,
    /// The operator answers no.
    DarkLamp,
}

pub struct Supply(Arc<Mutex<State>>);

struct State {
    commands: UdpSocket,
    listener: TcpListener,
    serial: u32,
    defect: Defect,
    load: f64,
    log: Vec<String>,
}

impl Supply {
    /// Starts it on a thread that ends when it is dropped.
    pub fn new() -> Result<Self> {
        let commands = UdpSocket::bind("127.0.0.1:0")?;
        let listener = TcpListener::bind("127.0.0.1:0")?;
        commands.set_nonblocking(true)?;
        listener.set_nonblocking(true)?;
        let state = Arc::new(Mutex::new(State {
            commands,
            listener,
            serial: 0,
            defect: Defect::None,
            load: 0.0,
            log: Vec::new(),
        }));
        let own = Arc::downgrade(&state);
        spawn(move || {
            let mut link: Option<TcpStream> = None;
            while let Some(state) = own.upgrade() {
                let accepted = state.lock().listener.accept().ok();
                link = accepted.map(|(stream, _)| stream).or(link);
                let record = state.lock().record();
                link.take_if(|link| link.write_all(record.as_bytes()).is_err());
                sleep(SAMPLE_INTERVAL);
            }
        });
        Ok(Self(state))
    }

    /// Fills in its addresses.
    pub fn bench_file(&self, template: &str) -> Result<String> {
        let state = self.0.lock();
        Ok(template
            .replace("{reports}", &state.listener.local_addr()?.to_string())
            .replace("{commands}", &state.commands.local_addr()?.to_string()))
    }

    /// Puts the next unit in, and starts a new log.
    pub fn plug(&self, serial: u32, defect: Defect) {
        let state = &mut *self.0.lock();
        state.obey();
        (state.serial, state.defect, state.log) = (serial, defect, Vec::new());
    }

    /// Returns every command that has been sent to this unit so far, with the marks between them.
    pub fn log(&self) -> Vec<String> {
        let mut state = self.0.lock();
        state.obey();
        state.log.clone()
    }

    pub fn mark(&self, mark: &str) {
        let mut state = self.0.lock();
        state.obey();
        state.log.push(mark.to_owned());
    }
}

impl State {
    fn obey(&mut self) {
        let mut bytes = [0; 64];
        while let Ok(length) = self.commands.recv(&mut bytes) {
            let command = String::from_utf8_lossy(&bytes[..length]).into_owned();
            match command.split_once(' ') {
                Some(("load", amps)) => self.load = amps.parse().unwrap_or(f64::NAN),
                None if command == "off" || command == "stop" => self.load = 0.0,
                _ => {}
            }
            self.log.push(command);
        }
    }

    fn record(&mut self) -> String {
        self.obey();
        let (mut volts, mut ripple, mut temp) = (5.0, 0.1, 30.0);
        match self.defect {
            _ if self.load < FULL_LOAD => {}
            Defect::Sags => volts = 4.0,
            Defect::Ripples => ripple = 0.9,
            Defect::Overheats => temp = 200.0,
            Defect::Unreadable => volts = f64::NAN,
            Defect::None | Defect::DarkLamp => {}
        }
        let Self { serial, load, .. } = self;
        format!("serial:{serial} temp:{temp} volts:{volts} ripple:{ripple} amps:{load}\n")
    }
}

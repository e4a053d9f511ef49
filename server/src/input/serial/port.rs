//! Opens and configures a serial port, and explains failures in terms of what the user can do.

use std::io::{self, Write};
use std::path::Path;
use std::time::Duration;

use serial2::{KeepSettings, SerialPort};

use super::settings::{Framing, Serial};
use crate::input::stream::ByteStream;

/// Opens `path` in raw mode at 8N1 with DTR raised. The error names the cause and the fix.
pub fn open_port(path: &Path, baud: u32) -> Result<SerialPort, String> {
    open(&Serial::on(path.to_owned(), baud))
}

pub(super) fn open(source: &Serial) -> Result<SerialPort, String> {
    let path = source.path.display();
    let mut port = SerialPort::open(&source.path, KeepSettings)
        .and_then(lock_exclusively)
        .map_err(|error| format!("{path} {}", explain(&error)))?;
    set_up(&mut port, source).map_err(|cause| format!("{path} {cause}"))?;
    Ok(port)
}

/// The calls that configure an open port. It is a trait so that a test can check their order.
trait PortControl {
    fn speed(&mut self, baud: u32) -> io::Result<()>;
    fn framing(&mut self, framing: Framing) -> io::Result<()>;
    fn dtr(&mut self, raised: bool) -> io::Result<()>;
    fn rts(&mut self, raised: bool) -> io::Result<()>;
}

/// Configures a port. DTR and RTS come last, because Windows lowers them with each change of the
/// settings.
fn set_up(line: &mut impl PortControl, source: &Serial) -> Result<(), String> {
    line.speed(source.baud)
        .map_err(|error| format!("cannot run at {} baud: {error}", source.baud))?;
    let framed = line.framing(source.framing);
    // RTS follows DTR, and is never up alone: that holds an ESP board in reset.
    let handshake = if source.dtr {
        line.dtr(true).and_then(|()| line.rts(true))
    } else {
        line.rts(false).and_then(|()| line.dtr(false))
    };
    match (framed, handshake) {
        (Err(error), Ok(())) => Err(format!(
            "cannot use the framing {}: {error}",
            source.framing
        )),
        // A pseudo-terminal has no wires: it refuses DTR and any framing but 8N1, and needs neither.
        _ => Ok(()),
    }
}

/// Changes the baud rate, and discards the bytes received at the old one.
pub(super) fn change_rate(port: &mut SerialPort, baud: u32) -> io::Result<()> {
    let mut settings = port.get_configuration()?;
    settings.set_baud_rate(baud)?;
    port.set_configuration(&settings)?;
    port.discard_input_buffer()
}

impl ByteStream for SerialPort {
    fn read(&mut self, buffer: &mut [u8], wait: Duration) -> io::Result<usize> {
        // The port counts whole milliseconds; rounding down would spin before each deadline.
        self.set_read_timeout(wait + Duration::from_millis(1))?;
        Self::read(self, buffer)
    }

    fn writer(&mut self, wait: Duration) -> io::Result<Box<dyn Write + Send>> {
        self.set_write_timeout(wait)?;
        Ok(Box::new(self.try_clone()?))
    }
}

/// Takes an advisory lock, because two readers of one port would each get a part of every line.
#[cfg(unix)]
fn lock_exclusively(port: SerialPort) -> io::Result<SerialPort> {
    use std::fs::{File, TryLockError};
    use std::os::fd::AsFd;

    match File::from(port.as_fd().try_clone_to_owned()?).try_lock() {
        Err(TryLockError::WouldBlock) => Err(io::ErrorKind::ResourceBusy.into()),
        _ => Ok(port),
    }
}

/// Windows gives a port to one program at a time.
#[cfg(not(unix))]
fn lock_exclusively(port: SerialPort) -> io::Result<SerialPort> {
    Ok(port)
}

impl PortControl for SerialPort {
    fn speed(&mut self, baud: u32) -> io::Result<()> {
        let mut settings = self.get_configuration()?;
        settings.set_raw();
        settings.set_baud_rate(baud)?;
        self.set_configuration(&settings)
    }

    fn framing(&mut self, framing: Framing) -> io::Result<()> {
        let mut settings = self.get_configuration()?;
        settings.set_char_size(framing.data_bits.try_into().map_err(io::Error::other)?);
        settings.set_stop_bits(framing.stop_bits.try_into().map_err(io::Error::other)?);
        settings.set_parity(framing.parity);
        self.set_configuration(&settings)
    }

    fn dtr(&mut self, raised: bool) -> io::Result<()> {
        self.set_dtr(raised)
    }

    fn rts(&mut self, raised: bool) -> io::Result<()> {
        self.set_rts(raised)
    }
}

fn explain(error: &io::Error) -> String {
    const IN_USE: &str = "is in use. Close the serial monitor or other program that has it";
    #[cfg(unix)]
    let is_no_port = error.raw_os_error() == Some(nix::libc::ENOTTY);
    #[cfg(not(unix))]
    let is_no_port = false;

    match error.kind() {
        io::ErrorKind::NotFound => {
            "is missing. Plug it in; `blockgauge ports` lists the ports".into()
        }
        io::ErrorKind::ResourceBusy => IN_USE.into(),
        io::ErrorKind::PermissionDenied if cfg!(windows) => IN_USE.into(),
        io::ErrorKind::PermissionDenied => {
            "may not be opened by this user. Join its group (dialout or uucp) and log in again"
                .into()
        }
        _ if is_no_port => "is not a serial port. For a file or a pipe use --stdin".into(),
        _ => format!("cannot be opened: {error}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Default)]
    struct Calls(Vec<String>);

    impl Calls {
        fn note(&mut self, call: String) -> io::Result<()> {
            self.0.push(call);
            Ok(())
        }
    }

    impl PortControl for Calls {
        fn speed(&mut self, baud: u32) -> io::Result<()> {
            self.note(baud.to_string())
        }

        fn framing(&mut self, framing: Framing) -> io::Result<()> {
            self.note(framing.to_string())
        }

        fn dtr(&mut self, raised: bool) -> io::Result<()> {
            self.note(format!("DTR {raised}"))
        }

        fn rts(&mut self, raised: bool) -> io::Result<()> {
            self.note(format!("RTS {raised}"))
        }
    }

    #[test]
    fn the_handshake_comes_last_and_rts_is_never_up_alone() {
        for (dtr, expected) in [
            (true, ["9600", "8N1", "DTR true", "RTS true"]),
            (false, ["9600", "8N1", "RTS false", "DTR false"]),
        ] {
            let (mut calls, mut source) = (Calls::default(), Serial::on("COM3".into(), 9600));
            source.dtr = dtr;
            set_up(&mut calls, &source).unwrap();
            assert_eq!(calls.0, expected);
        }
    }
}

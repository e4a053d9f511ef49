//! Reads a raw CAN socket.

use std::io::{self, Write};
use std::time::Duration;

use data_encoding::HEXUPPER;
use nix::libc::{
    CAN_EFF_FLAG, CAN_EFF_MASK, CAN_ERR_LOSTARB, CAN_ERR_MASK, EAFNOSUPPORT, ENETDOWN, ENODEV,
};
use socketcan::{CanAnyFrame, CanFdSocket, EmbeddedFrame, Frame, Socket, SocketOptions};

use super::SocketCan;
use crate::input::stream::{ByteStream, Poll, StreamTransport};

/// The receive buffer to ask for. The kernel grants less unless `net.core.rmem_max` is raised.
const BUFFER_BYTES: usize = 8 << 20;

pub struct Bus {
    socket: CanFdSocket,
    /// The socket's present read time-out, kept to save a system call for each frame.
    wait: Duration,
}

impl StreamTransport for SocketCan {
    type Stream = Bus;

    fn open(&self) -> Result<Bus, String> {
        let socket =
            CanFdSocket::open(&self.interface).map_err(|error| self.explain_loss(&error))?;
        // The kernel delivers only the error frames that are asked for. Lost arbitration is normal.
        socket
            .set_error_filter(CAN_ERR_MASK & !CAN_ERR_LOSTARB)
            .map_err(|error| self.explain_loss(&error))?;
        socket
            .as_raw_socket()
            .set_recv_buffer_size(BUFFER_BYTES)
            .ok();
        let wait = Duration::ZERO;
        Ok(Bus { socket, wait })
    }

    fn explain_loss(&self, error: &io::Error) -> String {
        let name = &self.interface;
        match error.raw_os_error() {
            Some(EAFNOSUPPORT) => {
                "this kernel has no CAN. Load it with `modprobe can_raw`, or use an slcan adapter"
                    .to_owned()
            }
            Some(ENODEV) => {
                format!("there is no CAN interface {name}. Plug it in; `ip link` lists them")
            }
            Some(ENETDOWN) => format!(
                "{name} is down. Bring it up with `ip link set {name} up type can bitrate 500000`"
            ),
            _ => format!("cannot read {name}: {error}"),
        }
    }

    fn initial_wait(&self) -> Duration {
        Duration::ZERO
    }

    fn poll(&self) -> Option<&Poll> {
        None
    }
}

impl ByteStream for Bus {
    fn read(&mut self, buffer: &mut [u8], wait: Duration) -> io::Result<usize> {
        if std::mem::replace(&mut self.wait, wait) != wait {
            self.socket.set_read_timeout(wait)?;
        }
        let frame = self.socket.read_frame()?;
        let mut line = io::Cursor::new(buffer);
        match frame.id_word() {
            id if id & CAN_EFF_FLAG == 0 && !frame.is_error_frame() => {
                write!(line, "{:03X}#", id & CAN_EFF_MASK)
            }
            id if frame.is_error_frame() => write!(line, "{id:08X}#"),
            id => write!(line, "{:08X}#", id & CAN_EFF_MASK),
        }?;
        match frame {
            CanAnyFrame::Remote(_) => writeln!(line, "R"),
            CanAnyFrame::Fd(_) => writeln!(line, "#0{}", HEXUPPER.encode_display(frame.data())),
            _ => writeln!(line, "{}", HEXUPPER.encode_display(frame.data())),
        }?;
        Ok(line.position() as usize)
    }

    /// No command can name it, so nothing is ever written.
    fn writer(&mut self, _wait: Duration) -> io::Result<Box<dyn Write + Send>> {
        Ok(Box::new(io::sink()))
    }
}

#[cfg(test)]
mod tests {
    use std::os::fd::OwnedFd;
    use std::os::unix::net::UnixDatagram;

    use super::*;

    /// A pair of sockets stands in for a kernel with CAN, and carries its `can_frame` and `canfd_frame`.
    #[test]
    fn the_kernels_frames_become_candump_lines() {
        let (kernel, own) = UnixDatagram::pair().unwrap();
        let mut bus = Bus {
            socket: OwnedFd::from(own).into(),
            wait: Duration::ZERO,
        };
        let mut line = [0; 256];
        for (id, data, size, expected) in [
            (0x023_u32, &[0xAB, 1][..], 16, "023#AB01\n"),
            (0x8000_0123, &[], 16, "00000123#\n"),
            (0x4000_0123, &[], 16, "123#R\n"),
            (0x2000_0004, &[0; 8], 16, "20000004#0000000000000000\n"),
            (0x7FF, &[7; 12], 72, "7FF##0070707070707070707070707\n"),
        ] {
            let mut frame = [&id.to_ne_bytes()[..], &[data.len() as u8, 0, 0, 0], data].concat();
            frame.resize(size, 0);
            kernel.send(&frame).unwrap();
            let length = bus.read(&mut line, Duration::from_secs(60)).unwrap();
            assert_eq!(str::from_utf8(&line[..length]), Ok(expected));
        }
        let silence = bus.read(&mut line, Duration::from_millis(1)).unwrap_err();
        assert_eq!(silence.kind(), io::ErrorKind::WouldBlock);
    }
}

//! The least that a receiver can do: `recvmmsg`, count, and pause a millisecond when drained.

use std::io::IoSliceMut;
use std::net::UdpSocket;
use std::os::fd::AsRawFd;
use std::time::Duration;

use anyhow::Result;
use nix::sys::socket::{MsgFlags, MultiHeaders, recvmmsg};
use socket2::SockRef;

use crate::load::SAMPLE_BYTES;

const SLOTS: usize = 64;

/// A datagram that asks for the count of samples.
pub const QUESTION: &[u8] = b"?";

/// Runs until it is killed.
pub fn receive() -> Result<()> {
    let socket = UdpSocket::bind("127.0.0.1:0")?;
    SockRef::from(&socket).set_recv_buffer_size(8 << 20)?;
    println!("udp://{}", socket.local_addr()?);
    let mut headers = MultiHeaders::<nix::sys::socket::SockaddrIn>::preallocate(SLOTS, None);
    let mut buffers = [[0; 2048]; SLOTS];
    let mut samples = 0;
    loop {
        let mut slices = buffers.each_mut().map(|buffer| [IoSliceMut::new(buffer)]);
        let mut received = 0;
        for message in recvmmsg(
            socket.as_raw_fd(),
            &mut headers,
            &mut slices,
            MsgFlags::MSG_WAITFORONE,
            None,
        )? {
            received += 1;
            samples += (message.bytes / SAMPLE_BYTES) as u64;
            if let Some(asker) = message.address.filter(|_| message.bytes == QUESTION.len()) {
                socket.send_to(&samples.to_le_bytes(), std::net::SocketAddr::from(asker))?;
            }
        }
        if received < SLOTS {
            std::thread::sleep(Duration::from_millis(1));
        }
    }
}

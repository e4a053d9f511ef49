//! A network panel, written from the protocol's description. It uses nothing else of this suite, so a benchmark can
//! include it.

use std::io::{self, Read, Write};
use std::net::{Shutdown, SocketAddr, TcpListener, TcpStream};
use std::sync::Arc;
use std::thread;

use parking_lot::{Condvar, Mutex};
use ring::hmac;

/// A fault to cause once.
#[derive(Clone, Copy, Debug)]
pub enum Fault {
    /// Closes the connection.
    Close,
    /// Sends a message with a wrong tag.
    Damage,
    /// Sends a length that no message has.
    Oversize,
    /// Sends half a message, and closes the connection.
    Truncate,
    /// Sends this body, with the right tag.
    Message(&'static [u8]),
}

/// What a panel has received so far.
#[derive(Clone, Copy, Debug, Default)]
pub struct Counts {
    /// Connections that proved the key.
    pub links: u64,
    /// Pictures that changed something.
    pub frames: u64,
    pub bytes: u64,
}

/// A panel on a free loopback port, served by a thread until this is dropped.
pub struct FakePanel {
    pub address: SocketAddr,
    shared: Arc<Shared>,
}

struct Shared {
    key: String,
    size: [u16; 2],
    state: Mutex<State>,
    resumed: Condvar,
}

#[derive(Default)]
struct State {
    pixels: Vec<u16>,
    counts: Counts,
    link: Option<Sealer>,
    is_stalled: bool,
    is_dropped: bool,
}

/// One direction of a connection.
struct Sealer {
    stream: TcpStream,
    key: hmac::Key,
    /// Both nonces and the direction.
    prefix: Vec<u8>,
    number: u64,
}

impl FakePanel {
    pub fn listen(key: &str, width: u16, height: u16) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let pixels = vec![0x1234; usize::from(width) * usize::from(height)];
        let shared = Arc::new(Shared {
            key: key.to_owned(),
            size: [width, height],
            state: Mutex::new(State {
                pixels,
                ..State::default()
            }),
            resumed: Condvar::new(),
        });
        let (address, own) = (listener.local_addr().unwrap(), shared.clone());
        thread::spawn(move || {
            let streams = listener.incoming().flatten();
            for stream in streams.take_while(|_| !own.state.lock().is_dropped) {
                let _ = own.serve(stream);
                own.state.lock().link = None;
            }
        });
        Self { address, shared }
    }

    /// Returns the `[[lcd]]` table that connects to it.
    pub fn table(&self) -> String {
        let (address, key) = (self.address, &self.shared.key);
        format!("[[lcd]]\nconnect = '{address}'\nkey = '{key}'\n")
    }

    pub fn is_linked(&self) -> bool {
        self.shared.state.lock().link.is_some()
    }

    /// Returns its RGB565 pixels, by rows.
    pub fn pixels(&self) -> Vec<u16> {
        self.shared.state.lock().pixels.clone()
    }

    pub fn counts(&self) -> Counts {
        self.shared.state.lock().counts
    }

    /// Presses and releases buttons, if it is linked: 1 left, 2 right, 8 fire, 16 back.
    pub fn press(&self, buttons: u8) {
        if let Some(link) = &mut self.shared.state.lock().link {
            let _ = link.send(&[0x82, buttons]).and(link.send(&[0x82, 0]));
        }
    }

    /// Stops or resumes painting and answering.
    pub fn stall(&self, is_stalled: bool) {
        self.shared.state.lock().is_stalled = is_stalled;
        self.shared.resumed.notify_all();
    }

    /// Causes a fault on the connection, if it is linked.
    pub fn cause(&self, fault: Fault) {
        let Some(link) = &mut self.shared.state.lock().link else {
            return;
        };
        let bytes: &[u8] = match fault {
            Fault::Close => &[],
            Fault::Damage => &[[2, 0, 0x82, 2].as_slice(), &[0; 16]].concat(),
            Fault::Oversize => &[0xff, 0xff],
            Fault::Truncate => &[2, 0, 0x82],
            Fault::Message(body) => return drop(link.send(body)),
        };
        let _ = link.stream.write_all(bytes);
        if matches!(fault, Fault::Close | Fault::Truncate) {
            let _ = link.stream.shutdown(Shutdown::Both);
        }
    }
}

impl Drop for FakePanel {
    fn drop(&mut self) {
        self.shared.state.lock().is_dropped = true;
        self.stall(false);
        self.cause(Fault::Close);
        // This wakes the thread if it waits for a connection.
        let _ = TcpStream::connect(self.address);
    }
}

impl Shared {
    fn serve(&self, mut stream: TcpStream) -> io::Result<()> {
        stream.set_nodelay(true)?;
        let (own, mut theirs) = (fastrand::u128(..).to_le_bytes(), [0; 16]);
        stream.write_all(&[b"BGTP\x01\x00".as_slice(), &own].concat())?;
        stream.read_exact(&mut theirs)?;
        let sealer = |direction| Sealer {
            stream: stream.try_clone().unwrap(),
            key: hmac::Key::new(hmac::HMAC_SHA256, self.key.as_bytes()),
            prefix: [&own[..], &theirs, &[direction]].concat(),
            number: 0,
        };
        let (mut input, mut output) = (sealer(0), sealer(1));
        if input.receive().is_err() {
            return stream.write_all(&[0; 18]);
        }
        let [width, height] = self.size.map(u16::to_le_bytes);
        output.send(&[&[0x80][..], &width, &height].concat())?;
        let mut state = self.state.lock();
        state.link = Some(output);
        state.counts.links += 1;
        drop(state);
        loop {
            let body = input.receive()?;
            let mut state = self.state.lock();
            self.resumed.wait_while(&mut state, |it| it.is_stalled);
            state.counts.bytes += body.len() as u64 + 18;
            let (kind, commands) = (body[0], &body[1..]);
            if kind != 3 {
                paint(commands, &mut state.pixels, self.size[0].into());
            }
            if kind == 2 {
                state.counts.frames += u64::from(!commands.is_empty());
                state.link.as_mut().unwrap().send(&[0x81])?;
            }
        }
    }
}

impl Sealer {
    fn tag(&mut self, body: &[u8]) -> Vec<u8> {
        let signed = [&self.prefix, &self.number.to_le_bytes()[..], body].concat();
        self.number += 1;
        hmac::sign(&self.key, &signed).as_ref()[..16].to_vec()
    }

    fn send(&mut self, body: &[u8]) -> io::Result<()> {
        let length = (body.len() as u16).to_le_bytes();
        let message = [&length, body, &self.tag(body)].concat();
        self.stream.write_all(&message)
    }

    fn receive(&mut self) -> io::Result<Vec<u8>> {
        let (mut length, mut tag) = ([0; 2], [0; 16]);
        self.stream.read_exact(&mut length)?;
        let mut body = vec![0; u16::from_le_bytes(length).into()];
        assert!(body.len() <= 1400);
        self.stream.read_exact(&mut body)?;
        self.stream.read_exact(&mut tag)?;
        let is_true = self.tag(&body) == tag;
        is_true.then_some(body).ok_or(io::Error::other("wrong tag"))
    }
}

fn paint(mut commands: &[u8], pixels: &mut [u16], stride: usize) {
    let rest = &mut commands;
    let byte = |rest: &mut &[u8]| usize::from(*rest.split_off_first().unwrap());
    let word = |rest: &mut &[u8]| byte(rest) | byte(rest) << 8;
    while !rest.is_empty() {
        let (count, x, y) = (byte(rest), word(rest), word(rest));
        assert!(count <= 16);
        if count == 0 {
            let (width, height, color) = (word(rest), word(rest), word(rest));
            for y in y..y + height {
                pixels[y * stride + x..][..width].fill(color as u16);
            }
        }
        for left in (x..).step_by(8).take(count) {
            let colors: Vec<_> = (0..byte(rest)).map(|_| word(rest) as u16).collect();
            let depth = (0..).find(|depth| 1 << depth >= colors.len()).unwrap();
            for y in y..y + 8 {
                let bits = (0..depth).fold(0, |bits, _| bits << 8 | byte(rest));
                for (n, pixel) in pixels[y * stride + left..][..8].iter_mut().enumerate() {
                    *pixel = colors[(bits >> ((7 - n) * depth)) % (1 << depth)];
                }
            }
        }
    }
}

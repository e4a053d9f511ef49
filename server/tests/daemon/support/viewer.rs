use std::net::TcpStream;
use std::time::Instant;

use blockgauge_gauges::wire::Receiver;
use serde_json::Value;
use tokio_tungstenite::tungstenite::client::IntoClientRequest;
use tokio_tungstenite::tungstenite::handshake::HandshakeError;
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;
use tokio_tungstenite::tungstenite::{self, Error, Message, WebSocket};

use super::{Daemon, PATIENCE};

/// A WebSocket client that decodes what it reads, and answers pings only while it reads.
pub struct Viewer {
    pub socket: WebSocket<TcpStream>,
    pub receiver: Receiver,
    /// The last status.
    pub status: Value,
    pub frames: Vec<Vec<u8>>,
    pub heartbeats: usize,
    pub refusals: Vec<String>,
    /// The last list of a wall's tiles.
    pub wall: Value,
    /// The frames of those tiles.
    pub tiles: Vec<Receiver>,
}

impl Daemon {
    pub fn viewer(&self, view: &str) -> Viewer {
        self.try_viewer(&format!("view={view}"), &[]).unwrap()
    }

    /// A viewer, or the HTTP status that refused it.
    pub fn try_viewer(&self, query: &str, headers: &[(&'static str, &str)]) -> Result<Viewer, u16> {
        let mut request = format!("ws://{}/ws?{query}", self.http)
            .into_client_request()
            .unwrap();
        for &(name, value) in headers {
            request.headers_mut().insert(name, value.parse().unwrap());
        }
        let stream = TcpStream::connect(self.http).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        let config = WebSocketConfig::default().read_buffer_size(4096);
        match tungstenite::client::client_with_config(request, stream, Some(config)) {
            Ok((socket, _)) => Ok(Viewer {
                socket,
                receiver: Receiver::new(),
                status: Value::Null,
                frames: Vec::new(),
                heartbeats: 0,
                refusals: Vec::new(),
                wall: Value::Null,
                tiles: Vec::new(),
            }),
            Err(HandshakeError::Failure(Error::Http(response))) => Err(response.status().as_u16()),
            Err(other) => panic!("{other}"),
        }
    }
}

impl Viewer {
    pub fn say(&mut self, message: Value) {
        self.socket
            .send(Message::text(message.to_string()))
            .unwrap();
    }

    #[track_caller]
    pub fn read_until(&mut self, what: &str, holds: impl Fn(&Self) -> bool) {
        let start = Instant::now();
        while !holds(self) {
            assert!(
                start.elapsed() < PATIENCE,
                "waited in vain for {what}, seeing\n{}",
                self.text()
            );
            self.read();
        }
    }

    #[track_caller]
    pub fn read_until_text(&mut self, text: &str) {
        self.read_until(text, |viewer| viewer.text().contains(text));
    }

    /// The frame that it holds, as text.
    pub fn text(&self) -> String {
        blockgauge::testing::views::text(self.receiver.frame(), blockgauge_gauges::Grid::FULL)
    }

    fn read(&mut self) {
        match self.socket.read().unwrap() {
            Message::Binary(tiles) if tiles[0] == 0 => {
                let mut rest = &tiles[1..];
                while let [index, low, high, frames @ ..] = rest {
                    let frame;
                    (frame, rest) = frames.split_at(u16::from_le_bytes([*low, *high]).into());
                    self.tiles[usize::from(*index)].apply(frame).unwrap();
                }
            }
            Message::Binary(frame) => {
                self.receiver.apply(&frame).unwrap();
                self.frames.push(frame.into());
            }
            Message::Text(text) => {
                let message: Value = serde_json::from_str(&text).unwrap();
                match message["type"].as_str().unwrap() {
                    "heartbeat" => self.heartbeats += 1,
                    "wall" => {
                        let count = message["tiles"].as_array().unwrap().len();
                        self.tiles.resize_with(count, Receiver::new);
                        self.wall = message;
                    }
                    "refused" => self
                        .refusals
                        .push(message["reason"].as_str().unwrap().to_owned()),
                    _ => self.status = message,
                }
            }
            _ => {}
        }
    }
}

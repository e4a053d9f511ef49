use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};

use serde_json::Value;

use super::{PATIENCE, wait_for};

/// A webhook's server, whose every answer the test chooses.
pub struct Webhook {
    listener: TcpListener,
    pub url: String,
}

/// A post that has not been answered. Holding it stalls the daemon's request, and dropping it hangs up.
pub struct Post {
    stream: TcpStream,
    /// The request line and the headers, in lower case.
    pub head: String,
    /// Text that is not JSON is a string.
    pub body: Value,
}

impl Webhook {
    pub fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        listener.set_nonblocking(true).unwrap();
        let url = format!("http://{}/hook/s3cret", listener.local_addr().unwrap());
        Self { listener, url }
    }

    #[track_caller]
    pub fn next(&self) -> Post {
        let (stream, _) = wait_for("a post", || self.listener.accept().ok());
        stream.set_nonblocking(false).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        let mut reader = BufReader::new(&stream);
        let lines = (&mut reader)
            .lines()
            .map(Result::unwrap)
            .take_while(|line| !line.is_empty());
        let head = lines.collect::<Vec<_>>().join("\n").to_lowercase();
        let length = head
            .lines()
            .find_map(|line| line.strip_prefix("content-length: "))
            .map_or(0, |length| length.parse().unwrap());
        let text = match head.contains("content-encoding: gzip") {
            true => std::io::read_to_string(flate2::read::GzDecoder::new(reader.take(length))),
            false => std::io::read_to_string(reader.take(length)),
        };
        let text = text.unwrap();
        let body = serde_json::from_str(&text).unwrap_or(Value::String(text));
        Post { stream, head, body }
    }

    /// Accepts the next post, and gives its body.
    #[track_caller]
    pub fn accept(&self) -> Value {
        self.next().answer(200)
    }
}

impl Post {
    pub fn answer(self, status: u16) -> Value {
        self.answer_with(status, "")
    }

    pub fn answer_with(mut self, status: u16, text: &str) -> Value {
        // The daemon may have given up on a post that waited long.
        let _ = write!(
            self.stream,
            "HTTP/1.1 {status} Status\r\ncontent-length: {}\r\n\r\n{text}",
            text.len()
        );
        self.body
    }
}

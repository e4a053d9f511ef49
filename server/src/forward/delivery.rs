//! Posts lines to one server, in bodies of a size that the server and the link can take.

use std::io::Write;
use std::time::Instant;

use flate2::Compression;
use flate2::write::GzEncoder;

use crate::output::client::{HttpClient, PostError, TIMEOUT};

/// The bounds of a body's size before compression.
const MAX_BODY_BYTES: usize = 256 << 10;
const MIN_BODY_BYTES: usize = 1 << 10;
/// Smaller bodies are sent as they are, since they take a fraction of a second even on a slow link.
const COMPRESSED_FROM_BYTES: usize = 16 << 10;
const PAYLOAD_TOO_LARGE: u16 = 413;

pub(super) struct Delivery {
    client: HttpClient,
    /// The value of the `Authorization` header.
    login: Option<String>,
    /// The most bytes in one post. It halves after a time-out or a 413, and doubles after a quick post.
    pub body_bytes: usize,
    /// `body_bytes` stays within this, which a 413 lowers.
    ceiling: usize,
    /// Whether a post has been slow. Only then are bodies compressed, so that a simple receiver on a
    /// fast link need not know gzip.
    compresses: bool,
    /// Why the server rejected some lines for good. They are not sent again.
    pub refusal: Option<String>,
}

impl Delivery {
    pub fn new(client: HttpClient, token: Option<&str>) -> Self {
        Self {
            client,
            login: token.map(|token| format!("Token {token}")),
            body_bytes: MAX_BODY_BYTES,
            ceiling: MAX_BODY_BYTES,
            compresses: false,
            refusal: None,
        }
    }

    /// Delivers all of `lines`, apart from those that the server will never take.
    pub fn send(&mut self, mut lines: &str) -> Result<(), PostError> {
        while !lines.is_empty() {
            let (body, rest) = lines.split_at(whole_lines(lines, self.body_bytes));
            let half = (body.len() / 2).max(MIN_BODY_BYTES);
            let began = Instant::now();
            let outcome = self.post(body);
            let was_quick = began.elapsed() < TIMEOUT / 5;
            self.compresses |= !was_quick;
            match outcome {
                Ok(()) if body.len() > self.body_bytes / 2 && was_quick => {
                    self.body_bytes = self.ceiling.min(2 * self.body_bytes);
                }
                Ok(()) => {}
                Err(error) if error.status == Some(PAYLOAD_TOO_LARGE) && half < self.body_bytes => {
                    (self.body_bytes, self.ceiling) = (half, half);
                    continue;
                }
                Err(error) if is_partial_write(&error) => self.refusal = Some(error.full_text()),
                Err(error) if is_too_old(&error) => {
                    self.send_newest(body)?;
                    self.refusal = Some(error.full_text());
                }
                Err(error) => {
                    if error.is_timeout {
                        self.body_bytes = self.body_bytes.min(half);
                    }
                    return Err(error);
                }
            }
            lines = rest;
        }
        Ok(())
    }

    /// Delivers the lines of a rejected `body` that are within the server's retention period, whose start it finds
    /// by binary search.
    fn send_newest(&mut self, body: &str) -> Result<(), PostError> {
        let mut lines = Vec::from_iter(body.split_inclusive('\n'));
        lines.sort_by_cached_key(|line| line.trim_end().rsplit(' ').next()?.parse::<i128>().ok());
        // The newest line goes alone, because in a long backlog most bodies are too old as a whole.
        let (mut unsent, mut count) = (&lines[..], 1);
        while !unsent.is_empty() {
            let (older, newer) = unsent.split_at(unsent.len() - count);
            unsent = match self.post(&newer.concat()) {
                Ok(()) => older,
                Err(error) if is_too_old(&error) => &newer[1..],
                Err(error) => return Err(error),
            };
            count = unsent.len().div_ceil(2);
        }
        Ok(())
    }

    fn post(&mut self, body: &str) -> Result<(), PostError> {
        let mut headers = vec![("content-type", "text/plain; charset=utf-8")];
        headers.extend(self.login.as_deref().map(|login| ("authorization", login)));
        if !self.compresses || body.len() < COMPRESSED_FROM_BYTES {
            return self.client.post(&headers, body);
        }
        headers.push(("content-encoding", "gzip"));
        let mut gzip = GzEncoder::new(Vec::new(), Compression::fast());
        let compressed = gzip.write_all(body.as_bytes()).and_then(|()| gzip.finish());
        self.client
            .post(&headers, compressed.map_err(|error| error.to_string())?)
    }
}

/// Returns the length of the leading lines that fit in `bytes`, or of the first line if none does.
fn whole_lines(lines: &str, bytes: usize) -> usize {
    let fitting = memchr::memrchr(b'\n', &lines.as_bytes()[..bytes.min(lines.len())]);
    fitting
        .or_else(|| lines.find('\n'))
        .map_or(lines.len(), |end| end + 1)
}

/// Returns whether the server stored what it could and dropped the rest. The status alone is not enough: a wrong path
/// or a missing database is a 400 too, and must lose nothing.
fn is_partial_write(error: &PostError) -> bool {
    matches!(error.status, Some(400 | 422)) && error.answer.contains("partial write")
}

/// Returns whether the server rejected a post for points outside its retention period, as InfluxDB Cloud does. A
/// retention policy that does not exist is a mistake in the url instead.
fn is_too_old(error: &PostError) -> bool {
    let answer = error.answer.to_lowercase();
    matches!(error.status, Some(400 | 403 | 422))
        && answer.contains("retention")
        && ["outside", "beyond", "older", "bound"]
            .iter()
            .any(|word| answer.contains(word))
}

//! One source without its transport, for the allocation test, the fuzz targets and the benchmarks.

use std::net::{Ipv4Addr, SocketAddr};
use std::path::Path;
use std::time::Duration;

use crate::base::clock::Moment;
use crate::decode::modbus::{Answer, Block, Request};
use crate::decode::{Log, Pattern};
use crate::input::decoders::{Decoder, PacketOrigin, Piece};
use crate::input::stream::{Poll, Poller, Query, Received};
use crate::model::bench::{Bench, Feed, Memory, Origin};
use crate::model::timing::Clocks;
use crate::setup::Setup;

/// The first source of a bench file, and a bench. It is no part of the public interface.
pub struct Harness {
    /// What the samples go into.
    pub bench: Bench,
    decoder: Decoder,
    connection: usize,
    clocks: Clocks,
    origin: Origin,
    modbus: Option<(Request, Vec<Block>)>,
    now: Moment,
}

impl Harness {
    /// `text` is the bench file at `path`.
    pub fn new(text: &str, path: &Path) -> Result<Self, String> {
        let setup = Setup::parse(text, path).map_err(|error| error.short())?;
        let source = setup.sources.first().ok_or("it has no source")?;
        let mut decoder = source.decoding.decoder(None);
        Ok(Self {
            bench: Bench::new(
                setup.bench.clone(),
                jiff::Timestamp::UNIX_EPOCH,
                Memory::default(),
            ),
            connection: decoder.connect(None),
            decoder,
            clocks: Clocks::new(source.time.clone()),
            origin: Origin {
                source: "harness".into(),
                peer: None,
            },
            modbus: source
                .transport
                .register_map()
                .map(|map| (Request::new(map.protocol), map.blocks.clone())),
            now: Moment::START,
        })
    }

    /// What has been read and rejected.
    pub fn log(&self) -> &Log {
        self.decoder.log()
    }

    /// What Sources would say is wrong.
    pub fn trouble(&self) -> Option<String> {
        self.decoder.trouble()
    }

    /// Reads a datagram.
    pub fn packet(&mut self, bytes: &[u8]) {
        let from = PacketOrigin::Peer(SocketAddr::from((Ipv4Addr::LOCALHOST, 1)));
        self.read(|decoder, feed, now| decoder.packet(bytes, from, now, feed));
    }

    /// Reads the next bytes of a stream.
    pub fn stream(&mut self, bytes: &[u8]) {
        self.piece(Piece::Bytes(bytes));
    }

    /// Lets the stream fall silent.
    pub fn pause(&mut self) {
        self.piece(Piece::Pause);
    }

    /// Asks for each of a Modbus source's blocks, and looks for its answer in `heard`.
    pub fn answer(&mut self, heard: &[u8]) {
        let Some((mut request, blocks)) = self.modbus.take() else {
            return;
        };
        for block in &blocks {
            let answer = request
                .read(block.span)
                .ok()
                .and_then(|()| request.answer_in(heard));
            request.learn_echo(heard);
            let answer = match (answer, request.mismatch_in(heard)) {
                (Some(answer), _) => answer.map_or(Answer::Refused, Answer::Data),
                (None, Some(mismatch)) => Answer::Mismatched(heard, mismatch),
                (None, None) => Answer::Damaged(heard),
            };
            self.piece(Piece::Registers(block, answer));
        }
        for as_multiple in [false, true] {
            // A write of 7 to the first holding register of device 1.
            if request.write(&[1, 0, 0, 0, 0, 7], as_multiple).is_ok() {
                request.answer_in(heard);
                request.mismatch_in(heard);
            }
        }
        self.modbus = Some((request, blocks));
    }

    /// Polls with a named query and one with a pattern. Each of `pieces` is what the instrument
    /// sends next, after a first byte that gives the wait before it. A wait of zero is a command.
    pub fn poll<'a>(&mut self, pieces: impl IntoIterator<Item = &'a [u8]>) {
        let query = |send: &str, pattern: Option<&str>| Query {
            send: send.into(),
            name: Some(send[..1].to_lowercase()),
            pattern: pattern.and_then(|text| text.parse().ok()).map(Pattern),
        };
        let poll = Poll {
            queries: vec![query("V?\n", None), query("A?", Some(r"^A(?<a>\S+)"))],
            every: Duration::from_millis(200),
            timeout: Duration::from_millis(100),
            terminator: None,
            answer_gap: None,
        };
        let (mut poller, connection) = (Poller::new(poll, false, self.now), self.connection);
        for (&wait, bytes) in pieces.into_iter().filter_map(<[u8]>::split_first) {
            poller.next_query(self.now);
            if wait == 0 {
                poller.command_sent(b"V 1\n");
            }
            self.now = self.now + Duration::from_millis(2 * u64::from(wait));
            self.read(|decoder, feed, now| {
                let judge = &mut |line: &[u8], query: &Query| {
                    decoder.fit(connection, line, query, now, feed)
                };
                poller.receive(bytes, now, judge);
            });
            poller.trouble(true);
            for received in poller.take_received() {
                if let Received::Answer(answer) = received {
                    self.piece(Piece::Answer(&answer.text, poller.query(answer.query)));
                }
            }
        }
    }

    fn piece(&mut self, piece: Piece<'_>) {
        let connection = self.connection;
        self.read(|decoder, feed, now| decoder.stream(connection, piece, now, feed));
    }

    fn read(&mut self, read: impl FnOnce(&mut Decoder, &mut Feed<'_>, Moment)) {
        self.now.0 += 10;
        let mut feed =
            self.bench
                .feed_from(&mut self.clocks, self.origin.clone(), self.now, self.now);
        read(&mut self.decoder, &mut feed, self.now);
    }
}

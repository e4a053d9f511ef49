//! A source as the bench file describes it, and the [`Transport`] trait that each kind implements.
//!
//! A source's transport and decoder know nothing of each other, so any decoder works behind any
//! transport.

use std::any::Any;
use std::fmt::Debug;
use std::net::SocketAddr;
use std::path::Path;
use std::sync::Arc;

use super::SourceKind;
use super::decoders::{self, CodecKeys, Decoder, Decoding, SourceContext};
use super::intake::{Identity, Intake, IntakeContext};
use super::register_map::RegisterMap;
use super::stream::StreamControl;
use crate::base::comparable::Comparable;
use crate::base::keys::top::Key;
use crate::base::keys::{self, Field, Table, Taken};
use crate::base::names::nearest;
use crate::decode::ReadOptions;
use crate::model::timing::Timing;

/// Room for the longest default prefix, which is a port's whole path.
const MAX_COLUMN_PREFIX_BYTES: usize = 4096;

/// One source's settings. Two are compared to decide whether a reload must restart it.
#[derive(Clone, Debug)]
pub struct Source {
    /// The name for the screen and for commands, which overrides the transport's default.
    pub name: Option<String>,
    /// Whether its default name is its port's whole path, because another port's path ends alike.
    pub(super) is_called_by_path: bool,
    /// What stands before `.ch1` in the names of unnamed columns. Empty means no prefix, and `None`
    /// leaves the choice to [`Self::named_among`].
    pub column_prefix: Option<String>,
    pub transport: Arc<dyn Transport>,
    pub decoding: Arc<dyn Decoding>,
    pub time: Timing,
}

impl Source {
    /// Creates a source that reads text in any format from `transport`.
    pub fn plain(transport: impl Transport) -> Self {
        Self {
            name: None,
            is_called_by_path: false,
            column_prefix: None,
            transport: Arc::new(transport),
            decoding: Arc::new(ReadOptions::default()),
            time: Timing::default(),
        }
    }

    /// Creates its intake, which takes its address and default name from `transport`.
    pub(super) fn intake(&self, context: &IntakeContext, transport: &dyn Transport) -> Intake {
        let identity = Identity {
            name: self.name_with(transport).into(),
            kind: transport.kind(),
            address: transport.address(),
            has_baud_rate: transport.port().is_some(),
        };
        let (decoder, handshake) = (self.decoder(), self.decoding.handshake());
        Intake::new(context, identity, decoder, handshake, self.time.clone())
    }

    pub(super) fn decoder(&self) -> Decoder {
        self.decoding.decoder(self.columns_after())
    }

    /// Returns the prefix of its unnamed columns, if they have one.
    pub(super) fn columns_after(&self) -> Option<&str> {
        self.column_prefix.as_deref().filter(|it| !it.is_empty())
    }

    /// Returns what the screen, commands and requests call it.
    pub fn shown_name(&self) -> String {
        self.name_with(&*self.transport)
    }

    fn name_with(&self, transport: &dyn Transport) -> String {
        match (&self.name, transport.port()) {
            (Some(name), _) => name.clone(),
            (None, Some(path)) if self.is_called_by_path => path.display().to_string(),
            (None, _) => transport.default_name(),
        }
    }

    /// Returns whether both read the same port or address. A flag's path may be relative.
    pub fn shares_endpoint(&self, other: &Self) -> bool {
        match (self.transport.port(), other.transport.port()) {
            (Some(own), Some(other)) => keys::absolute(own) == keys::absolute(other),
            _ => self.transport.replaces(other),
        }
    }

    /// Returns whether the two differ at most in their names and column prefixes.
    pub fn reads_like(&self, other: &Self) -> bool {
        self.time == other.time
            && (*self.transport).equals(&*other.transport)
            && (*self.decoding).equals(&*other.decoding)
    }

    /// Returns the transport as a `T`, so that a test can check the keys that were read.
    #[cfg(test)]
    pub fn by<T: Transport>(&self) -> Option<&T> {
        (&*self.transport as &dyn Any).downcast_ref()
    }
}

impl PartialEq for Source {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
            && self.is_called_by_path == other.is_called_by_path
            && self.column_prefix == other.column_prefix
            && self.reads_like(other)
    }
}

/// Describes a transport's table in the bench file, such as `[[udp]]`.
pub struct SourceTable {
    pub key: Key,
    /// The transport's own keys. `name`, `time` and the decoders' keys are allowed too.
    pub keys: &'static [&'static [&'static str]],
    /// Reads the transport's keys. The path is the folder that relative paths start from.
    pub read: fn(Table<'_>, &Path, &mut Taken) -> keys::Result<Arc<dyn Transport>>,
}

impl SourceTable {
    /// Reads one table of this kind into a source.
    pub(super) fn source(
        &self,
        field: Field<'_>,
        folder: &Path,
        taken: &mut Taken,
    ) -> keys::Result<Source> {
        let title = format!("[[{}]]", self.key.name);
        let table = field.table(
            &title,
            &[&self.keys.concat(), &["name", "time"], &decoders::keys()],
        )?;
        let transport = (self.read)(table, folder, taken)?;
        let name = table.field("name").map(|field| taken.name("source", field));
        let name = name.transpose()?;
        let is_stream = transport.kind().takes_commands();
        let decoding = decoders::read(
            table,
            transport.decoder(),
            SourceContext { folder, is_stream },
        )?;
        let time = table.get("time", super::time_key::read)?;
        if let (Some(Timing::Field { name, .. }), Some(fields)) = (&time, decoding.fields())
            && !fields.contains(&&**name)
        {
            let advice = nearest(name, fields).map_or_else(
                || "name one of the source's".to_owned(),
                |nearest| format!("did you mean {nearest:?}?"),
            );
            return Err(table
                .place_of("time")
                .problem(format_args!("names no field: {advice}")));
        }
        Ok(Source {
            name,
            is_called_by_path: false,
            column_prefix: table
                .get("column_prefix", |field| field.line(MAX_COLUMN_PREFIX_BYTES))?,
            transport,
            decoding,
            time: time.unwrap_or_default(),
        })
    }
}

/// A port or socket that only one source can hold at a time.
#[derive(PartialEq)]
pub enum Endpoint<'a> {
    /// A serial port.
    Port(&'a Path),
    /// `HOST:PORT`, to connect to or listen on. Many instruments take one connection at a time.
    Tcp(String),
    /// A bound UDP socket.
    Udp { address: SocketAddr, only_v6: bool },
}

/// The settings of something that brings bytes, such as a UDP socket or a serial port.
pub trait Transport: Comparable + Debug + Send + Sync {
    fn kind(&self) -> SourceKind;

    /// Returns where it reads from, for display.
    fn address(&self) -> String;

    /// Returns the name of a source that has no `name` key.
    fn default_name(&self) -> String {
        self.address()
    }

    /// Returns the port or socket that it holds, if only one source at a time can.
    fn endpoint(&self) -> Option<Endpoint<'_>> {
        None
    }

    /// Returns the serial port that it opens. Commands may name the source by this path.
    fn port(&self) -> Option<&Path> {
        match self.endpoint()? {
            Endpoint::Port(path) => Some(path),
            _ => None,
        }
    }

    /// Returns the UDP address that it is configured to listen on.
    fn udp_address(&self) -> Option<SocketAddr> {
        match self.endpoint()? {
            Endpoint::Udp { address, .. } => Some(address),
            _ => None,
        }
    }

    /// Returns the Modbus registers that it polls, and that commands can write.
    fn register_map(&self) -> Option<&RegisterMap> {
        None
    }

    /// Returns a copy with the baud rate of `--serial`, or `None` if it is not a plain serial port.
    /// Without `baud` or `finds_baud`, its own setting is kept.
    fn with_baud(&self, _baud: Option<u32>, _finds_baud: bool) -> Option<Arc<dyn Transport>> {
        None
    }

    /// Returns the decoder that its bytes need, if only one can read them.
    fn decoder(&self) -> Option<&'static CodecKeys> {
        None
    }

    /// Returns its keys for a new bench file, if a command-line flag can add it.
    fn flag_keys(&self) -> Option<toml_edit::Table> {
        None
    }

    /// Returns a copy adjusted to running beside `all` the sources, if the others make a
    /// difference: an IPv6 socket, for example, leaves IPv4 to another on the same port.
    fn adapted_to(&self, _all: &[Source]) -> Option<Arc<dyn Transport>> {
        None
    }

    /// Returns whether it takes over the socket or port of `old`, which then is not stopped first.
    fn replaces(&self, old: &Source) -> bool {
        let endpoint = self.endpoint();
        endpoint.is_some()
            && self.kind() == old.transport.kind()
            && endpoint == old.transport.endpoint()
    }

    /// Starts reading on a thread of its own. An error means that retrying cannot help.
    fn start(&self, startup: StartContext<'_>) -> Result<Started, String>;
}

/// What [`Transport::start`] is given.
pub struct StartContext<'a> {
    pub(super) context: &'a IntakeContext,
    pub(super) source: &'a Source,
    /// The [`Started::worker`] of the source that this one replaces.
    pub(super) previous: Option<Box<dyn Any + Send>>,
}

impl StartContext<'_> {
    /// Creates the source's intake, with the name and address of `transport`.
    pub fn intake(&self, transport: &dyn Transport) -> Intake {
        self.source.intake(self.context, transport)
    }

    /// Takes the worker of the replaced source, so that its port or socket can be reused.
    pub fn previous<T: Any>(&mut self) -> Option<Box<T>> {
        self.previous.take()?.downcast().ok()
    }
}

/// What [`Transport::start`] returns.
pub struct Started {
    pub intake: Arc<Intake>,
    /// Sends commands and releases the port. Only streams have one.
    pub control: Option<Arc<StreamControl>>,
    /// The bound UDP address, with the real port if port 0 was asked for.
    pub udp_address: Option<SocketAddr>,
    /// Owns the thread, port or socket. Dropping it stops the source.
    pub worker: Box<dyn Any + Send>,
}

impl Started {
    pub fn new(intake: Arc<Intake>, worker: impl Any + Send) -> Self {
        Self {
            intake,
            control: None,
            udp_address: None,
            worker: Box::new(worker),
        }
    }
}

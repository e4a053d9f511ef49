//! What the bench file says of a source: a transport and a decoder that know nothing of each other.

use std::any::Any;
use std::fmt::Debug;
use std::net::SocketAddr;
use std::path::Path;
use std::sync::Arc;

use super::SourceKind;
use super::decoders::{self, CodecKeys, Decoding, SourceContext};
use super::intake::{Context, Intake};
use super::register_map::RegisterMap;
use super::stream::Control;
use crate::base::comparable::Comparable;
use crate::base::keys::top::Key;
use crate::base::keys::{self, Field, Table, Taken};
use crate::base::names::nearest;
use crate::decode::ReadOptions;
use crate::model::timing::Timing;

#[derive(Clone, Debug)]
pub struct Source {
    /// What the screen and commands call it, in place of its transport's name for it.
    pub name: Option<String>,
    pub transport: Arc<dyn Transport>,
    pub decoding: Arc<dyn Decoding>,
    pub time: Timing,
}

impl Source {
    /// Text in any format.
    pub fn plain(transport: impl Transport) -> Self {
        Self {
            name: None,
            transport: Arc::new(transport),
            decoding: Arc::new(ReadOptions::default()),
            time: Timing::default(),
        }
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
            && self.time == other.time
            && (*self.transport).equals(&*other.transport)
            && (*self.decoding).equals(&*other.decoding)
    }
}

/// A transport's table in the bench file.
pub struct SourceTable {
    pub key: Key,
    /// Beside `name`, `time` and the decoders' keys.
    pub keys: &'static [&'static [&'static str]],
    /// Is given the folder that relative paths start from.
    pub read: fn(Table<'_>, &Path, &mut Taken) -> keys::Result<Arc<dyn Transport>>,
}

impl SourceTable {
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
            let mend = nearest(name, fields).map_or_else(
                || "name one of the source's".to_owned(),
                |nearest| format!("did you mean {nearest:?}?"),
            );
            return Err(table
                .place_of("time")
                .problem(format_args!("names no field: {mend}")));
        }
        Ok(Source {
            name,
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

/// A way in for bytes.
pub trait Transport: Comparable + Debug + Send + Sync {
    fn kind(&self) -> SourceKind;

    /// Where it reads from, in words.
    fn address(&self) -> String;

    /// What a source without a `name` is called.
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

    /// The decoder that its bytes must have, if they can have only one.
    fn decoder(&self) -> Option<&'static CodecKeys> {
        None
    }

    /// Whether its unnamed columns get its name.
    fn names_columns(&self) -> bool {
        false
    }

    /// Its keys in a new bench file, if a flag can add it.
    fn flag_keys(&self) -> Option<toml_edit::Table> {
        None
    }

    /// Itself as it runs beside `all` the sources, if that makes a difference.
    fn among(&self, _all: &[Source]) -> Option<Arc<dyn Transport>> {
        None
    }

    /// Returns whether it takes over the socket or port of `old`, which then is not stopped first.
    fn replaces(&self, old: &Source) -> bool {
        let endpoint = self.endpoint();
        endpoint.is_some()
            && self.kind() == old.transport.kind()
            && endpoint == old.transport.endpoint()
    }

    /// Starts to read, on a thread of its own. An error is a source that cannot even be retried.
    fn start(&self, launch: Launch<'_>) -> Result<Started, String>;
}

/// What a transport starts with.
pub struct Launch<'a> {
    pub(super) context: &'a Context,
    pub(super) source: &'a Source,
    /// The [`Started::worker`] of the source that it follows.
    pub(super) previous: Option<Box<dyn Any + Send>>,
}

impl Launch<'_> {
    /// The way to the bench, with the name and address of `transport`.
    pub fn intake(&self, transport: &dyn Transport) -> Intake {
        Intake::new(self.context, self.source, transport)
    }

    pub fn previous<T: Any>(&mut self) -> Option<Box<T>> {
        self.previous.take()?.downcast().ok()
    }
}

/// A source that runs.
pub struct Started {
    pub intake: Arc<Intake>,
    /// For commands, and for releasing a port.
    pub control: Option<Arc<Control>>,
    /// Where datagrams reach it.
    pub udp_address: Option<SocketAddr>,
    /// Dropping it stops the source.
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

//! What only outside callers use: a [`Config`] that lists its sources and outputs, as a [`Setup`] does.

use std::any::Any;
use std::path::Path;
use std::sync::Arc;

use crate::base::fonts::Font;
use crate::base::keys::ConfigError;
use crate::decode::ReadOptions;
use crate::input::message::{self, Message};
use crate::input::mqtt::Mqtt;
use crate::input::serial::Serial;
use crate::input::stdin::Stdin;
use crate::input::udp::Udp;
use crate::input::{Source, Sources, Transport, stream};
use crate::model::bench::Gauge;
use crate::model::config::{
    Changes, Command, Config, MqttSource, Notify, Poll, Query, SerialSource, UdpSource, edit,
};
use crate::output::Notifier;
use crate::screen::views::Look;
use crate::setup::{self, Hook, HookStyle, Setup};

impl Config {
    /// Reads and checks the bench file at `path`, and its font.
    pub fn load(path: &Path) -> Result<Self, ConfigError> {
        Setup::load(path).map(config_of)
    }

    /// Checks a bench file's text. `path` names it in errors, and relative paths start beside it.
    pub fn parse(text: &str, path: &Path) -> Result<Self, ConfigError> {
        Setup::parse(text, path).map(config_of)
    }
}

impl Sources {
    /// Starts, stops and restarts sources to match `config`, and leaves the unchanged ones alone.
    ///
    /// A UDP address that cannot be had is an error, and is listed as lost; the rest is applied.
    pub fn apply(&self, config: &Config) -> Result<(), String> {
        let mut sources = setup_of(config).sources;
        sources.extend(self.configured().into_iter().filter(is_stdin));
        self.configure(&sources)
    }

    /// Sends a command, and says why if it did not go.
    pub async fn send(&self, command: &Command) -> Result<(), String> {
        self.send_bytes(&command.to, command.send.clone().into())
            .await
    }

    /// Reads standard input too.
    pub fn read_stdin(&self) -> Result<(), String> {
        if self.configured().iter().any(is_stdin) {
            return Ok(());
        }
        self.add(Source::plain(Stdin))
    }
}

fn is_stdin(source: &Source) -> bool {
    source.by::<Stdin>().is_some()
}

impl Notifier {
    /// Starts and stops webhooks to match `config`. One that stays keeps what it has yet to deliver.
    pub fn apply(&self, config: &Config) -> Result<(), String> {
        let setup = setup_of(config);
        self.configure(&setup.webhooks, &setup.commands)
    }
}

impl Look {
    /// The look that `config` asks for. Fails if its font cannot be read.
    pub fn of(config: &Config) -> Result<Self, String> {
        let font = config.font.as_deref().map(Font::load).transpose()?;
        Ok(Self::new(config, font.map(Arc::new)))
    }
}

/// A bench file with what flags and viewers have set in `config`, and a table for each channel.
pub fn starter_file(config: &Config, gauges: &[Gauge]) -> String {
    setup::starter_file(&setup_of(config), gauges)
}

/// Watches a bench file until it is dropped.
pub struct Watcher(setup::Watcher);

/// Calls `on_change`, on another thread, whenever the whole file at `path` has become something
/// other than `loaded`.
pub fn watch(
    path: &Path,
    loaded: &Config,
    on_change: impl Fn(Result<Config, ConfigError>) + Send + Sync + 'static,
) -> Watcher {
    let on_change = move |setup: Result<Setup, _>| on_change(setup.map(config_of));
    Watcher(setup::Watcher::start(path, &loaded.text, on_change))
}

impl Watcher {
    /// Changes a channel's keys in the file, and reports the result as a reload before it returns.
    /// The file stays as it was if it, or the change, is not valid.
    pub fn edit(&self, channel: &str, changes: &Changes) -> Result<(), ConfigError> {
        self.0.edit(|config| edit::apply(config, channel, changes))
    }
}

fn setup_of(config: &Config) -> Setup {
    let udp = config.udp.iter().map(Source::from);
    let serial = config.serial.iter().map(Source::from);
    let mqtt = config.mqtt.iter().map(Source::from);
    Setup {
        bench: Arc::new(config.clone()),
        http: config.http,
        public_view: config.public_view,
        sources: udp.chain(serial).chain(mqtt).collect(),
        commands: config.commands.iter().map(Into::into).collect(),
        record: config.record.clone(),
        lcds: config.lcds.clone(),
        webhooks: config.notify.iter().map(hook).collect(),
        ..Setup::default()
    }
}

/// It leaves out the sources and commands that its lists cannot describe.
fn config_of(setup: Setup) -> Config {
    let mut config = Config {
        http: setup.http,
        public_view: setup.public_view,
        commands: setup
            .commands
            .into_iter()
            .filter_map(command_as_text)
            .collect(),
        record: setup.record,
        lcds: setup.lcds,
        notify: setup.webhooks.into_iter().map(|hook| hook.notify).collect(),
        ..Arc::unwrap_or_clone(setup.bench)
    };
    for source in &setup.sources {
        let Some(read) = (&*source.decoding as &dyn Any).downcast_ref::<ReadOptions>() else {
            continue;
        };
        let (name, read) = (source.name.clone(), read.clone());
        if let Some(udp) = source.by::<Udp>() {
            config.udp.push(UdpSource {
                name,
                listen: udp.listen(),
                allow: udp.allow.clone(),
                read,
            });
        } else if let Some(serial) = source.by::<Serial>().cloned() {
            config.serial.push(SerialSource {
                name,
                path: serial.path,
                baud: serial.baud,
                framing: serial.framing,
                dtr: serial.dtr,
                poll: serial.poll.map(poll_as_text),
                read,
            });
        } else if let Some(mqtt) = source.by::<Mqtt>().cloned() {
            config.mqtt.push(MqttSource {
                name,
                url: mqtt.url,
                topics: mqtt.topics,
                username: mqtt.username,
                password: mqtt.password,
                ca_file: mqtt.ca_file,
                read,
            });
        }
    }
    config
}

fn hook(notify: &Notify) -> Hook {
    Hook {
        notify: notify.clone(),
        style: HookStyle::default(),
    }
}

fn source(name: &Option<String>, transport: impl Transport, read: &ReadOptions) -> Source {
    Source {
        time: Default::default(),
        name: name.clone(),
        decoding: Arc::new(read.clone()),
        ..Source::plain(transport)
    }
}

impl From<&UdpSource> for Source {
    fn from(listed: &UdpSource) -> Self {
        let mut udp = Udp::on(listed.listen);
        udp.allow.clone_from(&listed.allow);
        source(&listed.name, udp, &listed.read)
    }
}

impl From<&SerialSource> for Source {
    fn from(listed: &SerialSource) -> Self {
        let mut serial = Serial::on(listed.path.clone(), listed.baud);
        (serial.framing, serial.dtr) = (listed.framing, listed.dtr);
        serial.poll = listed.poll.clone().map(poll_as_bytes);
        source(&listed.name, serial, &listed.read)
    }
}

impl From<&MqttSource> for Source {
    fn from(listed: &MqttSource) -> Self {
        let mqtt = Mqtt {
            url: listed.url.clone(),
            topics: listed.topics.clone(),
            username: listed.username.clone(),
            password: listed.password.clone(),
            ca_file: listed.ca_file.clone(),
        };
        source(&listed.name, mqtt, &listed.read)
    }
}

fn command_as_text(command: message::Command) -> Option<Command> {
    let Message::Bytes(bytes) = command.message else {
        return None;
    };
    Some(Command {
        name: command.name,
        to: command.to,
        send: String::from_utf8(bytes).ok()?,
    })
}

fn poll_as_bytes(poll: Poll) -> stream::Poll {
    let query = |query: Query| stream::Query {
        send: query.send.into(),
        name: query.name,
        pattern: query.pattern,
    };
    stream::Poll {
        queries: poll.queries.into_iter().map(query).collect(),
        every: poll.every,
        timeout: poll.timeout,
        terminator: poll.terminator.map(Vec::from),
    }
}

fn poll_as_text(poll: stream::Poll) -> Poll {
    let text = |bytes: Vec<u8>| String::from_utf8_lossy(&bytes).into_owned();
    let query = |query: stream::Query| Query {
        send: text(query.send),
        name: query.name,
        pattern: query.pattern,
    };
    Poll {
        queries: poll.queries.into_iter().map(query).collect(),
        every: poll.every,
        timeout: poll.timeout,
        terminator: poll.terminator.map(text),
    }
}

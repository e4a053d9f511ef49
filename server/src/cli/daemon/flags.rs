//! The daemon's command-line flags, and how they override the bench file.

use std::net::{Ipv4Addr, SocketAddr};
use std::path::PathBuf;

use crate::base::keys::{self, DEFAULT_BAUD, DEFAULT_PORT, parse_address};
use crate::input::serial::Serial;
use crate::input::stdin::Stdin;
use crate::input::tcp::Tcp;
use crate::input::tcp::socket::parse_host;
use crate::input::udp::Udp;
use crate::input::{Source, SourceKind};
use crate::setup::{Lcd, LcdConnection, Record, Setup};

pub(super) const DEFAULT_ADDRESS: SocketAddr =
    SocketAddr::new(std::net::IpAddr::V4(Ipv4Addr::LOCALHOST), DEFAULT_PORT);

/// A serial port as a flag gives it: `PATH[@BAUD]`.
#[derive(Clone, Debug)]
pub(crate) struct Port {
    path: PathBuf,
    baud: Option<u32>,
    /// Whether the baud rate is `@auto`.
    finds_baud: bool,
}

impl Port {
    /// Adds this port to `sources`. If the bench file has it already, only the baud rate is overridden.
    fn add_to(&self, sources: &mut Vec<Source>) {
        for source in sources.iter_mut() {
            if source.transport.port().map(keys::absolute) == Some(keys::absolute(&self.path))
                && let Some(serial) = source.transport.with_baud(self.baud, self.finds_baud)
            {
                source.transport = serial;
                return;
            }
        }
        let mut serial = Serial::on(self.path.clone(), self.baud.unwrap_or(DEFAULT_BAUD));
        serial.finds_baud = self.finds_baud;
        sources.push(Source::plain(serial));
    }
}

fn parse_port(text: &str) -> Result<Port, String> {
    let (path, baud) = keys::parse_port(text).map_err(|error| error.to_string())?;
    Ok(Port {
        baud: (path.as_os_str() != text).then_some(baud),
        finds_baud: false,
        path,
    })
}

fn parse_serial(text: &str) -> Result<Port, String> {
    let path = text.strip_suffix("@auto");
    let port = parse_port(path.unwrap_or(text))?;
    Ok(Port {
        finds_baud: path.is_some(),
        ..port
    })
}

pub(crate) fn parse_token(text: &str) -> Result<String, &'static str> {
    if text.trim().is_empty() {
        Err("a token cannot be empty")
    } else {
        Ok(text.trim().to_owned())
    }
}

#[derive(Clone, Debug, Default, clap::Args)]
pub(crate) struct Flags {
    /// A bench file; it is read again when it is saved [default: its own, beside the state file]
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// Where to serve the viewer; a bare port is loopback [default: 127.0.0.1:4025]
    #[arg(long, value_name = "ADDR", value_parser = parse_address)]
    pub http: Option<SocketAddr>,
    /// Take measurements on this UDP address; can be repeated [default: 127.0.0.1:4025]
    #[arg(long, value_name = "ADDR", value_parser = parse_address)]
    pub udp: Vec<SocketAddr>,
    /// Take measurements from this serial port, by default at 115200 baud, or `@auto`; can be repeated
    #[arg(long, value_name = "PATH[@BAUD]", value_parser = parse_serial)]
    pub serial: Vec<Port>,
    /// Connect to an instrument by TCP; can be repeated
    #[arg(long, value_name = "HOST:PORT", value_parser = parse_host)]
    pub tcp: Vec<String>,
    /// Take measurements from standard input
    #[arg(long)]
    pub stdin: bool,
    /// Show the screen on the LCD board at this port; can be repeated
    #[arg(long, value_name = "PATH[@BAUD]", value_parser = parse_port)]
    pub lcd: Vec<Port>,
    /// Record every sample to this folder
    #[arg(long, value_name = "DIR")]
    pub record: Option<PathBuf>,
    /// Keep every value in this folder, or `off` [default: beside the state file]
    #[arg(long, value_name = "DIR")]
    pub history: Option<PathBuf>,
    /// Where alarms, shelves and tares are kept [default: in the user's state folder]
    #[arg(long, value_name = "FILE")]
    pub state: Option<PathBuf>,
    /// What viewers must give; off loopback, one is made if none is given
    #[arg(long, env = "BLOCKGAUGE_TOKEN", hide_env_values = true, value_parser = parse_token)]
    pub token: Option<String>,
    /// Let viewers add sources and commands, also with a token or a bench file
    #[arg(long)]
    pub setup: bool,
    /// Run a simulated engine bench, with its limits and pages
    #[arg(long)]
    pub demo: bool,
    /// The daemon's own bench file, if it uses one. This is no flag: `storage::load_setup` fills it in.
    #[arg(skip)]
    pub own_file: Option<PathBuf>,
    /// The folder for recordings if nothing names another. It is filled in likewise.
    #[arg(skip)]
    pub default_record: Option<PathBuf>,
}

impl Flags {
    /// Returns `setup` with the flags applied. A source that both name keeps the file's other keys.
    pub fn apply(&self, mut setup: Setup) -> Setup {
        setup.http = self.http.or(setup.http);
        let is_udp = |source: &mut Source| source.transport.kind() == SourceKind::Udp;
        let in_file = setup.sources.extract_if(.., is_udp).collect();
        setup.sources.splice(..0, self.udp_sources(in_file));
        for port in &self.serial {
            port.add_to(&mut setup.sources);
        }
        for address in &self.tcp {
            let mut known = setup.sources.iter().map(|source| &source.transport);
            if !known.any(|known| known.kind() == SourceKind::Tcp && known.address() == *address) {
                setup.sources.push(Source::plain(Tcp::to(address.clone())));
            }
        }
        if self.stdin {
            setup.sources.push(Source::plain(Stdin));
        }
        for Port { path, baud, .. } in &self.lcd {
            let in_file = setup
                .lcds
                .iter_mut()
                .find_map(|lcd| match &mut lcd.connection {
                    LcdConnection::Serial { path: own, baud } if own == path => Some(baud),
                    _ => None,
                });
            match in_file {
                Some(own) => *own = baud.unwrap_or(*own),
                None => {
                    let baud = baud.unwrap_or(DEFAULT_BAUD);
                    setup.lcds.push(Lcd {
                        connection: LcdConnection::Serial {
                            path: path.clone(),
                            baud,
                        },
                        view: "auto".to_owned(),
                        rotate: None,
                    });
                }
            }
        }
        if let Some(dir) = &self.history {
            setup.history.is_on = dir.as_os_str() != "off";
            setup.history.dir = Some(dir.clone());
        }
        if let Some(dir) = &self.record {
            setup
                .record
                .get_or_insert_with(|| Record::to(dir.clone()))
                .dir
                .clone_from(dir);
        }
        if let (None, Some(dir)) = (&setup.record, &self.default_record) {
            (setup.record, setup.records_by_default) = (Some(Record::to(dir.clone())), true);
        }
        setup
    }

    /// Merges `--udp` with the file's UDP sources.
    ///
    /// With `--config` the flags replace the file's addresses. The default port is used if neither has one.
    fn udp_sources(&self, in_file: Vec<Source>) -> Vec<Source> {
        let listening_on = |&listen| {
            let fits = |source: &&Source| source.transport.udp_address() == Some(listen);
            let known = in_file.iter().find(fits).cloned();
            known.unwrap_or_else(|| Source::plain(Udp::on(listen)))
        };
        let flagged = match &self.udp[..] {
            [] => &[DEFAULT_ADDRESS],
            flagged => flagged,
        };
        if self.config.is_none() {
            // Sources added in the viewer are extra, except that each replaces a flag's source on the same port.
            let ports = in_file
                .iter()
                .filter_map(|source| source.transport.udp_address())
                .map(|address| address.port());
            let taken = Vec::from_iter(ports.filter(|&port| port != 0));
            let free = flagged
                .iter()
                .filter(|address| !taken.contains(&address.port()));
            let plain = free.map(|&listen| Source::plain(Udp::on(listen)));
            return plain.chain(in_file).collect();
        }
        match self.udp.is_empty() && !in_file.is_empty() {
            true => in_file,
            false => flagged.iter().map(listening_on).collect(),
        }
    }
}

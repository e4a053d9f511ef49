//! The daemon's flags, and how they win over the bench file.

use std::net::{Ipv4Addr, SocketAddr};
use std::path::PathBuf;

use crate::config::{
    self, Config, DEFAULT_BAUD, DEFAULT_PORT, Lcd, Record, SerialSource, UdpSource, parse_address,
};

pub(super) const DEFAULT_ADDRESS: SocketAddr =
    SocketAddr::new(std::net::IpAddr::V4(Ipv4Addr::LOCALHOST), DEFAULT_PORT);

/// `PATH[@BAUD]`.
#[derive(Clone, Debug)]
pub(crate) struct Port {
    path: PathBuf,
    baud: Option<u32>,
}

fn parse_port(text: &str) -> Result<Port, String> {
    let (path, baud) = config::parse_port(text).map_err(|error| error.to_string())?;
    Ok(Port {
        baud: (path.as_os_str() != text).then_some(baud),
        path,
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
    /// A bench file; it is read again when it is saved
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// Where to serve the viewer; a bare port is loopback [default: 127.0.0.1:4025]
    #[arg(long, value_name = "ADDR", value_parser = parse_address)]
    pub http: Option<SocketAddr>,
    /// Take measurements on this UDP address; can be repeated [default: 127.0.0.1:4025]
    #[arg(long, value_name = "ADDR", value_parser = parse_address)]
    pub udp: Vec<SocketAddr>,
    /// Take measurements from this serial port, by default at 115200 baud; can be repeated
    #[arg(long, value_name = "PATH[@BAUD]", value_parser = parse_port)]
    pub serial: Vec<Port>,
    /// Take measurements from standard input
    #[arg(long)]
    pub stdin: bool,
    /// Show the screen on the LCD board at this port; can be repeated
    #[arg(long, value_name = "PATH[@BAUD]", value_parser = parse_port)]
    pub lcd: Vec<Port>,
    /// Record every sample to this folder
    #[arg(long, value_name = "DIR")]
    pub record: Option<PathBuf>,
    /// Where alarms, shelves and tares are kept [default: in the user's state folder]
    #[arg(long, value_name = "FILE")]
    pub state: Option<PathBuf>,
    /// What viewers must give; off loopback, one is made if none is given
    #[arg(long, env = "BLOCKGAUGE_TOKEN", hide_env_values = true, value_parser = parse_token)]
    pub token: Option<String>,
    /// Run a simulated engine bench, with its limits and pages
    #[arg(long)]
    pub demo: bool,
}

impl Flags {
    /// `config` with the flags in force. A source that both name keeps the file's other keys.
    pub fn apply(&self, mut config: Config) -> Config {
        config.http = self.http.or(config.http);
        if !self.udp.is_empty() {
            let in_file = |listen| {
                config
                    .udp
                    .iter()
                    .find(|source| source.listen == listen)
                    .cloned()
            };
            config.udp = self
                .udp
                .iter()
                .map(|&listen| in_file(listen).unwrap_or_else(|| UdpSource::on(listen)))
                .collect();
        } else if config.udp.is_empty() {
            config.udp.push(UdpSource::on(DEFAULT_ADDRESS));
        }
        for Port { path, baud } in &self.serial {
            match config.serial.iter_mut().find(|source| source.path == *path) {
                Some(source) => source.baud = baud.unwrap_or(source.baud),
                None => config
                    .serial
                    .push(SerialSource::on(path.clone(), baud.unwrap_or(DEFAULT_BAUD))),
            }
        }
        for Port { path, baud } in &self.lcd {
            match config.lcds.iter_mut().find(|lcd| lcd.path == *path) {
                Some(lcd) => lcd.baud = baud.unwrap_or(lcd.baud),
                None => {
                    let baud = baud.unwrap_or(DEFAULT_BAUD);
                    config.lcds.push(Lcd {
                        path: path.clone(),
                        baud,
                        view: "auto".to_owned(),
                        rotate: None,
                    });
                }
            }
        }
        if let Some(dir) = &self.record {
            config
                .record
                .get_or_insert_with(|| Record::to(dir.clone()))
                .dir
                .clone_from(dir);
        }
        config
    }
}

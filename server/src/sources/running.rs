//! The sources that run, kept in step with the bench file.

use std::mem;
use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::intake::{Context, Intake, Link};
use super::mqtt::Subscription;
use super::serial::{Control, Line};
use super::udp::{Binding, Listener, Method};
use super::{SourceKind, stdin};
use crate::config::{Config, MqttSource, SerialSource, UdpSource};

#[derive(Default)]
pub(super) struct Running {
    listeners: Vec<Listener>,
    /// UDP addresses that could not be had.
    unbound: Vec<Arc<Intake>>,
    lines: Vec<Line>,
    subscriptions: Vec<Subscription>,
    stdin: Option<Arc<Intake>>,
}

/// What others may see and use of [`Running`].
#[derive(Default)]
pub(super) struct Roster {
    pub intakes: Vec<Arc<Intake>>,
    pub udp_addresses: Vec<SocketAddr>,
    pub ports: Vec<Port>,
}

pub(super) struct Port {
    name: Arc<str>,
    path: PathBuf,
    pub control: Arc<Control>,
}

impl Roster {
    /// The serial port with this name, or else this path.
    pub fn port(&self, name: &str) -> Result<&Arc<Control>, String> {
        let by_name = self.ports.iter().find(|port| *port.name == *name);
        let port = by_name.or_else(|| self.ports.iter().find(|port| port.path == Path::new(name)));
        port.map(|port| &port.control)
            .ok_or_else(|| format!("no serial port is called {name:?}"))
    }
}

impl Running {
    pub fn apply(&mut self, context: &Context, config: &Config) -> Result<(), String> {
        let udp = self.apply_udp(context, &config.udp);
        let serial = self.apply_serial(context, &config.serial);
        let mqtt = self.apply_mqtt(context, &config.mqtt);
        udp.and(serial).and(mqtt)
    }

    pub fn read_stdin(&mut self, context: &Context) -> Result<(), String> {
        if self.stdin.is_none() {
            self.stdin = Some(stdin::start(context)?);
        }
        Ok(())
    }

    pub fn roster(&self) -> Roster {
        let intakes = (self.listeners.iter().filter_map(Listener::intake))
            .chain(self.unbound.iter().cloned())
            .chain(self.lines.iter().map(|line| line.intake.clone()))
            .chain(
                self.subscriptions
                    .iter()
                    .map(|subscription| subscription.intake.clone()),
            )
            .chain(self.stdin.clone());
        let port = |line: &Line| Port {
            name: line.intake.name().clone(),
            path: line.source.path.clone(),
            control: line.control.clone(),
        };
        Roster {
            intakes: intakes.collect(),
            udp_addresses: self
                .listeners
                .iter()
                .map(|listener| listener.address)
                .collect(),
            ports: self.lines.iter().map(port).collect(),
        }
    }

    fn apply_udp(&mut self, context: &Context, wanted: &[UdpSource]) -> Result<(), String> {
        let binding_of = |source: &UdpSource| {
            Binding::among(source.listen, wanted.iter().map(|other| other.listen))
        };
        let kept = keep(&mut self.listeners, wanted, |old, new| {
            old.binding == binding_of(new)
        });
        self.unbound.clear();
        let mut outcome = Ok(());
        for (source, kept) in wanted.iter().zip(kept) {
            match kept.map_or_else(
                || Listener::start(context, source, binding_of(source), Method::BEST),
                Ok,
            ) {
                Ok(mut listener) => {
                    listener.reconfigure(context, source);
                    self.listeners.push(listener);
                }
                Err(cause) => {
                    self.unbound.push(unbound(context, source, &cause));
                    outcome = outcome.and(Err(cause));
                }
            }
        }
        outcome
    }

    fn apply_serial(&mut self, context: &Context, wanted: &[SerialSource]) -> Result<(), String> {
        let names_columns = wanted.len() > 1;
        let kept = keep(&mut self.lines, wanted, |old, new| {
            old.source.path == new.path
        });
        for (source, kept) in wanted.iter().zip(kept) {
            let name = serial_name(source, wanted);
            let is_same = |line: &Line| {
                line.source == *source
                    && line.names_columns == names_columns
                    && **line.intake.name() == *name
            };
            self.lines.push(match kept {
                Some(line) if is_same(&line) => line,
                previous => Line::start(context, source, &name, names_columns, previous)?,
            });
        }
        Ok(())
    }

    fn apply_mqtt(&mut self, context: &Context, wanted: &[MqttSource]) -> Result<(), String> {
        let kept = keep(&mut self.subscriptions, wanted, |old, new| {
            old.source == *new
        });
        for (source, kept) in wanted.iter().zip(kept) {
            self.subscriptions
                .push(kept.map_or_else(|| Subscription::start(context, source), Ok)?);
        }
        Ok(())
    }
}

/// Takes from `running` a match for each of `wanted`, and stops the rest, whose ports may be needed.
fn keep<Old, New>(
    running: &mut Vec<Old>,
    wanted: &[New],
    matches: impl Fn(&Old, &New) -> bool,
) -> Vec<Option<Old>> {
    let mut old = mem::take(running);
    let mut take_match = |new| old.extract_if(.., |old| matches(old, new)).next();
    wanted.iter().map(&mut take_match).collect()
}

/// Its own name, or else the last part of its path, or all of it where two end alike.
fn serial_name(source: &SerialSource, all: &[SerialSource]) -> String {
    source.name.clone().unwrap_or_else(|| {
        let last = source.path.file_name();
        let alike = all
            .iter()
            .filter(|other| other.name.is_none() && other.path.file_name() == last);
        let last = last.filter(|_| alike.count() == 1);
        last.unwrap_or(source.path.as_os_str())
            .to_string_lossy()
            .into_owned()
    })
}

fn unbound(context: &Context, source: &UdpSource, cause: &str) -> Arc<Intake> {
    let address = source.listen.to_string();
    let name = source.name.as_deref().unwrap_or(&address);
    let intake = Intake::new(
        context,
        name,
        SourceKind::Udp,
        &address,
        source.read.clone(),
    );
    Arc::new(intake.starting_as(Link::Lost(format!(
        "{cause}; then save the bench file again"
    ))))
}

//! [`Sources`], through which the rest of the daemon starts, inspects and writes to sources.

use std::net::SocketAddr;
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;

use super::command::{self, Delivery};
use super::intake::IntakeContext;
use super::message::{Command, Destination};
use super::ordering::{CommandOrder, CommandOrders, Issued, SendError};
use super::report::{SourceReport, Summary};
use super::source::Source;
use super::stream::StreamControl;
use super::supervisor::{SourceList, Supervisor};
use crate::base::lanes::Lanes;
use crate::model::live::Live;

type CommandHook = Box<dyn Fn(&str) + Send + Sync>;

/// All the sources of a daemon. Dropping it stops them, except for standard input.
pub struct Sources {
    pub(super) context: IntakeContext,
    supervisor: Mutex<Supervisor>,
    /// A snapshot of the supervisor's sources, so that drawing never waits for one to start or
    /// stop.
    list: Mutex<Arc<SourceList>>,
    /// A queue for each port or address, so that one that hangs delays no command to another.
    lanes: Lanes,
    orders: CommandOrders,
    before_command: OnceLock<CommandHook>,
}

impl Sources {
    /// Creates an empty set of sources that will feed `live`.
    pub fn new(live: Arc<Live>) -> Self {
        Self {
            context: IntakeContext::new(live),
            supervisor: Mutex::default(),
            list: Mutex::default(),
            lanes: Lanes::default(),
            orders: CommandOrders::default(),
            before_command: OnceLock::new(),
        }
    }

    /// Starts, stops and restarts sources to match `wanted`, and leaves the unchanged ones alone.
    ///
    /// A source that cannot start is listed as lost and its error is returned. The others still
    /// start.
    pub(crate) fn configure(&self, wanted: &[Source]) -> Result<(), String> {
        self.change(|supervisor| supervisor.apply(&self.context, wanted))
    }

    /// Starts one more source, and leaves the others as they are.
    pub(crate) fn add(&self, source: Source) -> Result<(), String> {
        self.change(|supervisor| supervisor.start(&self.context, source, None))
    }

    fn change(
        &self,
        change: impl FnOnce(&mut Supervisor) -> Result<(), String>,
    ) -> Result<(), String> {
        let mut supervisor = self.supervisor.lock();
        let outcome = change(&mut supervisor);
        *self.list.lock() = Arc::new(supervisor.list());
        self.context.live.wake();
        outcome
    }

    /// Returns each running source with its displayed name.
    pub(crate) fn named(&self) -> Vec<(Arc<str>, Source)> {
        let list = self.list();
        let entries = list.entries.iter();
        entries
            .map(|entry| (entry.intake.name(), entry.source.clone()))
            .collect()
    }

    /// Blocks until each stream has made its first attempt to open, so that whatever a device sends
    /// afterwards is read from its start.
    pub fn wait_until_tried(&self) {
        for control in self.list().entries.iter().flat_map(|entry| &entry.control) {
            control.wait_until_confirmed().ok();
        }
    }

    /// Returns the UDP addresses that are listened on, with their real ports.
    pub fn udp_addresses(&self) -> Vec<SocketAddr> {
        let list = self.list();
        list.entries
            .iter()
            .filter_map(|entry| entry.udp_address)
            .collect()
    }

    /// Returns a full report on each source.
    pub fn reports(&self) -> Vec<SourceReport> {
        let list = self.list();
        list.entries
            .iter()
            .map(|entry| entry.intake.report())
            .collect()
    }

    /// Returns the totals, and the sources that the bottom row must warn about.
    pub fn summary(&self) -> Summary {
        let mut summary = self.context.totals();
        for entry in &self.list().entries {
            entry.intake.add_to(&mut summary);
        }
        summary
    }

    /// Returns whether a stream source has this name or path.
    pub fn has_port(&self, name: &str) -> bool {
        self.port(name).is_ok()
    }

    /// Closes a serial port for another program to use, and returns once it is free.
    pub async fn release(&self, name: &str) -> Result<(), String> {
        let port = self.port(name)?;
        self.lanes.run(name, move || port.release()).await?
    }

    /// Opens a released port again. One that is missing is retried like any lost port.
    pub async fn take(&self, name: &str) -> Result<(), String> {
        let port = self.port(name)?;
        self.lanes.run(name, move || port.take()).await?
    }

    /// Sets what is called with the name of a person's or an alarm's command, before that waits for its port.
    pub(crate) fn before_each_command(&self, hook: impl Fn(&str) + Send + Sync + 'static) {
        self.before_command.set(Box::new(hook)).ok();
    }

    fn announce(&self, command: &str) {
        self.before_command.get().inspect(|hook| hook(command));
    }

    /// Sends the bytes of a person's command, after any earlier ones to the same destination.
    pub(crate) async fn send_bytes(
        &self,
        command: &str,
        to: &Destination,
        bytes: Vec<u8>,
        issued: Issued,
    ) -> Result<(), SendError> {
        self.announce(command);
        let (Destination::Serial(name) | Destination::Udp(name)) = to;
        let (list, order, to) = (self.list(), self.order_of(to), to.clone());
        let send = move || order.send(issued, || command::send(&to, &bytes, &list));
        self.lanes
            .run(name, send)
            .await
            .map_err(SendError::Failed)?
    }

    /// Sends an alarm's command, which takes no value, and notes it on the bench. It blocks.
    pub(crate) fn send_blocking(&self, command: &Command) -> Result<(), String> {
        self.announce(&command.name);
        let began = self.context.live.now();
        let (to, bytes) = (&command.to, command.bytes(None)?);
        let write = || command::send(to, &bytes, &self.list());
        self.order_of(to).send_for_alarm(write)?;
        let live = &self.context.live;
        live.visit(|bench, _| bench.note_command(&command.name, None, began));
        Ok(())
    }

    /// Sends a step's command if `may_send` is still true once the port is free. So a Stop that makes it false, in
    /// [`Self::before_each_command`], either follows this command or prevents it. It blocks.
    pub(crate) fn send_if(
        &self,
        to: &Destination,
        bytes: &[u8],
        may_send: &dyn Fn() -> bool,
    ) -> Result<Delivery, String> {
        (self.order_of(to)).send_for_test(|| command::send_if(to, bytes, &self.list(), may_send))
    }

    /// Sends a command of a test's `finally`. It blocks.
    pub(crate) fn send_finally(&self, to: &Destination, bytes: &[u8]) -> Result<(), String> {
        (self.order_of(to)).send_for_test(|| command::send(to, bytes, &self.list()))
    }

    /// Returns the running source that `to` names, if it names one.
    pub(crate) fn source_at(&self, to: &Destination) -> Option<Source> {
        match to {
            Destination::Serial(name) => Some(self.list().stream(name)?.source.clone()),
            Destination::Udp(_) => None,
        }
    }

    /// Commands may name one port by its name or by its path, so the order goes by its address.
    fn order_of(&self, to: &Destination) -> Arc<CommandOrder> {
        self.orders.of(match to {
            Destination::Udp(address) => format!("udp://{address}"),
            Destination::Serial(name) => match self.list().stream(name) {
                Some(stream) => stream.source.transport.address(),
                None => name.clone(),
            },
        })
    }

    fn port(&self, name: &str) -> Result<Arc<StreamControl>, String> {
        self.list().port(name).cloned()
    }

    pub(super) fn list(&self) -> Arc<SourceList> {
        self.list.lock().clone()
    }
}

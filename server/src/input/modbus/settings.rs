//! A Modbus source's settings.

use std::time::Duration;

use crate::input::register_map::RegisterMap;
use crate::input::serial::Serial;

/// The keys of `[[modbus]]`.
#[derive(Clone, Debug, PartialEq)]
pub struct Modbus {
    pub link: ModbusLink,
    pub map: RegisterMap,
    pub every: Duration,
    pub timeout: Duration,
    /// The least time from the end of one exchange to the next request.
    pub pause: Duration,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ModbusLink {
    /// A connection to `HOST:PORT`.
    Tcp(String),
    Serial(Serial),
}

impl Modbus {
    /// Returns how long `bytes` take to transmit, at 11 bits each. TCP counts as instant.
    pub fn transfer_time(&self, bytes: usize) -> Duration {
        match &self.link {
            ModbusLink::Tcp(_) => Duration::ZERO,
            ModbusLink::Serial(port) => Duration::from_secs(11 * bytes as u64) / port.baud,
        }
    }
}

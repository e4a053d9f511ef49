//! Builds Modbus requests, and finds their answers among the other bytes on the line.

use std::fmt;

use memchr::memmem;
use rmodbus::client::ModbusRequest;
use rmodbus::consts::ModbusFunction;
use rmodbus::{ErrorKind, ModbusProto};
use serde::Deserialize;

use super::register::{Area, Register, Span};

/// The longest frame, over TCP.
pub const MAX_FRAME_BYTES: usize = 260;
/// Set in an answer's function to report an exception.
const EXCEPTION_FLAG: u8 = 0x80;
/// The length of the TCP header before the device id: the transaction id, the protocol and the
/// length.
const TCP_HEAD_BYTES: usize = 6;
const CRC_BYTES: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Protocol {
    Tcp,
    Rtu,
}

/// The exception code with which a device refuses a request.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Exception(pub u8);

impl Exception {
    /// Whether a request for fewer registers might succeed.
    pub fn blames_the_span(self) -> bool {
        matches!(self.0, 2 | 3)
    }

    /// Whether the device does not have the request's function.
    pub fn blames_the_function(self) -> bool {
        self.0 == 1
    }

    /// Whether the device is at work on something else, and is to be asked again.
    pub fn is_busy(self) -> bool {
        matches!(self.0, 5 | 6)
    }

    /// Whether a gateway says that it cannot reach the device.
    pub fn is_from_gateway(self) -> bool {
        matches!(self.0, 10 | 11)
    }

    /// Returns the exception's name in the Modbus specification.
    pub fn name(self) -> &'static str {
        match self.0 {
            1 => "illegal function",
            2 => "illegal data address",
            3 => "illegal data value",
            4 => "server device failure",
            5 => "acknowledge",
            6 => "server device busy",
            7 => "negative acknowledge",
            8 => "memory parity error",
            10 => "gateway path unavailable",
            11 => "gateway target device failed to respond",
            _ => "unknown exception",
        }
    }
}

impl fmt::Display for Exception {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "exception {} ({})", self.0, self.name())
    }
}

/// The field in which an otherwise good answer differs from the request.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mismatch {
    /// It has this unit id, which is the device's address.
    Unit(u8),
    Transaction,
}

/// The current request. Its buffer is reused.
pub struct Request {
    head: ModbusRequest,
    bytes: Vec<u8>,
    /// The length of a read's data.
    expected: Option<usize>,
    /// Whether the line returns what is sent, as some RS-485 adapters do.
    line_echoes: bool,
}

impl Register {
    /// Encodes a write for a command to send to its source: the device, whether it is a coil, the
    /// address and the data.
    pub fn write_message(&self, value: f64) -> Option<Vec<u8>> {
        let Span {
            device,
            area,
            start,
            ..
        } = self.span;
        Some(
            [
                &[device, area.has_bits().into()][..],
                &start.to_be_bytes()[..],
                &self.write(value)?[..],
            ]
            .concat(),
        )
    }
}

impl Request {
    pub fn new(protocol: Protocol) -> Self {
        let protocol = match protocol {
            Protocol::Tcp => ModbusProto::TcpUdp,
            Protocol::Rtu => ModbusProto::Rtu,
        };
        Self {
            head: ModbusRequest::new(0, protocol),
            bytes: Vec::new(),
            expected: None,
            line_echoes: false,
        }
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// Makes this a request to read `span`.
    pub fn read(&mut self, span: Span) -> Result<(), ErrorKind> {
        self.begin(span.device, Some(span.bytes()));
        let generate = match span.area {
            Area::Holding => ModbusRequest::generate_get_holdings,
            Area::Input => ModbusRequest::generate_get_inputs,
            Area::Coil => ModbusRequest::generate_get_coils,
            Area::Discrete => ModbusRequest::generate_get_discretes,
        };
        generate(&mut self.head, span.start, span.count, &mut self.bytes)
    }

    /// Makes this the write request for a [`Register::write_message`]. With `as_multiple`, even a
    /// single coil or register is written with the function for several, 15 or 16.
    pub fn write(&mut self, message: &[u8], as_multiple: bool) -> Result<(), ErrorKind> {
        let (&[device, is_coil, high, low], data) =
            message.split_first_chunk().ok_or(ErrorKind::OOB)?;
        self.begin(device, None);
        let (head, bytes) = (&mut self.head, &mut self.bytes);
        let address = u16::from_be_bytes([high, low]);
        match (is_coil, data) {
            (1, [_]) if as_multiple => head.generate_set_coils_bulk(address, data, bytes),
            (1, &[state]) => head.generate_set_coil(address, state, bytes),
            (0, &[high, low]) if !as_multiple => {
                head.generate_set_holding(address, u16::from_be_bytes([high, low]), bytes)
            }
            (0, _) => head.generate_set_holdings_bulk_from_slice(address, data, bytes),
            _ => Err(ErrorKind::OOB),
        }
    }

    /// Whether this writes with the function for a single coil or register, 5 or 6.
    pub fn is_single_write(&self) -> bool {
        matches!(
            self.head.func,
            ModbusFunction::SetCoil | ModbusFunction::SetHolding
        )
    }

    fn begin(&mut self, device: u8, expected: Option<usize>) {
        self.head.unit_id = device;
        self.head.tr_id = self.head.tr_id.wrapping_add(1);
        self.expected = expected;
    }

    /// Notes whether `heard` shows that the line echoes. A single write cannot show it, because its
    /// answer is a copy of it too.
    pub fn learn_echo(&mut self, heard: &[u8]) {
        self.line_echoes |= !self.is_single_write() && memmem::find(heard, &self.bytes).is_some();
    }

    /// Returns what follows the request's echo in `heard`, or all of it if there is none.
    pub fn after_echo<'a>(&self, heard: &'a [u8]) -> &'a [u8] {
        let is_copy_an_echo = self.line_echoes || !self.is_single_write();
        match memmem::find(heard, &self.bytes).filter(|_| is_copy_an_echo) {
            Some(start) => &heard[start + self.bytes.len()..],
            None => heard,
        }
    }

    /// Returns the data of the first complete answer in `heard`. Noise, an adapter's echo and late
    /// answers to other requests may come before it.
    pub fn answer_in<'a>(&self, heard: &'a [u8]) -> Option<Result<&'a [u8], Exception>> {
        // A read's data may by chance be a copy of the request.
        let heard = match self.expected {
            Some(_) if !heard.starts_with(&self.bytes) => heard,
            _ => self.after_echo(heard),
        };
        (0..heard.len()).find_map(|start| self.answer_at(&heard[start..], &self.head))
    }

    /// Looks for a frame in `heard` that would be the answer but for its ids.
    pub fn mismatch_in(&self, heard: &[u8]) -> Option<Mismatch> {
        let heard = self.after_echo(heard);
        (0..heard.len()).find_map(|start| {
            let frame = &heard[start..];
            let own_ids = ModbusRequest {
                tr_id: u16::from_be_bytes(*frame.first_chunk()?),
                unit_id: *frame.get(self.envelope().0)?,
                ..self.head
            };
            self.answer_at(frame, &own_ids).map(|_| {
                match self.envelope().0 > 0 && own_ids.tr_id != self.head.tr_id {
                    true => Mismatch::Transaction,
                    false => Mismatch::Unit(own_ids.unit_id),
                }
            })
        })
    }

    /// Returns how many bytes of a frame come before its unit id, and after its data.
    fn envelope(&self) -> (usize, usize) {
        match self.head.proto {
            ModbusProto::TcpUdp => (TCP_HEAD_BYTES, 0),
            _ => (0, CRC_BYTES),
        }
    }

    /// Reads the answer that `bytes` start with, if it has the unit and transaction ids in `ids`.
    fn answer_at<'a>(
        &self,
        bytes: &'a [u8],
        ids: &ModbusRequest,
    ) -> Option<Result<&'a [u8], Exception>> {
        let (head, tail) = self.envelope();
        let (asked, body) = (self.bytes.get(head..)?, bytes.get(head..)?);
        let &[device, function, third] = body.first_chunk()?;
        let is_exception = function == asked[1] | EXCEPTION_FLAG;
        let length = match self.expected {
            _ if device != ids.unit_id => return None,
            _ if is_exception => 3,
            Some(data) if function == asked[1] && usize::from(third) == data => 3 + data,
            // The answer to a write repeats the request's first six bytes.
            None if body[1..].starts_with(&asked[1..6]) => 6,
            _ => return None,
        };
        let frame = bytes.get(..head + length + tail)?;
        if head > 0 && frame[head - 2..head] != (length as u16).to_be_bytes() {
            return None;
        }
        match ids.parse_ok(frame) {
            Err(ErrorKind::FrameBroken | ErrorKind::FrameCRCError) => None,
            Err(_) => Some(Err(Exception(third))),
            Ok(()) => Some(Ok(&body[3..length])),
        }
    }
}

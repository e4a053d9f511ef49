//! A controller that sends damaged binary frames by TCP on a clock that drifts and resets, and a
//! Modbus meter. Both hang up without warning.

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::Result;
use fastrand::Rng;

use crate::support::{Daemon, until};

const CRC: crc::Crc<u32> = crc::Crc::<u32>::new(&crc::CRC_32_ISO_HDLC);

pub struct Instruments {
    controller: TcpListener,
    meter: TcpListener,
    random: Rng,
    pub samples: u64,
    /// The whole frames, which are numbered from 1.
    pub frames: u32,
    pub hang_ups: u64,
}

impl Instruments {
    pub fn new(seed: u64) -> Result<Self> {
        let listen = || TcpListener::bind("127.0.0.1:0");
        Ok(Self {
            controller: listen()?,
            meter: listen()?,
            random: Rng::with_seed(seed),
            samples: 0,
            frames: 0,
            hang_ups: 0,
        })
    }

    /// Their keys in the bench file.
    pub fn sources(&self) -> Result<String> {
        let (controller, meter) = (self.controller.local_addr()?, self.meter.local_addr()?);
        Ok(format!(
            r#"
tcp = [{{ name = "controller", connect = "{controller}", time = {{ field = "t", unit = "us" }}, frame = {{ sync = "AA 55", fields = ["t:u32", "number:u32", "noise:f64[8]"], check = "CRC-32" }} }}]
modbus = [{{ name = "meter", connect = "{meter}", every = "20ms", timeout = "1h", read = [{{ name = "meter", holding = 0 }}] }}]
"#
        ))
    }

    pub fn run(&mut self, daemon: &Daemon, end: Instant) -> Result<()> {
        while Instant::now() < end {
            let (mut controller, mut meter) = (self.controller.accept()?.0, self.meter.accept()?.0);
            let (zero, pace, start) = (
                self.random.u32(..),
                0.99 + self.random.f64() / 50.0,
                Instant::now(),
            );
            for _ in 0..self.random.u32(10..80) {
                let now = zero.wrapping_add((start.elapsed().as_micros() as f64 * pace) as u32);
                let batch = Vec::from_iter(
                    (0..20).flat_map(|index| self.frame(now.wrapping_add(100 * index))),
                );
                controller.write_all(&batch)?;
                self.answer(&mut meter)?;
            }
            controller.write_all(b"\xAA\x55\x01")?;
            until("the instruments' samples", || {
                let samples =
                    |name| anyhow::Ok(daemon.source(name)?["samples"].as_u64().unwrap_or(0));
                Ok(samples("controller")? + samples("meter")? == self.samples)
            })?;
            self.hang_ups += 1;
            sleep(Duration::from_millis(self.random.u64(..100)));
        }
        Ok(())
    }

    fn frame(&mut self, time: u32) -> Vec<u8> {
        let noise = (0..8).flat_map(|_| self.random.f64().to_le_bytes());
        let fields = Vec::from_iter(
            [time, self.frames + 1]
                .into_iter()
                .flat_map(u32::to_le_bytes)
                .chain(noise),
        );
        let mut frame = [
            b"\xAA\x55",
            &fields[..],
            &CRC.checksum(&fields).to_le_bytes(),
        ]
        .concat();
        let at = self.random.usize(..frame.len() - 4);
        match self.random.u8(..40) {
            0 => frame[at] ^= self.random.u8(1..),
            1 => frame.truncate(at),
            _ => (self.frames, self.samples) = (self.frames + 1, self.samples + 9),
        }
        frame
    }

    fn answer(&mut self, meter: &mut TcpStream) -> Result<()> {
        let mut request = [0; 12];
        meter.read_exact(&mut request)?;
        self.samples += 1;
        Ok(meter.write_all(&[
            request[0],
            request[1],
            0,
            0,
            0,
            5,
            1,
            3,
            2,
            0,
            self.random.u8(..),
        ])?)
    }
}

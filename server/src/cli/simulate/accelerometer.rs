//! A model of an accelerometer on the engine block, sampled at 1 kHz by the servo's board.

use std::f64::consts::TAU;

/// The waves: each one's multiple of the crankshaft's speed, and its amplitude in g at full speed. The second order is
/// the firing of four cylinders, and the last is a worn bearing.
const ORDERS: [(f64, f64); 4] = [(1.0, 0.55), (2.0, 1.3), (3.0, 0.25), (4.3, 0.45)];
const FULL_RPM: f64 = 6700.0;
/// The block rings at this frequency, in Hz. Its response keeps this share of its size from one sample to the next.
const RESONANCE: f64 = 330.0;
const RINGING: f64 = 0.9;

#[derive(Default)]
pub(super) struct Accelerometer {
    /// The crankshaft's turns so far.
    turns: f64,
    /// The resonance's last two values.
    ringing: [f64; 2],
}

impl Accelerometer {
    /// Simulates one millisecond, and returns the acceleration in g. `noise` is random, from -1 to 1.
    pub fn step(&mut self, rpm: f64, noise: f64) -> f64 {
        self.turns += rpm / 60_000.0;
        let [last, before] = self.ringing;
        let ringing = 2.0 * RINGING * (TAU * RESONANCE / 1000.0).cos() * last
            - RINGING.powi(2) * before
            + 0.3 * noise;
        self.ringing = [ringing, last];
        let waves = ORDERS.map(|(order, size)| size * (TAU * order * self.turns).sin());
        (0.3 + 0.7 * rpm / FULL_RPM) * (waves.iter().sum::<f64>() + ringing + 0.5 * noise)
    }
}

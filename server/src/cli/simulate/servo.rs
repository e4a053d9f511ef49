//! A model of the servo that moves the wastegate, sampled at 1 kHz by a board with a clock of its own. The
//! board also reads the engine's accelerometer.

use std::fmt::Write;

use super::accelerometer::Accelerometer;

/// The setpoints that the servo steps through, in percent.
const STEPS: [f64; 4] = [20.0, 75.0, 45.0, 90.0];
const STEP_MILLIS: u64 = 1500;
/// Once a minute the gear jams for 8 ms, which gives a current spike.
const CYCLE_MILLIS: u64 = 60_000;
const CATCH: std::ops::Range<u64> = 40_796..40_804;
/// The control loop's natural frequency, in radians per second. It is underdamped, so it overshoots.
const FREQUENCY: f64 = 55.0;
const DAMPING: f64 = 0.35;
/// The simulated board's buffer. After a stall, older samples are skipped.
const BUFFER_MILLIS: u64 = 250;

pub(super) struct Servo {
    noise: fastrand::Rng,
    millis: u64,
    position: f64,
    speed: f64,
    accelerometer: Accelerometer,
}

impl Servo {
    pub fn new(seed: u64) -> Self {
        Self {
            noise: fastrand::Rng::with_seed(seed),
            millis: 0,
            position: STEPS[0],
            speed: 0.0,
            accelerometer: Accelerometer::default(),
        }
    }

    /// Runs until `millis`, and returns a Teleplot line for each channel with its points since the last call.
    pub fn run_until(&mut self, millis: u64, rpm: f64) -> String {
        let mut lines = [
            ">servo.wanted:",
            ">servo.position:",
            ">servo.current:",
            ">vibration:",
        ]
        .map(String::from);
        let times = self.millis.max(millis.saturating_sub(BUFFER_MILLIS))..millis;
        if times.is_empty() {
            return String::new();
        }
        self.millis = millis;
        for time in times {
            for (line, value) in lines.iter_mut().zip(self.step(time, rpm)) {
                // Writing to a string cannot fail.
                let _ = write!(line, "{time}:{value:.2};");
            }
        }
        let [wanted, position, current, vibration] =
            lines.each_ref().map(|line| line.trim_end_matches(';'));
        format!("{wanted}§%\n{position}§%\n{current}§A\n{vibration}§g\n")
    }

    /// Simulates one millisecond, and returns the setpoint, the position, the current and the vibration.
    fn step(&mut self, time: u64, rpm: f64) -> [f64; 4] {
        let wanted = STEPS[(time / STEP_MILLIS) as usize % STEPS.len()];
        let push = wanted - self.position - 2.0 * DAMPING * self.speed / FREQUENCY;
        self.speed += FREQUENCY.powi(2) * push / 1000.0;
        self.position += self.speed / 1000.0;
        let current = match CATCH.contains(&(time % CYCLE_MILLIS)) {
            true => 17.5,
            false => 0.6 + 0.012 * self.position + 0.14 * push.abs(),
        };
        let mut noise = |size: f64| size * (self.noise.f64() - self.noise.f64());
        let vibration = self.accelerometer.step(rpm, noise(1.0));
        [
            wanted,
            self.position + noise(0.15),
            current + noise(0.12),
            vibration,
        ]
    }
}

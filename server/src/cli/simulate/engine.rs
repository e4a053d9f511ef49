//! A model of a petrol engine on a dynamometer, driven round a test cycle.

use std::fmt::Write;

/// Seconds into the cycle, and the throttle from then on: warm idle, part load, a full pull, overrun and a blip.
const CYCLE: [(f64, f64); 9] = [
    (0.0, 0.45),
    (7.0, 0.7),
    (13.0, 0.3),
    (19.0, 0.6),
    (24.0, 1.0),
    (36.0, 0.0),
    (43.0, 0.8),
    (45.0, 0.2),
    (52.0, 0.55),
];
const CYCLE_SECONDS: f64 = 60.0;
/// How long a command overrides the cycle.
const COMMAND_SECONDS: f64 = 10.0;
const IDLE_RPM: f64 = 850.0;
const TOP_RPM: f64 = 6700.0;
/// How much hotter each cylinder's exhaust runs than the mean. The third is lean.
const CYLINDER_BIAS: [f64; 4] = [-14.0, 6.0, 31.0, -5.0];

pub(super) struct Engine {
    noise: fastrand::Rng,
    time: f64,
    /// A commanded throttle, and when the cycle takes over again.
    commanded: Option<(f64, f64)>,
    throttle: f64,
    rpm: f64,
    boost: f64,
    coolant: f64,
    oil: f64,
    exhaust: f64,
    fan: bool,
}

/// A first-order lag: moves `state` toward `target` with the time constant `lag`.
fn follow(state: &mut f64, target: f64, lag: f64, seconds: f64) {
    *state += (target - *state) * (1.0 - (-seconds / lag).exp());
}

impl Engine {
    pub fn new(seed: u64) -> Self {
        Self {
            noise: fastrand::Rng::with_seed(seed),
            time: 0.0,
            commanded: None,
            throttle: 0.3,
            rpm: 2400.0,
            boost: -0.3,
            coolant: 86.0,
            oil: 92.0,
            exhaust: 560.0,
            fan: false,
        }
    }

    pub fn rpm(&self) -> f64 {
        self.rpm
    }

    /// Obeys the command `throttle PERCENT`, and ignores anything else.
    pub fn command(&mut self, text: &str) {
        let percent = text
            .trim()
            .strip_prefix("throttle ")
            .and_then(|percent| percent.parse::<u8>().ok());
        if let Some(percent) = percent {
            self.commanded = Some((
                f64::from(percent.min(100)) / 100.0,
                self.time + COMMAND_SECONDS,
            ));
        }
    }

    /// Returns the throttle that is asked for, a recent command's or else the cycle's, and the time constant with which
    /// the speed follows it. The dynamometer follows a command faster, which keeps a test short.
    fn pedal(&self) -> (f64, f64) {
        let scheduled = CYCLE
            .iter()
            .rfind(|(from, _)| *from <= self.time % CYCLE_SECONDS)
            .map_or(0.0, |step| step.1);
        self.commanded
            .filter(|&(_, until)| self.time < until)
            .map_or((scheduled, 1.8), |(throttle, _)| (throttle, 0.7))
    }

    /// Runs for `seconds`, and returns the sensors' readings as Teleplot lines.
    pub fn step(&mut self, seconds: f64) -> String {
        self.time += seconds;
        let (pedal, inertia) = self.pedal();
        follow(&mut self.throttle, pedal, 0.35, seconds);
        follow(
            &mut self.rpm,
            IDLE_RPM + (TOP_RPM - IDLE_RPM) * self.throttle,
            inertia,
            seconds,
        );
        let speed = self.rpm / TOP_RPM;
        follow(
            &mut self.boost,
            -0.7 + 1.9 * self.throttle * (0.4 + 0.6 * speed),
            0.7,
            seconds,
        );
        let full_torque = 290.0 * (1.0 - 1.1 * (speed - 0.62).powi(2));
        let friction = 62.0 * (self.rpm - IDLE_RPM) / TOP_RPM;
        let torque = (full_torque + friction) * self.throttle - friction * 1.4;
        let load = (torque * speed / 250.0).max(0.0);
        self.fan = self.coolant > if self.fan { 88.0 } else { 92.0 };
        follow(
            &mut self.coolant,
            86.0 + 24.0 * load - if self.fan { 8.0 } else { 0.0 },
            14.0,
            seconds,
        );
        follow(&mut self.oil, 88.0 + 42.0 * load, 22.0, seconds);
        follow(&mut self.exhaust, 430.0 + 520.0 * load.sqrt(), 3.5, seconds);

        let mut lines = String::new();
        let mut sensor = |name: &str, value: f64, noise: f64, decimals: usize, unit: &str| {
            let value = value + noise * (self.noise.f64() - self.noise.f64());
            let mark = if unit.is_empty() { "" } else { "§" };
            // Writing to a string cannot fail.
            let _ = writeln!(lines, ">{name}:{value:.decimals$}{mark}{unit}");
        };
        sensor("rpm", self.rpm, 14.0, 0, "rpm");
        sensor("torque", torque, 2.0, 1, "Nm");
        sensor("throttle", 100.0 * self.throttle, 0.0, 0, "%");
        sensor("boost", self.boost, 0.01, 2, "bar");
        sensor(
            "oil.pressure",
            1.9 + 4.4 * speed.sqrt() - 0.012 * (self.oil - 90.0),
            0.04,
            2,
            "bar",
        );
        sensor("oil.temp", self.oil, 0.05, 1, "°C");
        sensor("coolant", self.coolant, 0.05, 1, "°C");
        sensor(
            "battery",
            if self.fan { 13.7 } else { 14.1 } + 0.2 * speed,
            0.02,
            2,
            "V",
        );
        sensor("fan", f64::from(self.fan), 0.0, 0, "");
        for (cylinder, bias) in (1..).zip(CYLINDER_BIAS) {
            sensor(
                &format!("exhaust.{cylinder}"),
                self.exhaust + bias * (0.4 + load),
                2.0,
                0,
                "°C",
            );
        }
        lines
    }
}

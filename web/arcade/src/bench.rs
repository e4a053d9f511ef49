//! The arcade page's gauges: a simulated engine on a [`Dashboard`], with a magnified bar under it.

use core::f64::consts::TAU;

use blockgauge_gauges::frame::{COLUMNS, Frame};
use blockgauge_gauges::{Channel, Dashboard, Grid, Moment};

use crate::loupe;

const GRID: Grid = Grid::new(COLUMNS, loupe::FIRST_ROW).unwrap();
const SAMPLE_MICROS: u64 = 5_000;
/// The most samples that are simulated at once. After a time in a hidden tab, only the last second is caught up.
const MOST_SAMPLES: u64 = 200;
/// The engine runs up and down once in so many samples.
const CYCLE: u64 = 4_000;
/// One sample in each cycle is a spike, far too short to be drawn. The alarm and the peak mark catch it.
const SPIKE: u64 = 2_600;
/// The sample at which the alarm is acknowledged automatically, since the page has no operator.
const ACKNOWLEDGED: u64 = SPIKE + 900;

pub struct Bench {
    dashboard: Dashboard<5>,
    sampled: u64,
}

impl Bench {
    pub fn new() -> Self {
        let channels = [
            Channel::new("Speed")
                .unit("rpm")
                .range(0.0, 8000.0)
                .decimals(0)
                .warn_high(7000.0)
                .alarm_high(7500.0),
            Channel::new("Torque")
                .unit("Nm")
                .range(0.0, 300.0)
                .decimals(0),
            Channel::new("Boost")
                .unit("bar")
                .range(-1.0, 2.0)
                .decimals(2),
            Channel::new("Oil")
                .unit("°C")
                .range(40.0, 140.0)
                .decimals(1)
                .warn_high(120.0),
            Channel::new("Shake")
                .unit("g")
                .range(0.0, 10.0)
                .decimals(1)
                .alarm_high(8.0),
        ];
        Self {
            dashboard: Dashboard::with(channels).title("Simulated engine"),
            sampled: 0,
        }
    }

    /// Takes the samples up to `now`, and draws the whole frame.
    pub fn draw(&mut self, now: u64, frame: &mut Frame) {
        let end = now / SAMPLE_MICROS + 1;
        for sample in self.sampled.max(end.saturating_sub(MOST_SAMPLES))..end {
            let at = Moment(sample * SAMPLE_MICROS);
            for (channel, value) in readings(sample).into_iter().enumerate() {
                self.dashboard.set(channel, value, at);
            }
            if sample % CYCLE == ACKNOWLEDGED {
                self.dashboard.acknowledge();
            }
        }
        self.sampled = end;
        self.dashboard.advance(Moment(now));
        self.dashboard.draw(frame, GRID, Moment(now));
        loupe::draw(frame, now);
    }
}

fn readings(sample: u64) -> [f64; 5] {
    let phase = (sample % CYCLE) as f64 / CYCLE as f64;
    let wave = |cycles: f64, lag: f64| libm::sin(TAU * (cycles * phase - lag));
    let throttle = |lag| 0.5 + 0.32 * wave(1.0, lag) + 0.16 * wave(3.0, 3.0 * lag);
    let shake = 1.0 + 3.0 * throttle(0.02) + 0.2 * wave(23.0, 0.0);
    [
        900.0 + 6600.0 * throttle(0.02),
        30.0 + 250.0 * throttle(0.0),
        -0.8 + 2.6 * throttle(0.04),
        96.0 + 14.0 * wave(1.0, 0.2),
        if sample % CYCLE == SPIKE { 9.1 } else { shake },
    ]
}

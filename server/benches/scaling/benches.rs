//! Work on a bench in this process.

use std::hint::black_box;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use blockgauge::testing::{
    Bench, Look, Memory, Moment, Origin, Reading, Sample, Sink, parse_config,
};
use serde_json::json;

type Outcome = Result<(Duration, Option<Rig>)>;

/// Records to a batch, as from a busy socket.
const BATCH: usize = 32;

pub struct Rig {
    bench: Bench,
    now: Moment,
}

impl Rig {
    fn load(tables: &str) -> Result<Self> {
        let text = format!("max_channels = 100000\n{tables}");
        let config = Arc::new(parse_config(&text, "bench.toml".as_ref())?);
        let bench = Bench::new(config, jiff::Timestamp::UNIX_EPOCH, Memory::default());
        let now = Moment::START;
        Ok(Self { bench, now })
    }

    /// One record for each name.
    pub fn send<'a>(&mut self, names: impl Iterator<Item = &'a str>, value: f64) -> Result<()> {
        let origin = Origin {
            source: "udp".into(),
            peer: None,
        };
        let (reading, unit) = (Reading::Value(value), None);
        let mut names = names.peekable();
        while names.peek().is_some() {
            self.now.0 += BATCH as u64;
            let mut feed = self.bench.feed(self.now, origin.clone());
            for name in names.by_ref().take(BATCH) {
                feed.sample(Sample {
                    name,
                    reading,
                    unit,
                })?;
                feed.end_record();
            }
            drop(feed);
            self.bench.take_events().for_each(drop);
        }
        Ok(())
    }
}

/// Times loading `tables`, sending 99 to each of `size` channels, and `rest`.
fn timed(size: usize, tables: &str, rest: impl FnOnce(&mut Rig) -> Result<()>) -> Outcome {
    let names: Vec<_> = (0..size).map(|n| format!("c{n}.v")).collect();
    let start = Instant::now();
    let mut rig = Rig::load(tables)?;
    rig.send(names.iter().map(String::as_str), 99.0)?;
    rest(&mut rig)?;
    Ok((start.elapsed(), Some(rig)))
}

fn tables(size: usize, keys: impl Fn(usize) -> String) -> String {
    let table = |n| format!("[[channel]]\n{}\n", keys(n));
    (0..size).map(table).collect()
}

pub fn channels(size: usize) -> Outcome {
    timed(size, "", |rig| {
        ensure!(rig.bench.gauges(rig.now).len() == size);
        Ok(())
    })
}

pub fn named_rules(size: usize) -> Outcome {
    let tables = tables(size, |n| format!("name = 'c{n}.v'\nlabel = 'Cell {n}'"));
    timed(size, &tables, edit)
}

pub fn glob_rules(size: usize) -> Outcome {
    let tables = tables(size, |n| format!("name = 'c{n}.*'\nmax = 100"));
    timed(size, &tables, edit)
}

fn edit(rig: &mut Rig) -> Result<()> {
    let changes = serde_json::from_value(json!({ "label": "First" }))?;
    let config = rig.bench.config().edited("c0.v", &changes)?;
    ensure!(black_box(Look::new(&config, None)).labels["c0.v"] == "First");
    rig.bench.configure(Arc::new(config), rig.now);
    Ok(())
}

pub fn expressions(size: usize) -> Outcome {
    let tables = tables(size, |n| format!("name = 'e{n}'\nexpr = 'c{n}.v * 2'"));
    timed(size, &tables, |rig| {
        let gauges = rig.bench.gauges(rig.now);
        let computed = gauges.iter().filter(|gauge| gauge.value == Some(198.0));
        ensure!(computed.count() == size);
        Ok(())
    })
}

pub fn alarms(size: usize) -> Outcome {
    timed(size, "[[channel]]\nname = 'c*'\nalarm_high = 50", |rig| {
        ensure!(rig.bench.alarm_list().len() == size);
        ensure!(rig.bench.acknowledge(None, None, rig.now) == size);
        Ok(())
    })
}

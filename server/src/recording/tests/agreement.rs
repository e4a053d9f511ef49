//! The live alarms, the replay and the check of one run agree, whatever the bench and the run.

use std::fmt::Write;
use std::path::Path;
use std::sync::Arc;

use super::*;
use crate::base::clock::Moment;
use crate::decode::{Framer, Reader};
use crate::model::bench::{AlarmEvent, Bench, EventKind, Memory, Origin, Violation};
use crate::model::config::Config;
use crate::model::timing::{Clocks, Timing, Unit};
use crate::recording::capture::CaptureBuffer;
use crate::recording::growth::Growth;
use crate::recording::recorder::{RunSpec, StartReason, start_capture};

const NAMES: [&str; 4] = ["a", "b", "c", "sum"];

#[derive(Clone, Debug)]
pub(super) enum Step {
    Wait(u64),
    /// A viewer looks, so timers run.
    Look,
    Send {
        source: usize,
        /// How long the batch waited in its socket.
        waited: u64,
        /// Whether the records before it have used up the room between times.
        is_in_flood: bool,
        records: Vec<Vec<(usize, Option<u8>)>>,
    },
    Acknowledge(Option<usize>),
    Shelve(usize, u64),
    Tare(usize),
    Forget(usize),
    Configure(String),
}

pub(super) fn bench_file() -> impl Strategy<Value = String> {
    let keys = [
        "alarm_high = 7",
        "alarm_low = 1",
        "warn_high = 5",
        "deadband = 1",
        "latch = true",
        "required = true",
        "stale_after = '300ms'",
    ];
    let delay = prop::sample::select(&["0s", "0s", "2ms", "15ms", "400ms"][..]);
    let arming = prop::sample::select(&["", "", "b > 3", "a + c > 6"][..]);
    let sets = [
        "{ when = 'c < 3', alarm_high = 4 }",
        "{ when = 'b > 6', alarm_low = 5, warn_high = 8 }",
        "{ when = 'c + a > 9' }",
    ];
    let channel = (
        prop::sample::subsequence(keys.to_vec(), 0..=7),
        delay,
        arming,
        prop_oneof![
            Just(Vec::new()),
            prop::sample::subsequence(sets.to_vec(), 1..=3)
        ],
    );
    prop::array::uniform4(channel).prop_map(|channels| {
        let mut text = String::new();
        for (name, (mut keys, delay, arming, sets)) in NAMES.into_iter().zip(channels) {
            keys.push(if name == "sum" {
                "expr = 'a + b'"
            } else {
                "tare = true"
            });
            if !keys[0].starts_with("alarm") {
                keys.insert(0, "alarm_high = 8");
            }
            writeln!(text, "[[channel]]\nname = '{name}'\non_delay = '{delay}'").unwrap();
            writeln!(text, "{}", keys.join("\n")).unwrap();
            writeln!(text, "limits = [{}]", sets.join(", ")).unwrap();
            if !arming.is_empty() {
                writeln!(text, "armed_when = '{arming}'").unwrap();
            }
        }
        text
    })
}

pub(super) fn step() -> impl Strategy<Value = Step> {
    let micros = prop_oneof![0..3_u64, 0..30_000_u64, 0..700_000_u64, Just(4_000_000)];
    let waited = prop_oneof![4 => Just(0), 2 => 0..5000_u64, 1 => 0..900_000_u64];
    let sample = (0..3_usize, prop::option::weighted(0.95, 0..10_u8));
    let records = prop::collection::vec(prop::collection::vec(sample, 1..4), 1..12);
    let send = (0..3_usize, waited, prop::bool::weighted(0.15), records);
    prop_oneof![
        12 => micros.clone().prop_map(Step::Wait),
        3 => Just(Step::Look),
        16 => send.prop_map(|(source, waited, is_in_flood, records)| {
            Step::Send { source, waited, is_in_flood, records }
        }),
        2 => prop::option::of(0..4_usize).prop_map(Step::Acknowledge),
        1 => (0..4_usize, micros).prop_map(|(channel, micros)| Step::Shelve(channel, micros)),
        1 => (0..3_usize).prop_map(Step::Tare),
        1 => (0..4_usize).prop_map(Step::Forget),
        1 => bench_file().prop_map(Step::Configure),
    ]
}

/// All that a check or a viewer learns of a run.
#[derive(Debug, Default, PartialEq)]
pub(super) struct EventLog {
    values: Vec<(Moment, Arc<str>, Option<f64>)>,
    /// Each change in what is wrong with a channel.
    findings: Vec<(Moment, Arc<str>, Option<Violation>)>,
    events: Vec<AlarmEvent>,
}

impl Observer for EventLog {
    fn value(&mut self, now: Moment, channel: &Arc<str>, value: Option<f64>) {
        self.values.push((now, channel.clone(), value));
    }

    fn finding(&mut self, now: Moment, channel: &Arc<str>, violation: Option<Violation>) {
        let last = self.findings.iter().rfind(|(_, name, _)| name == channel);
        if last.and_then(|(_, _, violation)| *violation) != violation {
            self.findings.push((now, channel.clone(), violation));
        }
    }

    fn event(&mut self, event: &AlarmEvent) {
        self.events.push(event.clone());
    }
}

fn config(text: &str) -> Arc<Config> {
    Arc::new(crate::testing::parse_config(text, Path::new("bench.toml")).unwrap())
}

/// A live bench with three sources: one without stamps, one with, and one evenly spaced.
pub(super) struct Run {
    bench: Bench,
    now: Moment,
    sources: [(Reader, Clocks, Moment); 3],
}

impl Run {
    pub fn new(text: &str) -> Self {
        let (name, unit) = ("ts".to_owned(), Unit::Us);
        let every = Timing::Every(Duration::from_millis(1));
        let timings = [Timing::Arrival, Timing::Field { name, unit }, every];
        let source = |timing| {
            (
                Reader::new(Default::default()),
                Clocks::new(timing),
                Moment::START,
            )
        };
        Self {
            bench: Bench::new(config(text), timestamp(START), Memory::default()),
            now: Moment::START,
            sources: timings.map(source),
        }
    }

    /// Actions that the bench refuses are not recorded, and change nothing.
    fn take(&mut self, step: &Step) {
        let (bench, now) = (&mut self.bench, self.now);
        match step {
            Step::Wait(micros) => self.now.0 += micros,
            Step::Look => bench.advance(now),
            Step::Send {
                source,
                waited,
                is_in_flood,
                records,
            } => {
                let (reader, clocks, arrived) = &mut self.sources[*source];
                *arrived = Moment(now.0.saturating_sub(*waited)).max(*arrived);
                let origin = Origin {
                    source: "test".into(),
                    peer: None,
                };
                let present = if *is_in_flood { Moment::START } else { now };
                let text = datagram(records, *arrived);
                let mut feed = bench.feed_from(clocks, origin, *arrived, present);
                let framer = &mut Framer::default();
                feed.batch(0, |feed| reader.stream(framer, text.as_bytes(), now, feed));
            }
            Step::Acknowledge(channel) => {
                bench.acknowledge(channel.map(|index| NAMES[index]), None, now);
            }
            Step::Shelve(channel, micros) => {
                drop(bench.shelve(NAMES[*channel], Duration::from_micros(*micros), now));
            }
            Step::Tare(channel) => drop(bench.tare(NAMES[*channel], now)),
            Step::Forget(channel) => drop(bench.forget(NAMES[*channel], now)),
            Step::Configure(text) => bench.configure(config(text), now),
        }
        self.bench.take_events().for_each(drop);
    }

    /// Records `steps` to `folder`, and gives what was seen meanwhile.
    fn record(&mut self, steps: &[Step], folder: &Path) -> EventLog {
        let settings = Record {
            max_file_bytes: 3000,
            ..Record::to(folder.to_owned())
        };
        self.record_with(steps, &settings, |_| ())
    }

    /// Like [`Self::record`], and calls `after` after each batch.
    pub fn record_with(
        &mut self,
        steps: &[Step],
        settings: &Record,
        mut after: impl FnMut(&Arc<Growth>),
    ) -> EventLog {
        let since = self.bench.advance_to_action(self.now);
        self.bench.take_events().for_each(drop);
        let mut writer = start_capture(
            &mut self.bench,
            settings,
            StartReason::Requested,
            RunSpec::default(),
            since,
        );
        self.bench.add_observer(EventLog::default());
        for steps in steps.chunks(7) {
            steps.iter().for_each(|step| self.take(step));
            writer.write(
                self.bench
                    .observer::<CaptureBuffer>()
                    .unwrap()
                    .take_batch(self.now),
            );
            after(&writer.growth.0);
        }
        let end = self.bench.advance_to_action(self.now);
        self.bench.take_events().for_each(drop);
        let last = self
            .bench
            .remove_observer::<CaptureBuffer>()
            .unwrap()
            .take_batch(end);
        writer.write(CapturedBatch {
            is_last: true,
            ..last
        });
        *self.bench.remove_observer().unwrap()
    }
}

/// Records that were measured 1 ms apart, the last just now.
fn datagram(records: &[Vec<(usize, Option<u8>)>], sent: Moment) -> String {
    let mut text = String::new();
    for (index, record) in records.iter().enumerate() {
        let stamp = 5_000_000 + sent.0 - 1000 * (records.len() - index) as u64;
        write!(text, "{{\"ts\":{stamp}").unwrap();
        for (channel, value) in record {
            write!(
                text,
                ",\"{}\":{}",
                NAMES[*channel],
                serde_json::json!(value)
            )
            .unwrap();
        }
        text.push_str("}\n");
    }
    text
}

/// Plays `folder` as a replay does, or by `config` as a check does.
fn played(folder: &Path, config: Option<Arc<Config>>) -> (EventLog, Bench) {
    let path = folder.to_owned();
    let mut player = LogPlayer::open(
        &LogSource {
            path,
            config,
            ..LogSource::default()
        },
        ReadProgress::hidden(),
    )
    .unwrap();
    let mut bench = player.bench();
    bench.add_observer(EventLog::default());
    player.run(&mut bench, |_, _| Ok(true)).unwrap();
    assert_eq!(player.findings.losses(&player.timeline), [""; 0]);
    (*bench.remove_observer().unwrap(), bench)
}

/// The first place at which two lists differ, which is all that a failure need show.
fn first_difference<T: PartialEq + std::fmt::Debug>(live: &[T], played: &[T]) -> Option<String> {
    let index = (0..live.len().max(played.len())).find(|&at| live.get(at) != played.get(at))?;
    let (live, played) = (live.get(index), played.get(index));
    Some(format!("at {index}: live {live:?}, played {played:?}"))
}

fn difference(live: &EventLog, played: &EventLog) -> Option<String> {
    first_difference(&live.values, &played.values)
        .or_else(|| first_difference(&live.findings, &played.findings))
        .or_else(|| first_difference(&live.events, &played.events))
}

proptest! {
    #![proptest_config(crate::seeded(600))]

    #[test]
    fn live_alarms_replay_and_check_agree(
        text in bench_file(),
        steps in prop::collection::vec(step(), 1..60),
    ) {
        let (folder, mut run) = (tempfile::tempdir().unwrap(), Run::new(&text));
        let live = run.record(&steps, folder.path());
        let (replayed, bench) = played(folder.path(), None);
        prop_assert_eq!(difference(&live, &replayed), None);
        prop_assert_eq!(bench.alarm_list(), run.bench.alarm_list());
        if !steps.iter().any(|step| matches!(step, Step::Configure(_))) {
            let (checked, _) = played(folder.path(), Some(config(&text)));
            prop_assert_eq!(difference(&live, &checked), None);
        }
        for name in NAMES {
            let own = live.values.iter().filter(|(_, channel, _)| &**channel == name);
            prop_assert!(own.map(|(time, ..)| time).is_sorted());
        }
    }

    #[test]
    fn a_segment_starts_with_the_current_alarm_list(
        text in bench_file(),
        before in prop::collection::vec(step(), 1..30),
    ) {
        let (folder, mut run) = (tempfile::tempdir().unwrap(), Run::new(&text));
        before.iter().for_each(|step| run.take(step));
        run.record(&[], folder.path());
        let (replayed, bench) = played(folder.path(), None);
        prop_assert_eq!(bench.alarm_list(), run.bench.alarm_list());
        prop_assert!(bench.alarms().shelves().eq(run.bench.alarms().shelves()));
        prop_assert!(replayed.events.iter().all(|event| event.kind != EventKind::Trip));
    }
}

//! A recording gives the same results whether it is played while it is written, from a checkpoint, or whole.

use std::path::Path;
use std::sync::{Arc, mpsc};
use std::thread;

use super::agreement::{EventLog, Run, bench_file, step};
use super::*;
use crate::import::{Following, LateEvent};
use crate::model::bench::Bench;
use crate::recording::files::SegmentFiles;
use crate::recording::growth::Growth;
use crate::report::html;
use crate::verdict::Verdict;

/// Opens the segment of `growth`: as it is written, or with no `lag` once it is finished.
fn open(growth: &Arc<Growth>, lag: Option<Duration>) -> anyhow::Result<LogPlayer> {
    let segment = growth.wait(|it| it.segment.is_some())?.segment.unwrap();
    let log = LogSource {
        following: lag.map(|lag| Following::new(growth.clone(), lag)),
        ..LogSource::default()
    };
    let segments = SegmentFiles::all_in(&segment.folder)?;
    LogPlayer::open_listed(&log, &segments, ReadProgress::hidden())
}

fn report(growth: &Arc<Growth>, lag: Option<Duration>) -> anyhow::Result<String> {
    let verdict = Verdict::of_log(&mut open(growth, lag)?, true, String::new(), String::new())?;
    let mut page = String::new();
    html::report(&verdict, &mut page)?;
    Ok(page)
}

fn small_files(folder: &Path) -> Record {
    Record {
        max_file_bytes: 3000,
        ..Record::to(folder.to_owned())
    }
}

/// Plays to the end, and returns what happened and how the gauges stand.
fn rest(mut player: LogPlayer, mut bench: Bench) -> (EventLog, String) {
    bench.add_observer(EventLog::default());
    player
        .run_in_long_steps(&mut bench, |_, _| Ok(true))
        .unwrap();
    let gauges = Vec::from_iter(
        bench
            .channels()
            .map(|(name, _)| bench.gauge(name, player.now)),
    );
    let figures = gauges
        .iter()
        .flatten()
        .map(|it| (it.value, it.seen, it.mean, it.count));
    let state = format!("{:?} {:?}", Vec::from_iter(figures), bench.memory());
    (*bench.remove_observer().unwrap(), state)
}

proptest! {
    #![proptest_config(crate::seeded(24))]

    #[test]
    fn a_followed_run_gets_the_report_of_its_files(
        text in bench_file(),
        steps in prop::collection::vec(step(), 40..120),
        around_alarms in prop::option::weighted(0.25, Just(Duration::from_millis(300))),
    ) {
        let folder = tempfile::tempdir().unwrap();
        let settings = Record { around_alarms, ..small_files(folder.path()) };
        let mut follower = None;
        Run::new(&text).record_with(&steps, &settings, |growth| {
            let own = growth.clone();
            follower.get_or_insert_with(|| (own.clone(), thread::spawn(move || report(&own, Some(Duration::ZERO)))));
            // The result must not depend on this, which lets the follower keep up at times.
            thread::sleep(Duration::from_millis(5));
        });
        let (growth, follower) = follower.unwrap();
        match follower.join().unwrap() {
            Ok(followed) => prop_assert!(followed == report(&growth, None).unwrap()),
            Err(error) => prop_assert!(error.is::<LateEvent>(), "{error:#}"),
        }
    }

    #[test]
    fn a_checkpoint_goes_on_as_the_player_does(
        text in bench_file(),
        steps in prop::collection::vec(step(), 20..80),
        played in 0..150,
    ) {
        let folder = tempfile::tempdir().unwrap();
        Run::new(&text).record_with(&steps, &small_files(folder.path()), |_| ());
        let log = LogSource { path: folder.path().to_owned(), ..LogSource::default() };
        let open = || LogPlayer::open(&log, ReadProgress::hidden()).unwrap();
        let (mut player, mut bench) = (open(), open().bench());
        for _ in 0..played {
            player.step(&mut bench).unwrap();
            bench.take_events().for_each(drop);
        }
        let resumed = rest(player.checkpoint().unwrap().resume().unwrap(), bench.clone());
        prop_assert_eq!(&resumed.1, &rest(open(), open().bench()).1);
        prop_assert_eq!(resumed, rest(player, bench));
    }
}

/// Follows a segment in which `event` is written after the rows that follow it in time have been played.
fn follow_with_late(event: JournalEvent) -> anyhow::Result<()> {
    let folder = tempfile::tempdir().unwrap();
    let start = SegmentStart {
        version: VERSION,
        ..SegmentStart::default()
    };
    let mut writer = SegmentWriter::new(&small_files(folder.path()), start, timestamp(START), "");
    let batch = |seconds: i64| CapturedBatch {
        until: timestamp(START + seconds * 1_000_000),
        ..CapturedBatch::default()
    };
    let mut first = batch(1);
    for millis in 0..300 {
        first.rows.push(SampleRow {
            timing: RowTiming::plain(START + millis * 1000, None),
            channel: "a",
            value: Some(1.0),
            unit: "",
        });
    }
    writer.write(first);
    let mut player = open(&writer.growth.0, Some(Duration::ZERO))?;
    let (mut bench, (advance, advanced)) = (player.bench(), mpsc::channel());
    let follower =
        thread::spawn(move || player.run(&mut bench, |_, now| Ok(advance.send(now).is_ok())));
    advanced.iter().find(|now| now.0 > 100_000).unwrap();
    let time = timestamp(START + 5);
    writer.write(CapturedBatch {
        entries: vec![JournalEntry { time, event }],
        is_last: true,
        ..batch(2)
    });
    follower.join().unwrap()
}

#[test]
fn a_late_event_stops_the_follower_only_if_its_order_matters() {
    let channel = Arc::<str>::from("a");
    let trip = RecordedAlarm {
        channel: channel.clone(),
        level: None,
        cause: None,
        value: None,
    };
    follow_with_late(JournalEvent::Trip(trip)).unwrap();
    let error = follow_with_late(JournalEvent::Forget { channel }).unwrap_err();
    assert!(error.is::<LateEvent>(), "{error:#}");
}

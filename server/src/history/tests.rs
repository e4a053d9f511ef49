//! The store against a plain list of the samples that it was given.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use proptest::prelude::*;

use super::*;
use crate::history::capture::Batch;
use crate::history::capture::{CapturedTrack, CapturedValue};
use crate::history::recent::WriteBuffer;

fn open(folder: &Path, max_bytes: u64) -> Arc<History> {
    History::start(Some(folder), max_bytes, None, Box::new(drop)).unwrap()
}

fn quantity() -> Quantity {
    Quantity {
        name: "a".into(),
        unit: None,
        tracks: vec![None],
        first: Micros::MIN,
        last: Micros::MAX,
    }
}

fn track(name: Arc<str>) -> CapturedTrack {
    CapturedTrack {
        name,
        ..CapturedTrack::default()
    }
}

fn give(history: &History, points: &[Point]) {
    let row = |&(time, value): &Point| CapturedValue {
        track: 0,
        time,
        value,
    };
    let mut batch = Batch {
        tracks: vec![track("a".into())],
        rows: points.iter().map(row).collect(),
        now: points.last().map_or(0, |point| point.0),
        ..Batch::default()
    };
    history.absorb(&mut batch, |_| None);
}

fn close(history: &History) {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_time()
        .build();
    runtime.unwrap().block_on(history.finish());
}

/// Noise with spikes, faults, shared times and gaps.
fn signal(seed: u64, start: Micros, count: usize) -> Vec<Point> {
    let (mut random, mut time) = (fastrand::Rng::with_seed(seed), start);
    let point = |_| {
        time += match random.u32(..5000) {
            0 => 60_000_000,
            1..500 => 0,
            _ => random.i64(900..1100),
        };
        let value = match random.u32(..2000) {
            0 => f64::NAN,
            1 => f64::from(random.i32(..)),
            _ => f64::from(random.i32(-500..500)) / 100.0,
        };
        (time, value)
    };
    (0..count).map(point).collect()
}

/// A noisy wave on a sender's own clock, which now and then loses a record.
fn even_signal(seed: u64, start: Micros, count: usize) -> Vec<Point> {
    let (mut random, mut time) = (fastrand::Rng::with_seed(seed), start);
    let point = |number: usize| {
        time += if random.u32(..30_000) == 0 {
            2000
        } else {
            1000
        };
        let wave = (3800.0 * (number as f64 / 300.0).sin()) as i32;
        (time, f64::from(wave + random.i32(-50..50)) / 100.0)
    };
    (0..count).map(point).collect()
}

fn extents(points: &[Point], range: &std::ops::Range<Micros>, count: usize) -> Vec<(f64, f64)> {
    let mut columns = vec![(f64::INFINITY, f64::NEG_INFINITY); count];
    let place = |time| points.partition_point(|point| point.0 < time);
    for &(time, value) in &points[place(range.start)..place(range.end)] {
        let index =
            i128::from(time - range.start) * count as i128 / i128::from(range.end - range.start);
        let (low, high) = &mut columns[index as usize];
        (*low, *high) = (low.min(value), high.max(value));
    }
    columns
}

#[test]
fn at_any_zoom_each_column_has_the_extremes_of_its_samples() {
    // Enough for groups of chunks, and a tail that is still in memory.
    for signal in [signal, even_signal] {
        compare_at_any_zoom(&signal(7, 1_700_000_000_000_000, 330_000));
    }
}

fn compare_at_any_zoom(points: &[Point]) {
    let folder = tempfile::tempdir().unwrap();
    let (stored, recent) = points.split_at(325_000);
    let earlier = open(folder.path(), 500_000_000);
    give(&earlier, stored);
    close(&earlier);
    drop(earlier);
    let history = open(folder.path(), 500_000_000);
    give(&history, recent);
    proptest!(crate::seeded(60), |(centre in 0..points.len(), zoom in 0..34_u32, skew in 1..1000_i64, count in 1..1200_usize)| {
        let reach = 1_i64 << zoom;
        let range = points[centre].0 - reach * skew / 1000..points[centre].0 + reach;
        let all = history.columns(&quantity(), &range, count).unwrap();
        let found = Vec::from_iter(all.columns.iter().map(|column| (column.low, column.high)));
        prop_assert_eq!(found, extents(points, &range, count));
        let values = points.iter().filter(|point| range.contains(&point.0)).map(|point| point.1);
        let (faults, good): (Vec<_>, Vec<_>) = values.partition(|value| value.is_nan());
        prop_assert_eq!(all.columns.iter().any(|column| column.has_fault), !faults.is_empty());
        prop_assert_eq!(all.count, good.len() as u64);
        let mean = good.iter().sum::<f64>() / good.len() as f64;
        prop_assert!(all.mean().map_or(good.is_empty(), |own| (own - mean).abs() < 1e-4));
    });
    let all = history
        .page(&quantity(), &(0..Micros::MAX), usize::MAX)
        .unwrap()
        .series;
    let bits = |(time, value): Point| (time, Some(value).filter(|value| !value.is_nan()));
    assert!(all.points().map(bits).eq(points.iter().copied().map(bits)));
}

#[test]
fn packed_samples_and_their_thinned_stretches_come_out_as_they_went_in() {
    proptest!(crate::seeded(20), |(seed: u64, count in 1..20_000_usize, at_once in 1..3000_usize, part in (0.0..1.0, 0.0..1.0))| {
        let points = [signal, even_signal][seed as usize % 2](seed, 0, count);
        let (mut plain, mut packed) = (Series::default(), packed::Packed::default());
        for some in points.chunks(at_once) {
            for series in [&mut plain, &mut packed.newest] {
                some.iter().for_each(|&point| series.push(point));
                series.thinned.push((some[0].0, some[some.len() / 2].0));
            }
            packed.pack();
        }
        let text = |series: Series| format!("{series:?}");
        let [one, other] = <[f64; 2]>::from(part).map(|share| (share * count as f64) as usize);
        let part = one.min(other)..one.max(other);
        prop_assert_eq!(text(packed.slice(part.clone())), text(plain.slice(part)));
        for start in (0..count).step_by(packed::CHUNK_SAMPLES) {
            let (chunk, own) = (packed.take_chunk(), plain.slice(start..count.min(start + packed::CHUNK_SAMPLES)));
            prop_assert_eq!(chunk.ends(), own.ends());
            prop_assert_eq!(text(chunk.series()), text(own));
        }
        prop_assert!(packed.is_empty());
    });
}

#[test]
fn a_full_history_loses_its_oldest_samples_and_keeps_their_extremes() {
    let (folder, max_bytes) = (tempfile::tempdir().unwrap(), 1_000_000);
    let points = signal(8, 1_700_000_000_000_000, 500_000);
    for part in points.chunks(50_000) {
        let history = open(folder.path(), max_bytes);
        give(&history, part);
        close(&history);
        let files = std::fs::read_dir(folder.path()).unwrap();
        let bytes: u64 = files
            .map(|file| file.unwrap().metadata().unwrap().len())
            .sum();
        assert!(bytes <= max_bytes, "{bytes}");
    }
    let history = open(folder.path(), max_bytes);
    let whole = points[0].0..points[points.len() - 1].0 + 1;
    let column = history.columns(&quantity(), &whole, 1).unwrap().columns[0];
    assert_eq!([(column.low, column.high)], extents(&points, &whole, 1)[..]);
    let kept = |part: &[Point]| {
        let range = part[0].0 + 1..part[part.len() - 1].0;
        let sent = part.iter().filter(|point| range.contains(&point.0)).count();
        (
            history
                .page(&quantity(), &range, usize::MAX)
                .unwrap()
                .series
                .len(),
            sent,
        )
    };
    assert!(kept(&points[..20_000]).0 < 20);
    let (newest, sent) = kept(&points[450_000..]);
    assert_eq!(newest, sent);
}

#[test]
fn samples_of_one_time_keep_their_order_between_the_disk_and_memory() {
    let folder = tempfile::tempdir().unwrap();
    let points = Vec::from_iter((0..6).map(|number| (1_700_000_000_000_000, f64::from(number))));
    for part in points[..4].chunks(2) {
        let earlier = open(folder.path(), 1_000_000);
        give(&earlier, part);
        close(&earlier);
    }
    let history = open(folder.path(), 1_000_000);
    give(&history, &points[4..]);
    for enough in [0, usize::MAX] {
        let page = history
            .page(&quantity(), &(0..Micros::MAX), enough)
            .unwrap();
        assert_eq!(Vec::from_iter(page.series.points()), points);
    }
}

#[test]
fn a_forgotten_channel_is_written_and_leaves_memory() {
    let (mut recent, mut written) = (WriteBuffer::default(), Vec::new());
    for number in 0..100 {
        let names: [Arc<str>; 2] = ["steady".into(), format!("n{number}").into()];
        let row = |track| CapturedValue {
            track,
            time: number,
            value: 1.0,
        };
        let mut batch = Batch {
            tracks: names.clone().map(track).into(),
            rows: vec![row(0), row(1)],
            known: Some(names.into()),
            ..Batch::default()
        };
        recent.absorb(&mut batch, |_| None);
        let plan = recent.plan(usize::MAX, recent::Journal::Now).unwrap();
        let sealed = plan.channels.iter().filter(|own| !own.chunks.is_empty());
        written.extend(sealed.map(|own| own.name.to_string()));
        recent.written(&plan, number);
        assert_eq!(recent.tracks().count(), 2);
    }
    assert_eq!(written, Vec::from_iter((0..99).map(|it| format!("n{it}"))));
}

#[test]
fn an_alarm_brings_the_next_write_forward() {
    let history = History {
        max_bytes: 1_000_000.into(),
        ..History::default()
    };
    let trip = NoteKind::Event {
        kind: crate::model::bench::EventKind::Trip,
        level: None,
        cause: None,
        value: None,
    };
    let (mut recorder, now) = (notes::NoteRecorder::default(), Instant::now());
    recorder.happened(0, "a".into(), trip, None);
    let mut batch = Batch {
        notes: recorder.finished,
        ..Batch::default()
    };
    history.absorb(&mut batch, |_| None);
    let mut due = now + Duration::from_secs(60);
    history.wait_for_work(&mut due, now);
    assert_eq!(due, now);
}

#[test]
fn thinning_keeps_the_ends_the_extremes_and_a_fault_of_each_stretch() {
    proptest!(crate::seeded(20), |(seed: u64, count in 1..20_000_usize)| {
        let points = signal(seed, 0, count);
        let mut packed = packed::Packed::default();
        points.iter().for_each(|&point| packed.push(point));
        let left_out = packed.thin(32);
        let mut expected = Vec::new();
        for stretch in points.chunks(32) {
            let values = || stretch.iter().map(|point| point.1);
            let [low, high] = [f64::min, f64::max].map(|pick| values().fold(f64::NAN, pick));
            let places = [
                Some(0),
                values().position(|value| value == low),
                values().position(|value| value == high),
                values().position(f64::is_nan),
                Some(stretch.len() - 1),
            ];
            let places = std::collections::BTreeSet::from_iter(places.into_iter().flatten());
            expected.extend(places.into_iter().map(|place| stretch[place]));
        }
        prop_assert_eq!(left_out as usize, count - expected.len());
        prop_assert_eq!(format!("{:?}", Vec::from_iter(packed.series().points())), format!("{expected:?}"));
    });
}

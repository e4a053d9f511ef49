//! A run passes only on evidence: taking any away never gives a pass.

use std::fs;
use std::ops::Range;
use std::path::Path;

use proptest::prelude::*;
use proptest::sample::Index as AnyIndex;

use super::VerdictKind;
use super::follower::Followers;
use super::index::Index;
use crate::recording::tests::scripted::record_run;

const BENCH: &str = "max_gap = '500ms'
channel = [{ name = 'amps', alarm_high = 5 }, { name = 'volts', alarm_low = 1 }]
";
const LENGTH: u64 = 10_000;

/// A sample of each channel every 100 ms, in which `amps` has `spike` at its millisecond, and the channel
/// `silent.0` has none in `silent.1`.
fn lines(spike: Option<(u64, &str)>, silent: (&str, Range<u64>)) -> Vec<(u64, String)> {
    let samples = (0..LENGTH).step_by(100).flat_map(|at| {
        let amps = spike
            .filter(|spike| spike.0 == at)
            .map_or("2.25", |it| it.1);
        [(at, "amps", amps), (at + 1, "volts", "3.5")]
    });
    let kept = samples.filter(|(at, name, _)| *name != silent.0 || !silent.1.contains(at));
    kept.map(|(at, name, value)| (at, format!("{name}: {value}")))
        .collect()
}

fn spike() -> impl Strategy<Value = Option<(u64, &'static str)>> {
    let value = prop::sample::select(&["9", "OL", "ovf", "+9.9E37"][..]);
    prop::option::of(((1..LENGTH / 100).prop_map(|tenth| tenth * 100), value))
}

/// Judges the run in `folder` from its recording, and removes the stored verdict again.
fn verdict(folder: &Path) -> Option<VerdictKind> {
    let mut index = Index::default();
    let verdict = index
        .refreshed(folder)
        .first()
        .map(|run| run.judge(None).verdict);
    for ending in [".verdict.json", ".report.html"] {
        files(folder, ending)
            .iter()
            .for_each(|file| fs::remove_file(file).unwrap());
    }
    verdict
}

fn files(folder: &Path, ending: &str) -> Vec<std::path::PathBuf> {
    let paths = fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let mut files = Vec::from_iter(paths.filter(|path| path.to_str().unwrap().ends_with(ending)));
    files.sort();
    files
}

#[derive(Clone, Copy, Debug)]
enum Damage {
    Delete,
    Truncate,
    Zero,
    CutOut,
}

#[test]
fn the_verdict_of_a_follower_counts_unless_a_file_has_changed_since() {
    for changed in [None, Some(".0001.csv"), Some(".toml"), Some(".jsonl")] {
        let folder = tempfile::tempdir().unwrap();
        let growth = record_run(
            folder.path(),
            BENCH,
            &lines(Some((500, "9")), ("", 0..0)),
            LENGTH,
        );
        let (_, early) = super::follower::follow(&growth).unwrap();
        if let Some(ending) = changed {
            fs::write(&files(folder.path(), ending)[0], "").unwrap();
            assert!(!early.files.are_unchanged(), "{ending}");
            continue;
        }
        let (followers, mut index) = (Followers::default(), Index::default());
        followers.start(growth);
        let run = &index.refreshed(folder.path())[0];
        let [followed, played] = [followers.finish(run).unwrap(), run.play(None).unwrap()];
        assert_eq!(followed.verdict.kind(), VerdictKind::Fail);
        assert_eq!(followed.verdict.reason(), played.verdict.reason());
        assert_eq!(followed.verdict.samples, 200);
    }
}

proptest! {
    #![proptest_config(crate::seeded(64))]

    #[test]
    fn a_run_without_a_stretch_longer_than_max_gap_never_passes(
        spike in spike(),
        channel in prop::sample::select(&["amps", "volts"][..]),
        (from, length) in (0..LENGTH - 502, 502..LENGTH),
    ) {
        let (folder, silent) = (tempfile::tempdir().unwrap(), from..from + length);
        record_run(folder.path(), BENCH, &lines(spike, (channel, silent.clone())), LENGTH);
        let has_spike = spike.is_some_and(|(at, _)| channel != "amps" || !silent.contains(&at));
        let expected = if has_spike { VerdictKind::Fail } else { VerdictKind::Incomplete };
        prop_assert_eq!(verdict(folder.path()), Some(expected));
    }

    #[test]
    fn a_run_with_a_damaged_file_never_passes_and_a_recorded_trip_stands(
        spike in spike(),
        ending in prop::sample::select(&[".csv", ".toml", ".jsonl"][..]),
        damage in prop::sample::select(&[Damage::Delete, Damage::Truncate, Damage::Zero, Damage::CutOut][..]),
        (file, from, length) in (any::<AnyIndex>(), any::<AnyIndex>(), 60..400_usize),
    ) {
        let folder = tempfile::tempdir().unwrap();
        record_run(folder.path(), BENCH, &lines(spike, ("", 0..0)), LENGTH);
        let whole = if spike.is_some() { VerdictKind::Fail } else { VerdictKind::Pass };
        prop_assert_eq!(verdict(folder.path()), Some(whole));

        let path = file.get(&files(folder.path(), ending)).clone();
        let mut bytes = fs::read(&path).unwrap();
        // The last byte ends a line, and is no evidence.
        let from = from.index(bytes.len() - 1);
        let range = from..bytes.len().min(from + length);
        match damage {
            Damage::Delete => {}
            Damage::Truncate => bytes.truncate(from),
            Damage::Zero => bytes[range].fill(0),
            Damage::CutOut => drop(bytes.drain(range)),
        }
        match damage {
            Damage::Delete => fs::remove_file(&path).unwrap(),
            _ => fs::write(&path, bytes).unwrap(),
        }
        let damaged = verdict(folder.path());
        prop_assert!(matches!(damaged, Some(VerdictKind::Fail | VerdictKind::Incomplete)), "{damaged:?}");
        if spike.is_some() && ending != ".jsonl" {
            prop_assert_eq!(damaged, Some(VerdictKind::Fail));
        }
    }
}

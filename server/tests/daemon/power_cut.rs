//! A seeded property test of what a power cut does to verdicts.
//!
//! Each file of a run's last segment is kept, removed, cut to any length, or cut and padded with zeros. A recording
//! only grows, so this covers a cut at any write, and it assumes no sync at all.

use std::fs;
use std::path::Path;

use fastrand::Rng;
use serde_json::json;

use crate::evidence::{BENCH, start_run, stop_run};
use crate::support::*;

const CASES_FOR_EACH_RUN: usize = 50;

/// The files of one run, by name.
struct Original {
    files: Vec<(String, String)>,
    has_passed: bool,
}

/// What a power cut has left of a run.
#[derive(Debug, Default)]
struct Remains {
    cuts: Vec<String>,
    is_damaged: bool,
    lacks_evidence: bool,
    has_verdict: bool,
    has_trip: bool,
}

fn send_good_samples(daemon: &Daemon) {
    daemon.send(
        (0..40)
            .map(|amps| format!("amps:{amps}\n"))
            .collect::<String>(),
    );
    daemon.feed("amps", 40.0);
}

/// Records a run of several sample files, with `middle` halfway through.
fn record(verdict: &str, middle: impl FnOnce(Daemon) -> Daemon) -> Original {
    let daemon = Daemon::with_config(BENCH);
    start_run(&daemon, "SN-1");
    send_good_samples(&daemon);
    let daemon = middle(daemon);
    send_good_samples(&daemon);
    assert_eq!(stop_run(&daemon)["verdict"], verdict);
    daemon.launch.wait_until_converted();
    daemon.launch.undo_conversion();
    let read = |path: &Path| {
        let name = path.file_name().unwrap().to_str().unwrap();
        (name.to_owned(), fs::read_to_string(path).unwrap())
    };
    let paths = daemon.launch.recorded("");
    Original {
        files: paths.iter().map(|path| read(path)).collect(),
        has_passed: verdict == "pass",
    }
}

/// Copies `run` into `folder` as case number `case`, and damages the copy.
fn cut(run: &Original, case: usize, folder: &Path, random: &mut Rng) -> Remains {
    let last_segment = &run.files.last().unwrap().0[..4];
    let renumber = |text: &str| {
        let text = text.replace("0001-2", &format!("{case:03}1-2"));
        text.replace("0002-2", &format!("{case:03}2-2"))
    };
    let mut remains = Remains::default();
    for (name, text) in &run.files {
        let whole = renumber(text).into_bytes();
        let is_result = name.ends_with(".json") || name.ends_with(".html");
        let odds = match is_result {
            true => 0.9,
            false if name.starts_with(last_segment) => 0.3,
            false => 0.0,
        };
        let mut left = Some(whole.clone());
        if random.f64() < odds {
            // Cuts at the ends of lines, and near the file's end, are the hardest to notice.
            let any = random.usize(..whole.len());
            let line_end = whole[..any].iter().rposition(|&byte| byte == b'\n');
            let near_end = whole.len() - random.usize(1..6);
            let length = random
                .choice([0, any, line_end.map_or(0, |end| end + 1), near_end])
                .unwrap();
            let padding = random.choice([0, 0, whole.len() - length]).unwrap();
            left = (random.u8(..5) > 0).then(|| [&whole[..length], &vec![0; padding]].concat());
            remains.cuts.push(format!(
                "{name}: {:?} of {}, {padding} zeros",
                left.as_ref().map(|_| length),
                whole.len()
            ));
        }
        let kept = String::from_utf8_lossy(left.as_deref().unwrap_or_default());
        // A file that has lost only its last line end has lost no evidence.
        let is_whole = kept.trim_end_matches(['\n', '\0']).as_bytes() == whole.trim_ascii_end();
        remains.is_damaged |= !is_result && kept.as_bytes() != whole;
        remains.lacks_evidence |= !is_result && !is_whole;
        remains.has_verdict |= name.ends_with(".json") && is_whole;
        remains.has_trip |= (kept.split_inclusive('\n'))
            .any(|line| line.contains(r#""kind":"trip""#) && line.ends_with('\n'));
        if let Some(left) = &left {
            fs::write(folder.join(renumber(name)), left).unwrap();
        }
    }
    remains
}

#[test]
fn a_power_cut_never_passes_a_failed_run_or_one_with_less_evidence() {
    let spike = |daemon: Daemon| {
        daemon.feed("amps", 70.0);
        daemon
    };
    let tighten = |daemon: Daemon| {
        let edit = json!({"channel": "amps", "set": {"alarm_high": 45}});
        assert_eq!(daemon.post("/api/channels/edit", edit).status, 200);
        daemon.feed("amps", 47.0);
        daemon
    };
    let originals = [
        record("pass", |daemon| daemon),
        record("fail", spike),
        record("fail", tighten),
        record("fail", |daemon| spike(daemon.stop().start())),
    ];
    let (launch, mut random) = (Launch::new().config(BENCH), Rng::with_seed(4025));
    fs::create_dir(launch.path("runs")).unwrap();
    let runs = originals
        .iter()
        .cycle()
        .take(originals.len() * CASES_FOR_EACH_RUN);
    let cases: Vec<_> = (runs.enumerate())
        .map(|(case, run)| (run, cut(run, case, &launch.path("runs"), &mut random)))
        .collect();

    let daemon = launch.start();
    let listed = wait_for("every verdict", || {
        let listed = daemon.json("/api/runs").as_array()?.clone();
        listed
            .iter()
            .all(|run| !run["verdict"].is_null())
            .then_some(listed)
    });
    for (case, (original, remains)) in cases.iter().enumerate() {
        let own = listed.iter().filter(|run| {
            run["id"]
                .as_str()
                .unwrap()
                .starts_with(&format!("{case:03}"))
        });
        let own: Vec<_> = own.collect();
        let has = |verdict: &str| own.iter().any(|run| run["verdict"] == verdict);
        let context = format!("{remains:#?} gave {own:#?}");
        assert!(!own.is_empty() && !has("unjudged"), "{context}");
        if original.has_passed {
            let may_pass = remains.has_verdict || !remains.lacks_evidence;
            let must_pass = remains.has_verdict || !remains.is_damaged;
            assert!(if has("pass") { may_pass } else { !must_pass }, "{context}");
            assert!(!has("fail"), "{context}");
        } else {
            assert!(!has("pass"), "{context}");
            assert!(
                has("fail") || !(remains.has_verdict || remains.has_trip),
                "{context}"
            );
        }
    }
}

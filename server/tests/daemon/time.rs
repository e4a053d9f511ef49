//! A sample's time, from a real socket or port to the recording and back.

use std::thread::sleep;
use std::time::{Duration, Instant};
use std::{fs, io};

use nix::sys::signal::Signal::{SIGCONT, SIGSTOP};
use serde_json::{Value, json};

use crate::support::*;

fn recording(bench_file: &str) -> Launch {
    Launch::new().config(bench_file).args(["--record", "runs"])
}

fn micros(time: &str) -> i64 {
    time.parse::<jiff::Timestamp>().unwrap().as_microsecond()
}

/// The times of the trips and clears, oldest first.
fn event_times(daemon: &Daemon) -> Vec<i64> {
    let events = daemon.json("/api/alarms/events");
    let events = events.as_array().unwrap().iter().rev();
    events
        .map(|event| micros(event["time"].as_str().unwrap()))
        .collect()
}

fn freeze(daemon: &Daemon, meanwhile: impl FnOnce()) {
    daemon.signal(SIGSTOP);
    until("every thread to stop", || {
        let mut threads = fs::read_dir(format!("/proc/{}/task", daemon.pid())).unwrap();
        threads.all(|thread| {
            let status = fs::read_to_string(thread.unwrap().path().join("status"));
            status.unwrap_or_default().contains("(stopped)")
        })
    });
    meanwhile();
    daemon.signal(SIGCONT);
}

#[test]
fn an_over_current_of_8_ms_in_a_batch_is_8_ms_live_replayed_checked_and_exported() {
    let bench_file = "[[udp]]\nlisten = '127.0.0.1:0'\nname = 'motor'\n\
        [[channel]]\nname = 'amps'\nalarm_high = 30";
    let daemon = recording(bench_file).start();
    let (start, mut sent) = (Instant::now(), 0);
    let mut send = |spike: std::ops::Range<u64>| {
        // A sender that was itself held up loses those batches, and keeps its clock.
        let first = (start.elapsed().as_millis() as u64).max(sent);
        sent = first + 20;
        sleep((start + Duration::from_millis(sent)).saturating_duration_since(Instant::now()));
        let records = (0..20).map(|index| {
            let amps = if spike.contains(&index) { 45 } else { 5 };
            format!("{}\n", json!({"ts": first + index, "amps": amps}))
        });
        daemon.send(records.collect::<String>());
    };
    until("its clock to be found", || {
        (0..25).for_each(|_| send(0..0));
        daemon.source("motor")["clock"] == "the sender's, in ms"
    });
    (0..50).for_each(|_| send(0..0));
    send(6..14);
    until("the alarm to pass", || event_times(&daemon).len() == 2);
    let live = event_times(&daemon);
    assert!((live[1] - live[0]).abs_diff(8000) < 400, "{live:?}");

    let launch = daemon.stop();
    launch.check(&["runs"]).is(1, &[" 8 ms"]);
    let replay = launch.replay(&["runs"]);
    replay.seek_to_end();
    assert_eq!(event_times(&replay), live);
    let table = launch.run(&["export", "runs"]).stdout;
    let spike = table.lines().filter_map(|row| row.strip_suffix(",45"));
    let spike: Vec<_> = spike.map(micros).collect();
    assert_eq!((spike.len(), spike[0]), (8, live[0]));
    assert!(
        spike
            .windows(2)
            .all(|pair| (pair[1] - pair[0]).abs_diff(1000) < 50)
    );
}

#[test]
fn a_source_says_how_its_records_are_timed() {
    let source = |time| format!("[[udp]]\nlisten = '127.0.0.1:0'\nname = 'in'\ntime = {time}");
    for (time, clock, columns) in [
        (
            "{ field = 't_us', unit = 'us' }",
            "the sender's, t_us in µs",
            "time,a",
        ),
        ("{ every = '250us' }", "a record every 250µs", "time,t_us,a"),
    ] {
        let daemon = recording(&source(time)).start();
        daemon.send("t_us,a\n1000,1\n1250,2\n1500,3");
        daemon.wait_for_value("a", 3.0);
        assert_eq!(daemon.source("in")["clock"], clock);
        let table = daemon.stop().run(&["export", "runs"]).stdout;
        let times: Vec<_> = table
            .lines()
            .skip(1)
            .map(|row| micros(&row[..27]))
            .collect();
        assert_eq!(table.lines().next(), Some(columns));
        assert_eq!(times, [times[0], times[0] + 250, times[0] + 500]);
    }
    for (time, words) in [
        ("'sender'", "names no clock"),
        ("{ field = 't' }", "has no `unit`"),
        ("{ field = 't', unit = 'min' }", "`ms`"),
        ("{ every = '1ms', unit = 'ms' }", "without a stamp"),
        ("{ every = '0s' }", "too short"),
    ] {
        let launch = Launch::new().config(&source(time));
        launch.run(&["--config", "bench.toml"]).is(2, &[words]);
    }
}

#[test]
fn datagrams_that_wait_through_a_stall_keep_their_times() {
    let daemon = recording(
        "[[channel]]\nname = 'hot'\nalarm_high = 80\non_delay = '250ms'\n\
         [[channel]]\nname = 'blip'\nalarm_high = 80\non_delay = '2s'\n\
         [[channel]]\nname = 'dead'\nstale_after = '500ms'",
    )
    .start();
    let began = Instant::now();
    daemon.feed("blip", 99.0);
    let mut was_brief = false;
    freeze(&daemon, || {
        daemon.send("blip:20|g\ndead:5|g\nhot:120|g");
        was_brief = began.elapsed() < Duration::from_secs(2);
        sleep(Duration::from_millis(2100));
        daemon.send("hot:20|g");
    });
    daemon.wait_for_value("hot", 20.0);
    assert_eq!(daemon.channel("dead")["quality"], "stale");
    let listed = daemon.fields("/api/alarms", &["channel"]).to_string();
    assert!(
        listed.contains("hot") && listed.contains("blip") != was_brief,
        "{listed}"
    );
    let launch = daemon.stop();
    assert_eq!(launch.events("gap"), [] as [Value; 0]);
    launch.check(&["runs"]).is(1, &["hot"]);
}

#[test]
fn serial_bytes_that_wait_through_a_stall_are_shown_and_are_a_gap() {
    let launch = recording("[[channel]]\nname = 'a'\nalarm_high = 80\non_delay = '250ms'");
    let device = Pty::plug(&launch.path("board"));
    let daemon = launch.args(["--serial", "board"]).start();
    daemon.wait_until_open("board");
    freeze(&daemon, || {
        device.write("a:120\n");
        sleep(Duration::from_millis(700));
        device.write("a:20\n");
    });
    daemon.wait_for_detail("board", "the daemon stalled for");
    daemon.wait_for_text("auto", "Stalled");
    daemon
        .stop()
        .check(&["runs"])
        .is(1, &["stalls of the daemon"]);
}

#[test]
fn a_burst_that_alarmed_live_fails_its_check() {
    let bench_file = "[[channel]]\nname = 'oil'\nalarm_low = 1\narmed_when = 'rpm > 500'";
    let daemon = recording(bench_file).start();
    let calm = ":4".repeat(30_000);
    daemon.send(format!("oil{calm}|g\nrpm:900|g\noil:0.2|g\nrpm:1|g"));
    daemon.wait_for_value("rpm", 1.0);
    assert_eq!(daemon.json("/api/alarms")[0]["channel"], "oil");
    daemon.stop().check(&["runs"]).is(1, &["0.2"]);
}

#[test]
fn a_restart_is_a_gap_and_a_stop_by_hand_is_not() {
    let daemon = recording("[[channel]]\nname = 'a'\nalarm_high = 9\nmax_gap = '1h'").start();
    for (active, value) in [(false, 1.0), (true, 2.0)] {
        daemon.feed("a", value);
        daemon
            .post("/api/recording", json!({"active": active}))
            .json();
    }
    let launch = daemon.stop();
    launch
        .check(&["runs"])
        .is(0, &["nothing was recorded from"]);
    let daemon = launch.start();
    daemon.feed("a", 3.0);
    daemon
        .stop()
        .check(&["runs"])
        .is(0, &["restarted while recording", "which is allowed"]);
}

#[test]
fn a_file_that_a_power_cut_damaged_is_a_gap_and_the_rest_is_read() -> io::Result<()> {
    let daemon = recording(
        "record = { dir = 'runs', max_file_size = '2kB' }\n[[channel]]\nname = 'a'\nalarm_high = 9",
    )
    .start();
    daemon.send("a:1|g\n".repeat(300));
    daemon.wait_until_written(300);
    let launch = daemon.stop();
    launch.undo_conversion();
    for ending in [".csv", ".jsonl", ".toml"] {
        let path = launch.recorded(ending).pop().unwrap();
        let whole = fs::read(&path)?;
        let mut damaged = vec![vec![0; whole.len()], [&whole[..70], &[0; 900]].concat()];
        if ending == ".csv" {
            damaged.extend([
                whole[..9].to_vec(),
                [&whole[..70], &vec![0; 5 << 20]].concat(),
            ]);
        }
        for content in damaged {
            fs::write(&path, content)?;
            let exported = launch.run(&["export", "runs"]);
            exported.is(1, &["is damaged"]);
            assert!(exported.stdout.lines().count() > 200);
            if ending != ".toml" {
                launch.check(&["runs"]).is(1, &["is damaged"]);
            }
        }
        fs::write(&path, whole)?;
    }
    Ok(())
}

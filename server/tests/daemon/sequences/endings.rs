//! However a test ends, `finally` is sent and no step follows.

use serde_json::json;

use super::*;
use crate::support::until;

#[test]
fn a_test_runs_its_steps_and_passes_and_its_recording_sends_nothing() {
    let device = Device::new();
    let test = "
[[test]]
name = 'T'
finally = ['Off']
[[test.step]]
name = 'start'
send = 'On'
until = 'volts > 4.5'
timeout = '1m'
measure = [{ name = 'start-up', take = 'wait', high = 60 }]
[[test.step]]
name = 'load'
sweep = { command = 'Load', from = 0.1, to = 0.3, by = 0.1 }
[[test.step]]
name = 'lamp'
ask = 'Is the lamp green?'";
    let daemon = device.launch(test).start();
    // A value from before the step does not count.
    daemon.feed("volts", 5.0);
    let id = start(&daemon);
    device.expect(&["on"]);
    wait_for_phase(&daemon, "until");
    daemon.feed("volts", 1.0);
    device.expect_only(&[]);
    daemon.send("volts:2\nvolts:5\nvolts:0");
    device.expect(&["load 0.1", "load 0.2", "load 0.3"]);

    let running = wait_for_phase(&daemon, "ask");
    let states = Vec::from_iter(
        running["steps"]
            .as_array()
            .unwrap()
            .iter()
            .map(|it| &it["state"]),
    );
    assert_eq!(states, ["done", "done", "running"]);
    assert_eq!(daemon.json("/api/commands")[3]["sent"], 0.3);
    daemon.wait_for_text("auto", "Is the lamp green?");
    let number = running["question"]["number"].as_u64().unwrap();
    let answer = |question, yes| {
        daemon
            .post(
                "/api/tests/answer",
                json!({ "question": question, "yes": yes }),
            )
            .status
    };
    assert_eq!(
        [
            answer(number + 1, false),
            answer(number, true),
            answer(number, false)
        ],
        [409, 200, 409]
    );

    let run = judged(&daemon, &id);
    assert_eq!(run["verdict"], "pass", "{run}");
    assert_eq!(run["measurements"][0]["result"], "pass");
    device.expect_only(&["off"]);
    assert_eq!(daemon.json("/api/tests")["last"]["progress"], 1.0);
    assert_eq!(daemon.launch.events("command").len(), 5);

    daemon.launch.check(&["runs"]).is(0, &["start-up"]);
    let replay = daemon.launch.replay(&["runs", "--config", "bench.toml"]);
    replay.seek_to_end();
    assert_eq!(try_start(&replay).status, 409);
    device.expect_only(&[]);
}

#[test]
fn an_abort_is_answered_once_finally_has_gone_and_the_next_test_can_start() {
    let device = Device::new();
    let (daemon, id) = soaking(&device, "");
    assert_eq!(daemon.post("/api/tests/abort", json!({})).status, 200);
    device.expect_only(&["off"]);
    let run = judged(&daemon, &id);
    assert_eq!(run["verdict"], "incomplete");
    assert_says(&run["reason"], "aborted");
    assert_eq!(daemon.post("/api/tests/abort", json!({})).status, 200);
    device.expect_only(&[]);
    assert_ne!(start(&daemon), id);
}

#[test]
fn an_alarm_of_one_sample_ends_a_test_and_a_warning_does_not() {
    let device = Device::new();
    let (daemon, id) = soaking(&device, "");
    daemon.feed("temp", 60.0);
    assert_eq!(daemon.json("/api/tests")["running"]["phase"], "hold");
    daemon.send("temp:200\ntemp:20");
    assert_eq!(judged(&daemon, &id)["verdict"], "fail");
    device.expect_only(&["off"]);
}

#[test]
fn keep_going_outlasts_an_alarm_but_not_its_command() {
    let device = Device::new();
    let (daemon, id) = soaking(&device, "keep_going = true");
    daemon.feed("temp", 200.0);
    assert_eq!(daemon.json("/api/tests")["running"]["phase"], "hold");
    daemon.feed("rpm", 200.0);
    assert_eq!(judged(&daemon, &id)["verdict"], "fail");
    let mut sent = [device.next(), device.next()];
    sent.sort();
    assert_eq!(sent, ["off", "stop"]);
    assert_says(try_start(&daemon).text(), "rpm has an active alarm");
    device.expect_only(&[]);
}

#[test]
fn no_command_of_a_test_that_sends_without_pause_follows_a_stop() {
    let device = Device::new();
    let test = "[[test]]\nname = 'T'\nfinally = 'Off'\nkeep_going = true\nrepeat = 1_000_000
step = [{ name = 'a', send = [{ command = 'Load', value = 1 }, 'On'] }]";
    let daemon = device.launch(test).start();
    for round in 0..4 {
        let id = start(&daemon);
        device.expect(&["load 1"]);
        let after_stop = std::thread::scope(|scope| {
            let reading = scope.spawn(|| {
                let commands = std::iter::repeat_with(|| device.next());
                let commands = Vec::from_iter(commands.take_while(|it| it != "end"));
                Vec::from_iter(commands.into_iter().skip_while(|it| it != "stop"))
            });
            match round % 2 {
                // It was given before the test's latest commands, as over a slow link.
                0 => {
                    let issued_ms = daemon.json("/api/stats")["uptime_ms"].clone();
                    let stop = json!({ "name": "Stop", "issued_ms": issued_ms });
                    assert_eq!(daemon.post("/api/commands", stop).status, 200);
                }
                _ => daemon.send("rpm:200\nrpm:0"),
            }
            judged(&daemon, &id);
            device
                .0
                .send_to(b"end", device.0.local_addr().unwrap())
                .unwrap();
            reading.join().unwrap()
        });
        assert!(
            after_stop.iter().all(|it| it == "stop" || it == "off"),
            "{after_stop:?}"
        );
    }
}

#[test]
fn stopping_the_recording_ends_the_test() {
    let device = Device::new();
    let (daemon, _) = soaking(&device, "");
    let stop = |body| daemon.post("/api/recording", body);
    assert_eq!(stop(json!({ "active": false, "name": "SN-2" })).status, 409);
    let stopped = stop(json!({ "active": false })).json();
    assert_eq!(stopped["verdict"], "incomplete");
    assert_says(&stopped["reason"], "its recording was stopped");
    device.expect_only(&["off"]);
}

#[test]
fn an_edit_changes_neither_the_steps_nor_the_commands_of_a_running_test() {
    let (device, other) = (Device::new(), Device::new());
    let test = endless("").replace("hold = '1h'", "until = 'go'\ntimeout = '1m'");
    let daemon = device.launch(&test).start();
    let id = start(&daemon);
    device.expect(&["on", "load 1"]);
    daemon.save_config(&other.bench_file("").replace("load ", "LOAD "));
    until("the reload", || {
        daemon.json("/api/tests")["tests"] == json!([])
    });
    daemon.send("go:1");
    judged(&daemon, &id);
    device.expect_only(&["load 2", "off"]);
    other.expect_only(&[]);
}

#[test]
fn a_refused_command_ends_the_test_and_finally_is_tried_until_it_goes() {
    let (device, elsewhere) = (Device::new(), Device::new());
    let daemon = device.launch(&endless("")).start();
    // The port stays ours, and takes nothing from the daemon.
    device.0.connect(elsewhere.0.local_addr().unwrap()).unwrap();
    let run = judged(&daemon, &start(&daemon));
    assert_eq!(run["verdict"], "incomplete");
    assert_says(&run["reason"], "was not sent: nothing listens");
    assert_eq!(
        daemon.fields("/api/alarms", &["channel", "active"]),
        json!([["[finally]", true]])
    );
    assert_eq!(daemon.json("/api/tests")["finally_pending"], true);
    assert_says(try_start(&daemon).text(), "`finally` is still being tried");

    // The user finds that the address was wrong.
    daemon.save_config(&elsewhere.bench_file(&endless("")));
    elsewhere.expect(&["off"]);
    until("the end of the alarm", || {
        daemon.json("/api/tests")["finally_pending"] == false
    });
    start(&daemon);
    elsewhere.expect(&["on"]);
}

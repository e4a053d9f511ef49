//! Lines whose meaning rests on earlier ones, across a restart and in a replay.

use serde_json::{Value, json};

use crate::support::*;

fn shown(daemon: &Daemon) -> Value {
    daemon.fields("/api/channels", &["name", "count", "value", "unit"])
}

#[test]
fn a_first_unit_outlives_a_restart_and_a_replay_has_it_too() {
    let launch =
        Launch::new().config("[[channel]]\nname = 'Rail'\nalarm_high = 5\nmax_faults = '50%'");
    let daemon = launch.start();
    daemon.send("Rail: 1.25 V");
    daemon.wait_for_value("Rail", 1.25);
    let daemon = daemon.stop().args(["--record", "runs"]).start();
    daemon.send("Rail: 3 A\nRail: 850 mV");
    daemon.wait_for_value("Rail", 0.85);
    assert_eq!(daemon.json("/api/alarms"), json!([]));

    let (live, launch) = (shown(&daemon), daemon.stop());
    let replay = launch.replay(&["runs"]);
    replay.seek_to_end();
    assert_eq!(shown(&replay), live);
    launch.check(&["runs"]).is(0, &["0.85"]);
}

#[test]
fn leads_and_states_replay_as_they_were_live() {
    let launch = Launch::new().config("[[channel]]\nname = 'mode'\nstates = { 2 = 'RUN' }");
    let daemon = launch.args(["--record", "runs"]).start();
    daemon.send("Tilt X: 1, Y: 2");
    daemon.send("Spin X: 3, Y: 4");
    daemon.wait_for_value("Tilt Y", 2.0);
    daemon.send("mode: run");
    daemon.wait_for_value("mode", 2.0);
    assert!(daemon.channel("Y").is_null());

    let (live, launch) = (shown(&daemon), daemon.stop());
    let replay = launch.replay(&["runs"]);
    replay.seek_to_end();
    assert_eq!(shown(&replay), live);
}

//! Named runs: their verdicts, their list and their files.

mod notes;
mod plots;
mod posted;
mod recorded;
mod summary;
mod verdicts;

use std::fs;

use serde_json::{Value, json};

use crate::support::{Daemon, Launch, until};

const BENCH: &str = r#"
record = "runs"
channel = [
    { name = "amps", alarm_high = 5, deadband = 2, latch = true, stale_after = "1h" },
    { name = "charge", expr = "integral(amps * 1e9)", alarm_high = 1e6, optional = true },
]
"#;
const PLAIN: &str = "record = 'runs'\nchannel = [{ name = 'amps', alarm_high = 5 }]";

impl Daemon {
    #[track_caller]
    fn switch(&self, body: Value) -> Value {
        let reply = self.post("/api/recording", body);
        assert_eq!(reply.status, 200, "{}", reply.text());
        reply.json()
    }

    /// Stops without waiting for the samples, as a script does.
    fn test_unit(&self, name: &str, amps: &[f64]) -> Value {
        self.switch(json!({"active": true, "name": name}));
        amps.iter()
            .for_each(|amps| self.send(format!("amps:{amps}")));
        self.switch(json!({"active": false}))
    }

    fn wait_for_runs(&self, expected: Value) {
        until(&format!("the runs {expected}"), || {
            self.fields("/api/runs", &["name", "verdict"]) == expected
        });
    }
}

#[test]
fn a_run_is_judged_on_its_own_samples_and_as_check_judges_it() {
    let launch = Launch::new().config(BENCH);
    let daemon = launch.start();
    // The second stays within the deadband of the first one's alarm, and inherits its integral.
    let units = [
        ("bad", &[1.0, 9.0, 9.0][..]),
        ("good", &[4.0]),
        ("absent", &[]),
    ];
    let answers = units.map(|(name, amps)| daemon.test_unit(name, amps));
    assert_eq!(
        answers.each_ref().map(|it| &it["verdict"]),
        ["fail", "pass", "incomplete"]
    );
    let reason = |index: usize| answers[index]["reason"].as_str().unwrap();
    assert!(reason(0).starts_with("amps: 9, above alarm_high 5"));
    assert_eq!(reason(2), "there were no samples");
    assert_eq!(daemon.channel("amps")["level"], "alarm");
    for (events, (status, name)) in
        (launch.recorded(".jsonl").iter()).zip([(1, "bad"), (0, "good"), (1, "absent")])
    {
        launch
            .check(&[events.to_str().unwrap()])
            .is(status, &[&format!("Run: {name}")]);
    }
    assert_eq!(
        daemon.switch(json!({"active": false}))["verdict"],
        Value::Null
    );

    // One whose verdict has been lost is judged again.
    fs::remove_file(&launch.recorded(".verdict.json")[1]).unwrap();
    let daemon = daemon.crash_and_restart();
    daemon.wait_for_runs(json!([
        ["absent", "incomplete"],
        ["good", "pass"],
        ["bad", "fail"]
    ]));
    assert_eq!(
        daemon.fields("/api/runs?search=OO", &["name"]),
        json!([["good"]])
    );
    assert_eq!(
        daemon.fields("/api/runs?verdict=fail&limit=1", &["name"]),
        json!([["bad"]])
    );
    assert_eq!(
        daemon.json("/api/runs/tally"),
        json!({"runs": 3, "passed": 1, "failed": 1, "incomplete": 1, "unjudged": 0})
    );
}

#[test]
fn a_verdict_stays_on_the_screen_until_the_next_run() {
    let daemon = Daemon::with_config(PLAIN);
    let mut viewer = daemon.viewer("auto");
    daemon.test_unit("SN-1", &[1.0]);
    viewer.read_until_text("PASS");
    assert!(daemon.screen("channel/amps").contains("SN-1"));
    assert!(!daemon.screen("alarms").contains("PASS"));
    daemon.switch(json!({"active": true}));
    assert!(!daemon.screen("auto").contains("PASS"));
    daemon.send("amps:6");
    assert_eq!(daemon.switch(json!({"active": false}))["verdict"], "fail");
    assert!(!daemon.screen("auto").contains("FAIL"));
}

#[test]
fn a_name_is_any_text_and_belongs_to_one_run() {
    const NAME: &str = "../=1+1 <script>\"\u{1b}[2J\r\nSet-Cookie: é😀 ";
    let daemon = Daemon::with_config(PLAIN);
    let long = json!({"active": true, "name": "x".repeat(4097)});
    assert_eq!(daemon.post("/api/recording", long).status, 400);
    assert_eq!(
        daemon.switch(json!({"active": true, "name": NAME}))["name"],
        NAME
    );
    daemon.switch(json!({"active": true, "name": NAME}));
    for active in [true, false] {
        let other = json!({"active": active, "name": "other"});
        assert_eq!(daemon.post("/api/recording", other).status, 409);
    }
    assert_eq!(
        daemon.fields("/api/runs", &["active", "verdict"]),
        json!([[true, null]])
    );
    daemon.send("amps:2");
    let run = daemon.switch(json!({"active": false}));
    assert_eq!(run["name"], NAME);
    let fetch = |key: &str| {
        daemon
            .get(&format!("/{}", run[key].as_str().unwrap()))
            .text()
    };
    assert!(fetch("report").contains("<h1>../=1+1 &lt;script&gt;"));
    assert!(fetch("csv").ends_with("Z,2\n"));
    assert!(!daemon.screen("auto").contains('\u{1b}'));
    assert_eq!(daemon.launch.events("start")[0]["name"], NAME);
    assert_eq!(daemon.get("/api/runs/..%2Fbench.toml/report").status, 404);
}

#[test]
fn a_run_that_was_not_watched_to_its_end_is_incomplete() {
    let daemon = Daemon::with_config(&format!("max_gap = '1ms'\n{PLAIN}"));
    daemon.switch(json!({"active": true, "name": "restarted"}));
    daemon.feed("amps", 1.0);
    let launch = daemon.stop();
    launch
        .check(&["runs"])
        .is(1, &["the run was never stopped"]);
    let daemon = launch.start();
    daemon.feed("amps", 2.0);
    let run = daemon.switch(json!({"active": false, "name": "restarted"}));
    assert!(
        run["reason"]
            .as_str()
            .unwrap()
            .contains("max_gap allows 1 ms")
    );
    daemon.wait_for_runs(json!([["restarted", "incomplete"]]));

    daemon.switch(json!({"active": true, "name": "lost"}));
    daemon.feed("amps", 3.0);
    fs::remove_dir_all(launch.path("runs")).unwrap();
    fs::write(launch.path("runs"), "").unwrap();
    assert_eq!(
        daemon.switch(json!({"active": false}))["verdict"],
        "incomplete"
    );
    assert!(daemon.screen("auto").contains("INCOMPLETE"));
    let next = json!({"active": true, "name": "next"});
    assert_eq!(daemon.post("/api/recording", next).status, 409);
    assert!(!daemon.screen("auto").contains("INCOMPLETE"));
}

#[test]
fn a_live_check_has_a_name_and_is_among_the_runs() {
    let launch = Launch::new().config(PLAIN);
    let args = [
        "--for", "50ms", "--udp", "0", "--name", "-SN<7>", "--junit", "run.xml",
    ];
    launch.check(&args).is(1, &["Run: -SN<7>"]);
    assert!(
        launch
            .read("run.xml")
            .contains(r#"name="run" value="-SN&lt;7&gt;""#)
    );
    launch
        .start()
        .wait_for_runs(json!([["-SN<7>", "incomplete"]]));
}

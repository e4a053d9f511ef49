//! Webhooks, to a server that also fails and stalls.

use serde_json::{Value, json};

use crate::support::{Daemon, Launch, Webhook, until};

fn bench_file(hooks: &[&Webhook], more: &str) -> String {
    let hooks: String = hooks
        .iter()
        .map(|hook| format!("[[notify]]\nurl = '{}'\n{more}\n", hook.url))
        .collect();
    format!("title = 'Rig 2'\n[[channel]]\nname = 'oil*'\nunit = 'bar'\nalarm_low = 1\n{hooks}")
}

/// A daemon whose start has been delivered.
fn started(hook: &Webhook) -> Daemon {
    let daemon = Daemon::with_config(&bench_file(&[hook], ""));
    assert_eq!(hook.accept()["event"], "start");
    daemon
}

fn fields(body: &Value, names: &[&str]) -> Value {
    names.iter().map(|&name| body[name].clone()).collect()
}

#[test]
fn the_start_a_trip_and_a_clear_are_posted() {
    let hook = Webhook::start();
    let daemon = started(&hook);
    daemon.send("oil:0.4");
    let post = hook.next();
    assert!(
        post.head.starts_with("post /hook/s3cret ")
            && post.head.contains("content-type: application/json")
    );
    let trip = post.answer(204);
    assert_eq!(
        fields(
            &trip,
            &[
                "version", "event", "bench", "channel", "level", "cause", "value", "unit", "text"
            ]
        ),
        json!([
            1,
            "trip",
            "Rig 2",
            "oil",
            "alarm",
            "low",
            0.4,
            "bar",
            "Rig 2: ALARM, oil is low at 0.4 bar"
        ]),
    );
    assert_eq!(trip["alarms"][0]["active"], true);

    daemon.send("oil:0.1\noil:4");
    assert_eq!(
        fields(&hook.accept(), &["event", "channel", "value"]),
        json!(["clear", "oil", 0.1])
    );
}

#[test]
fn the_text_has_the_label_and_does_not_call_a_disarmed_channel_clear() {
    let hook = Webhook::start();
    let keys = "[[channel]]\nname = 'oil'\nlabel = 'Oil'\narmed_when = 'pump > 0'";
    let daemon = Daemon::with_config(&bench_file(&[&hook], keys));
    hook.accept();
    daemon.send("pump:1,oil:0.5");
    assert_eq!(
        hook.accept()["text"],
        "Rig 2: ALARM, Oil (oil) is low at 0.5 bar"
    );
    daemon.send("pump:0,oil:0.5");
    assert_eq!(hook.accept()["text"], "Rig 2: Oil (oil) is disarmed");
}

#[test]
fn a_senders_name_cannot_mention_a_whole_chat() {
    let hook = Webhook::start();
    let daemon = started(&hook);
    daemon.send(r#"{"oil <!channel> @all": 0}"#);
    let trip = hook.accept();
    assert_eq!(trip["channel"], "oil <!channel> @all");
    assert!(!trip["text"].as_str().unwrap().contains(['<', '@']));
}

#[test]
fn a_failed_delivery_is_shown_and_tried_again_and_the_url_stays_secret() {
    let hook = Webhook::start();
    let daemon = Daemon::with_config(&bench_file(&[&hook], ""));
    let shows = |text| {
        daemon
            .screen("auto")
            .lines()
            .last()
            .unwrap()
            .to_lowercase()
            .contains(text)
    };
    let refused = hook.next().answer(503);
    until("the failure", || shows("webhook failed: http 503"));
    drop(hook.next());
    assert_eq!(hook.accept()["id"], refused["id"]);
    until("the failure to go", || !shows("webhook"));
    assert!(daemon.log().contains("HTTP 503") && !daemon.log().contains("s3cret"));
}

#[test]
fn a_stalled_server_times_out_and_holds_up_neither_gauges_nor_other_webhooks() {
    let (slow, quick) = (Webhook::start(), Webhook::start());
    let daemon = Daemon::with_config(&bench_file(&[&slow, &quick], ""));
    let stalled = slow.next();
    daemon.feed("oil", 0.5);
    assert_eq!(
        [
            quick.accept()["event"].clone(),
            quick.accept()["event"].clone()
        ],
        ["start", "trip"]
    );

    assert_eq!(slow.accept()["id"], stalled.body["id"]);
    assert_eq!(slow.accept()["event"], "trip");
}

#[test]
fn a_flapping_alarm_is_summed_up_and_no_trip_is_dropped() {
    let hook = Webhook::start();
    let daemon = started(&hook);
    daemon.send("oil:0\noil:5\n".repeat(500));
    let (mut posts, mut trips, mut clears) = (0, 0, 0);
    while clears < 500 {
        let body = hook.accept();
        let count = |event, key| {
            body["channels"]["oil"][key]
                .as_u64()
                .unwrap_or((body["event"] == event).into())
        };
        trips += count("trip", "trips");
        clears += count("clear", "clears");
        posts += 1;
    }
    assert_eq!((trips, clears), (500, 500));
    assert!(posts < 30, "{posts} posts");
}

#[test]
fn a_reload_adds_a_heartbeat_without_a_second_start() {
    let hook = Webhook::start();
    let daemon = started(&hook);
    daemon.save_config(&bench_file(&[&hook], "heartbeat = '1s'"));
    let beats = [hook.accept(), hook.accept()];
    assert!(beats.iter().all(|beat| beat["event"] == "heartbeat"));
    assert_ne!(beats[0]["id"], beats[1]["id"]);
}

#[test]
fn the_start_after_a_crash_lists_the_alarm_that_was_never_delivered() {
    let hook = Webhook::start();
    let daemon = Launch::new()
        .config(&bench_file(&[&hook], ""))
        .args(["--state", "state.json"])
        .start();
    hook.accept();
    daemon.feed("oil", 0.5);
    let _undelivered = hook.next();
    until("the alarm to be saved", || {
        std::fs::read_to_string(daemon.launch.path("state.json"))
            .is_ok_and(|state| state.contains("oil"))
    });
    let _daemon = daemon.crash_and_restart();
    let start = hook.accept();
    assert_eq!(
        (&start["event"], &start["alarms"][0]["channel"]),
        (&json!("start"), &json!("oil"))
    );
}

#[test]
fn each_style_sends_only_what_its_service_takes() {
    let sentence = "Rig 2: ALARM, oil_1_>&＠all is low at 0.0 bar";
    let slack = sentence.replace(">&", "&gt;&amp;");
    let discord = sentence.replace("_1_>", r"\_1\_\>");
    for (style, header, body) in [
        (
            "slack",
            "content-type: application/json",
            json!({ "text": slack, "mrkdwn": false }),
        ),
        (
            "discord",
            "content-type: application/json",
            json!({ "content": discord, "allowed_mentions": { "parse": [] } }),
        ),
        ("ntfy", "priority: 5", json!(sentence)),
    ] {
        let hook = Webhook::start();
        let daemon = Daemon::with_config(&bench_file(&[&hook], &format!("style = '{style}'")));
        hook.accept();
        daemon.send(r#"{"oil_1_>&@all": 0}"#);
        let post = hook.next();
        assert!(post.head.contains(header), "{}", post.head);
        assert_eq!(post.answer(200), body);
    }
}

#[test]
fn a_post_that_is_refused_three_times_makes_way_and_is_summed_up() {
    let hook = Webhook::start();
    let daemon = started(&hook);
    daemon.send("oil:0.4\noil:4");
    for _ in 0..3 {
        assert_eq!(hook.next().answer(404)["event"], "trip");
    }
    assert_eq!(hook.accept()["event"], "clear");
    assert_eq!(hook.accept()["text"], "Rig 2: oil (trips: 1, now clear)");
}

#[test]
fn a_proxy_is_used_for_its_own_scheme_and_logins_are_decoded() {
    // `bench:p@ss` in Base64, in lower case as the whole head is.
    const LOGIN: &str = "authorization: basic ymvuy2g6cebzcw==";
    let (mut hook, proxy) = (Webhook::start(), Webhook::start());
    let with_login = |url: &str| url.replace("://", "://bench:p%40ss@");
    hook.url = with_login(&hook.url);
    let address = with_login(proxy.url.trim_end_matches("/hook/s3cret"));
    let launch = Launch::new().config(&bench_file(&[&hook], ""));
    let proxied = launch.clone().variable("http_proxy", &address);

    for direct in [
        launch.variable("HTTPS_PROXY", &address),
        proxied
            .clone()
            .variable("no_proxy", "example.com, 127.0.0.1"),
        proxied.clone().variable("no_proxy", "127.0.0.0/8"),
        proxied.clone().variable("NO_PROXY", "*"),
    ] {
        let _daemon = direct.start();
        let post = hook.next();
        assert!(post.head.contains(LOGIN), "{}", post.head);
    }
    let _daemon = proxied.start();
    let head = proxy.next().head;
    assert!(
        head.starts_with("connect 127.0.0.1:") && head.contains(&format!("proxy-{LOGIN}")),
        "{head}"
    );
}

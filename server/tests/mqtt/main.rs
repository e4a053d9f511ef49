//! The daemon against a real broker: `cargo test --workspace --test mqtt`.
//!
//! It needs `mosquitto`, `mosquitto_passwd`, `mosquitto_pub` and `openssl`.

mod broker;
#[allow(dead_code, unused_imports, reason = "the daemon suite uses the rest")]
#[path = "../daemon/support/mod.rs"]
mod support;

use broker::{Broker, PASSWORD, USER};
use support::Daemon;

fn bench_file(url: &str, password: &str, more: &str) -> String {
    format!(
        "[[mqtt]]\nname = 'site'\nurl = '{url}'\ntopics = ['rig/#', 'hall/+/temp']\n\
         username = '{USER}'\npassword = '{password}'\n{more}"
    )
}

fn plain_url(broker: &Broker) -> String {
    format!("mqtt://127.0.0.1:{}", broker.port)
}

fn subscribed(broker: &Broker) -> Daemon {
    let daemon = Daemon::with_config(&bench_file(&plain_url(broker), PASSWORD, ""));
    daemon.wait_until_open("site");
    daemon
}

#[test]
fn the_topic_names_the_channel_and_payloads_take_any_format() {
    let broker = Broker::running();
    let daemon = subscribed(&broker);
    broker.publish("other/temp", "1", "");
    broker.publish("hall/east/temp", "21.5", "");
    broker.publish("rig/oil", r#"{"pressure": 4, "temp": 90}"#, "");
    broker.publish("rig/engine", "rpm: 3000", "");
    daemon.wait_for_value("rig.engine.rpm", 3000.0);
    assert_eq!(
        daemon.channel_names(),
        [
            "hall.east.temp",
            "rig.oil.pressure",
            "rig.oil.temp",
            "rig.engine.rpm"
        ]
    );
}

#[test]
fn a_stored_message_is_passed_over_and_a_live_retained_one_is_read() {
    let broker = Broker::running();
    broker.publish("rig/rpm", "1", "--retain");
    let daemon = subscribed(&broker);
    daemon.wait_for_detail("site", "retained");
    assert!(daemon.channel("rig.rpm").is_null());

    broker.publish("rig/rpm", "2", "--retain");
    daemon.wait_for_value("rig.rpm", 2.0);
    assert_eq!(daemon.channel("rig.rpm")["count"], 1);
}

#[test]
fn a_broker_that_comes_late_and_restarts_is_subscribed_to_each_time() {
    let mut broker = Broker::prepare();
    let daemon = Daemon::with_config(&bench_file(&plain_url(&broker), PASSWORD, ""));
    for value in 1..=2 {
        assert_eq!(
            daemon.wait_for_detail("site", "no connection")["state"],
            "lost"
        );
        broker.start();
        daemon.wait_until_open("site");
        broker.publish("rig/rpm", &value.to_string(), "");
        daemon.wait_for_value("rig.rpm", value.into());
        broker.stop();
    }
}

#[test]
fn a_wrong_password_is_named_never_shown_and_mended_by_a_reload() {
    let broker = Broker::running();
    let daemon = Daemon::with_config(&bench_file(&plain_url(&broker), "wr0ng-horse", ""));
    daemon.wait_for_detail("site", "refused the login");
    daemon.save_config(&bench_file(&plain_url(&broker), PASSWORD, ""));
    daemon.wait_until_open("site");
    assert!(!(daemon.log() + &daemon.get("/api/stats").text()).contains("horse"));
}

#[test]
fn tls_needs_a_trusted_authority_and_the_right_name() {
    let broker = Broker::running();
    let file = |host, more: &str| {
        bench_file(
            &format!("mqtts://{host}:{}", broker.tls_port),
            PASSWORD,
            more,
        )
    };
    let ca_file = format!("ca_file = '{}'", broker.path("ca.pem").display());

    Daemon::with_config(&file("localhost", "")).wait_for_detail("site", "UnknownIssuer");
    Daemon::with_config(&file("127.0.0.1", &ca_file)).wait_for_detail("site", "not valid for name");

    let daemon = Daemon::with_config(&file("localhost", &ca_file));
    daemon.wait_until_open("site");
    broker.publish("rig/rpm", "7", "");
    daemon.wait_for_value("rig.rpm", 7.0);
}

#[test]
fn a_huge_message_costs_only_itself() {
    let broker = Broker::running();
    let daemon = subscribed(&broker);
    broker.publish("rig/camera", &"x".repeat(2 << 20), "");
    broker.publish("rig/rpm", "1", "");
    daemon.wait_for_value("rig.rpm", 1.0);
    assert_eq!(daemon.source("site")["rejected"], 1);
}

#[test]
fn an_old_certificate_and_an_acl_that_denies_are_named() {
    let mut broker = Broker::prepare();
    broker.use_old_certificate();
    broker.deny_reading();
    broker.start();
    let url = format!("mqtts://localhost:{}", broker.tls_port);
    let ca_file = format!("ca_file = '{}'", broker.path("ca.pem").display());
    Daemon::with_config(&bench_file(&url, PASSWORD, &ca_file)).wait_for_detail("site", "version 1");

    let daemon = subscribed(&broker);
    broker.publish("rig/rpm", "1", "");
    daemon.wait_for_detail("site", "ACL");
}

//! `[[forward]]` to a server whose answers the test chooses.

use std::collections::BTreeSet;

use super::{noise, rows, send_all};
use crate::support::{Daemon, Webhook, until};

/// Restarts `daemon` with a `[[forward]]` to a new server, after the top-level keys `config`.
fn forward(daemon: Daemon, config: &str) -> (Daemon, Webhook) {
    let (launch, server) = (daemon.stop(), Webhook::start());
    let config = format!(
        "{config}\n[[forward]]\nurl = '{}'\nevery = 'sample'",
        server.url
    );
    std::fs::write(launch.path("bench.toml"), config).unwrap();
    (launch.start(), server)
}

fn value_of(line: &str) -> u64 {
    let field = line.split("value=").nth(1).unwrap();
    field.split([' ', ',']).next().unwrap().parse().unwrap()
}

#[test]
fn a_backlog_is_compressed_and_halved_after_a_time_out_or_a_413() {
    let daemon = Daemon::with_config("");
    send_all(&daemon, "a", (0..10_000).map(f64::from));
    let (_daemon, server) = forward(daemon, "");
    let unanswered = server.next();
    assert!(!unanswered.head.contains("content-encoding"));
    let (mut most, mut received) = (unanswered.body.as_str().unwrap().len() / 2, BTreeSet::new());
    while received.len() < 10_000 {
        let post = server.next();
        let body = post.body.as_str().unwrap().to_owned();
        assert!(body.len() <= most, "{} of {most}", body.len());
        if body.len() > 40_000 {
            assert!(post.head.contains("content-encoding: gzip"));
            most = body.len() / 2;
            post.answer(413);
        } else {
            received.extend(body.lines().map(value_of));
            post.answer(204);
        }
    }
}

#[test]
fn points_outside_the_retention_period_are_given_up_and_no_others() {
    for status in [400, 403] {
        let daemon = Daemon::with_config("");
        for name in ["a", "b"] {
            send_all(&daemon, name, (0..300).map(f64::from));
        }
        send_all(&daemon, "a", (1000..1100).map(f64::from));
        send_all(&daemon, "b", (1100..1200).map(f64::from));
        let (daemon, server) = forward(daemon, "");
        server
            .next()
            .answer_with(403, "insufficient permissions for write");
        let mut received = Vec::new();
        while !received.contains(&2000) {
            let post = server.next();
            let values = Vec::from_iter(post.body.as_str().unwrap().lines().map(value_of));
            if values.iter().any(|&value| value < 1000) {
                post.answer_with(
                    status,
                    "data in table blockgauge is outside of the retention period",
                );
            } else {
                received.extend(values);
                post.answer(204);
                if received.len() == 200 {
                    daemon.feed("a", 2000.0);
                }
            }
        }
        received.sort_unstable();
        assert_eq!(received, Vec::from_iter((1000..1200).chain([2000])));
    }
}

#[test]
fn each_stretch_is_forwarded_in_a_unit_that_it_has() {
    let mut daemon = Daemon::with_config("");
    for (line, value) in [("x: 1500 mV", 1500.0), ("x: 3 kg", 3.0), ("x: 2 V", 2.0)] {
        daemon = daemon.stop().start();
        daemon.send(line);
        daemon.wait_for_value("x", value);
    }
    let (_daemon, server) = forward(daemon, "");
    let body = server.accept();
    let lines = body.as_str().unwrap().lines();
    let lines = lines.map(|line| {
        line.rsplit_once(' ')
            .unwrap()
            .0
            .replace("blockgauge,channel=x,", "")
    });
    assert_eq!(
        Vec::from_iter(lines),
        ["unit=V value=1.5", "unit=V value=2", "unit=kg value=3"]
    );
}

#[test]
fn deleted_samples_are_marked_in_the_csv_and_in_forwarding() {
    let small = "history = { max_size = '1MB' }";
    let daemon = Daemon::with_config(small);
    send_all(&daemon, "a", noise(250_000));
    let (daemon, server) = forward(daemon, small);
    let exported = rows(&daemon, "a");
    assert!(exported[0].ends_with(",extremes") && exported.last().unwrap().ends_with(",all"));
    let marked = exported
        .iter()
        .filter(|row| row.ends_with(",extremes"))
        .count();
    let mut forwarded = Vec::new();
    while forwarded.len() < exported.len() {
        let body = server.accept();
        forwarded.extend(
            body.as_str()
                .unwrap()
                .lines()
                .map(|line| line.contains(",thinned=1 ")),
        );
    }
    assert_eq!(
        forwarded.iter().filter(|&&is_marked| is_marked).count(),
        marked
    );
    until("the count", || {
        daemon.json("/api/stats")["forward"][0]["thinned"] == marked
    });
}

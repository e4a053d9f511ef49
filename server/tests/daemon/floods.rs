//! Input past the limits is refused, memory stays flat, and configured channels go on updating.

use serde_json::Value;

use crate::support::*;

const BENCH: &str = "[[channel]]\nname = 'rpm'\nalarm_high = 1e9\n";
/// Far less than any of the floods would leave behind if it were kept.
const MAX_GROWTH_KIB: u64 = 4096;

/// Runs `round` again and again, and checks that memory does not grow after the first fifth.
fn assert_flat(daemon: &Daemon, rounds: u32, mut round: impl FnMut(u32)) {
    (0..rounds / 5).for_each(&mut round);
    let warm = daemon.memory_kib();
    (rounds / 5..rounds).for_each(&mut round);
    let after = daemon.memory_kib();
    assert!(
        after < warm + MAX_GROWTH_KIB,
        "{warm} KiB grew to {after} KiB"
    );
}

/// Sends `rpm`, and waits for it without fetching every channel.
fn update_rpm(daemon: &Daemon, value: u32) {
    daemon.send(format!("rpm:{value}|g"));
    until("rpm", || {
        daemon.json("/api/channels?name=rpm")[0]["value"] == f64::from(value)
    });
}

/// How many records were rejected for a reason that contains `words`.
fn rejected_for(daemon: &Daemon, words: &str) -> u64 {
    let stats = daemon.json("/api/stats");
    let reasons = stats["sources"]
        .as_array()
        .unwrap()
        .iter()
        .flat_map(|source| source["reasons"].as_object().unwrap());
    reasons
        .filter(|(reason, _)| reason.contains(words))
        .filter_map(|(_, count)| Value::as_u64(count))
        .sum()
}

#[test]
fn an_endless_line() {
    let launch = Launch::new().config(BENCH).args(["--serial", "port"]);
    let port = Pty::plug(&launch.path("port"));
    let daemon = launch.start();
    let more = "7".repeat(1 << 18);
    assert_flat(&daemon, 60, |round| {
        port.write(&more);
        update_rpm(&daemon, round);
    });
    assert_eq!(
        rejected_for(&daemon, "record too long"),
        1,
        "before the line has ended"
    );

    port.write("\nnext:1\n");
    daemon.wait_for_value("next", 1.0);
    assert_eq!(daemon.json("/api/stats")["channels"], 2);
}

#[test]
fn json_nested_past_the_limit() {
    let daemon = Daemon::with_config(BENCH);
    let deep = format!("{}1{}", "{\"a\":".repeat(10_000), "}".repeat(10_000));
    assert_flat(&daemon, 300, |round| {
        daemon.send(&deep);
        update_rpm(&daemon, round);
    });
    assert_eq!(rejected_for(&daemon, "nested too deep"), 300);
    assert_eq!(daemon.json("/api/stats")["channels"], 1);
}

#[test]
fn a_million_different_names() {
    // On a slow machine the first names would go stale and make room, and the history would grow with the new ones.
    let daemon = Daemon::with_config(&format!(
        "{BENCH}[[channel]]\nname = 'n*'\nstale_after = 'never'\n"
    ));
    assert_flat(&daemon, 250, |round| {
        daemon.send(
            (0..4000)
                .map(|index| format!("n{round}.{index}:1|g\n"))
                .collect::<String>(),
        );
        update_rpm(&daemon, round);
    });
    let stats = daemon.json("/api/stats");
    assert_eq!(stats["channels"], 4096);
    let refused = rejected_for(&daemon, "too many channels");
    assert!(refused > 0);
    assert_eq!(
        stats["samples"].as_u64().unwrap() + refused,
        1_000_000 + 250
    );
}

//! Damage costs no more than what it hit, and what is missing is marked.

use rusqlite::Connection;

use super::{noise, rows, send_all, values};
use crate::support::Launch;

#[test]
fn a_damaged_chunk_costs_only_its_own_samples() {
    let daemon = Launch::new().args(["--history", "past"]).start();
    let sent = noise(20_000);
    send_all(&daemon, "a", sent.clone());
    send_all(&daemon, "b", sent.clone());
    let launch = daemon.stop();
    let first_of_a =
        "(SELECT min(roots.id) FROM roots, channels WHERE channel = channels.id AND name = 'a')";
    let file = Connection::open(launch.path("past/history.sqlite")).unwrap();
    let cut = format!("UPDATE chunks SET data = substr(data, 2) WHERE id = {first_of_a}");
    assert_eq!(file.execute(&cut, []).unwrap(), 1);
    drop(file);

    let daemon = launch.start();
    let (lost, kept) = sent.split_at(8192);
    let extreme = |pick: fn(f64, f64) -> f64| {
        format!("{},,extremes", lost.iter().copied().reduce(pick).unwrap())
    };
    assert_eq!(daemon.get("/api/history.csv?channel=a").status, 409);
    let found = rows(&daemon, "a&damaged=skip");
    assert!(found[..2].contains(&extreme(f64::min)) && found[..2].contains(&extreme(f64::max)));
    assert_eq!(values(&daemon, "a&damaged=skip")[2..], *kept);
    assert!(found.last().unwrap().ends_with(",all"));
    assert_eq!(
        rows(&daemon, "b"),
        Vec::from_iter(sent.iter().map(|value| format!("{value},")))
    );
    daemon.wait_for_text("auto", "history is damaged");
    assert!(!launch.path("past/damaged.sqlite").exists());
}

#[test]
fn a_zeroed_page_costs_at_most_a_few_chunks() {
    let daemon = Launch::new().args(["--history", "past"]).start();
    let sent = noise(100_000);
    send_all(&daemon, "a", sent.clone());
    send_all(&daemon, "b", [1.0, 2.0]);
    let launch = daemon.stop();
    let file = launch.path("past/history.sqlite");
    let mut bytes = std::fs::read(&file).unwrap();
    let middle = bytes.len() / 2 / 4096 * 4096;
    bytes[middle..middle + 4096].fill(0);
    std::fs::write(file, bytes).unwrap();

    let daemon = launch.start();
    assert_eq!(values(&daemon, "b"), [1.0, 2.0]);
    let found = values(&daemon, "a&damaged=skip");
    assert!(
        (sent.len() - 4 * 8192..sent.len()).contains(&found.len()),
        "{}",
        found.len()
    );
    assert_eq!((found[0], found.last()), (sent[0], sent.last()));
    assert!(launch.path("past/damaged.sqlite").exists());
}

#[test]
fn each_damaged_file_is_kept() {
    let launch = Launch::new().args(["--history", "past"]);
    launch.start().stop();
    let copies = ["damaged", "damaged-2", "damaged-3"];
    for copy in copies {
        std::fs::write(launch.path("past/history.sqlite"), copy.repeat(999)).unwrap();
        launch.start().stop();
    }
    for copy in copies {
        let kept = std::fs::read_to_string(launch.path(&format!("past/{copy}.sqlite")));
        assert_eq!(kept.unwrap(), copy.repeat(999));
    }
}

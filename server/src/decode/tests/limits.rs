//! Each limit, at it and past it.

use std::time::Duration;

use super::{Reason, Rig};
use crate::decode::{MAX_RECORD_BYTES, Refusal};

#[test]
fn a_long_name_or_unit_costs_only_its_own_sample() {
    let mut rig = Rig::new();
    let name = "n".repeat(128);
    assert_eq!(rig.send(format!("{name}:1|g")), format!("{name}=1"));
    assert_eq!(rig.send(format!("{name}n:1|g")), "");
    assert_eq!(
        (rig.reader.log().rejected(), rig.last_reason()),
        (1, Some(Reason::NameTooLong))
    );

    let unit = "u".repeat(16);
    assert_eq!(
        rig.send(format!("a: 1 {unit}, b: 2 {unit}u")),
        format!("a=1 {unit}")
    );
    assert_eq!(
        (rig.reader.log().rejected(), rig.last_reason()),
        (1, Some(Reason::UnitTooLong))
    );
}

#[test]
fn a_sample_that_the_sink_refuses_is_named_and_its_neighbours_go_on() {
    let mut rig = Rig::new();
    assert_eq!(rig.send("computed:1,v:2\ncomputed:3|g"), "v=2");
    let log = rig.reader.log();
    assert_eq!((log.samples(), log.rejected()), (1, 1));
    assert_eq!(
        log.reasons().collect::<Vec<_>>(),
        [(Reason::Refused(Refusal::Computed), 2)]
    );
}

#[test]
fn json_nests_32_deep() {
    let nested = |depth: usize| {
        format!(
            "{{\"v\":1,\"a\":{}{}}}",
            "[".repeat(depth - 1),
            "]".repeat(depth - 1)
        )
    };
    let mut rig = Rig::new();
    assert_eq!(rig.send(nested(32)), "v=1");
    for too_deep in [nested(33), nested(30_000), nested(33).replace('[', "[\n")] {
        assert_eq!(rig.send(too_deep), "");
        assert_eq!(rig.last_reason(), Some(Reason::TooDeep));
    }
}

#[test]
fn a_record_is_at_most_64_kib() {
    let padded = |length: usize| format!("{}v:1\nw:2\n", " ".repeat(length - 3));
    for read_size in [1000, 1 << 20] {
        let mut rig = Rig::new();
        let mut stream = |text: String| {
            text.as_bytes().chunks(read_size).for_each(|read| {
                rig.reader
                    .stream(&mut rig.framer, read, rig.now, &mut rig.collected)
            });
            rig.take()
        };
        assert_eq!(stream(padded(MAX_RECORD_BYTES)), "v=1, w=2");
        assert_eq!(stream(padded(MAX_RECORD_BYTES + 1)), "w=2");
        assert_eq!(stream(padded(5 * MAX_RECORD_BYTES)), "w=2");
        assert_eq!(
            rig.reader.log().reasons().collect::<Vec<_>>(),
            [(Reason::RecordTooLong, 2)]
        );
    }
    assert_eq!(
        Rig::new().send(format!("{}v:1|g", " ".repeat(MAX_RECORD_BYTES))),
        ""
    );
}

#[test]
fn headers_are_kept_for_1024_senders() {
    let mut rig = Rig::new();
    let mut send = |port, seconds, text| {
        rig.peer.set_port(port);
        rig.now = rig.now + Duration::from_secs(seconds);
        (rig.send(text), rig.last_reason())
    };
    // Senders without a header give way first.
    for port in 5000..7000 {
        send(port, 0, "1,2");
    }
    for port in 1..=1024 {
        assert_eq!(send(port, 0, "a: b:").1, None);
    }
    assert_eq!(send(1025, 0, "a: b:").1, Some(Reason::TooManySenders));
    assert_eq!(send(1025, 0, "1,2").0, "ch1=1, ch2=2");
    assert_eq!(send(1, 60, "1,2").0, "a=1, b=2");

    // One that has long been silent gives way too.
    send(1025, 0, "c: d:");
    assert_eq!(send(1025, 0, "1,2").0, "c=1, d=2");
    assert_eq!(send(1, 0, "1,2").0, "a=1, b=2");
}

#[test]
fn huge_headers_fill_the_room_for_senders_sooner() {
    let header = format!("{}:", "n".repeat(60_000));
    let mut rig = Rig::new();
    for port in 1..100 {
        rig.peer.set_port(port);
        rig.send(&header);
    }
    assert_eq!(rig.last_reason(), Some(Reason::TooManySenders));
}

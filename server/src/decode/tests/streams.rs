//! Opening, closing and noise on a byte stream, and what the log says of it.

use std::time::Duration;

use super::{Framer, ReadOptions, Reason, Rig};
use crate::decode::log::Reject;

#[test]
fn opening_in_mid_flow_drops_the_first_record() {
    for (sent, read) in [
        ("500\r\nspeed:1500\r\n", "speed=1500"),
        ("\n7\n", "ch1=7"),
        ("2,3*//*4,5*/", "ch1=4, ch2=5"),
        (",3;$4,5;", "ch1=4, ch2=5"),
    ] {
        let mut rig = Rig::new();
        rig.reader.opened(&mut rig.framer, true);
        assert_eq!(rig.trickle(sent), read);
        assert_eq!(rig.reader.log().rejected(), 0);
    }
}

#[test]
fn a_record_cut_off_by_unplugging_is_dropped_but_the_last_of_a_pipe_is_read() {
    let mut rig = Rig::new();
    assert_eq!(rig.trickle(b"speed:15\xc2"), "");
    rig.reader.opened(&mut rig.framer, false);
    assert_eq!(rig.trickle("7\n8"), "ch1=7");
    rig.reader
        .finish(&mut rig.framer, rig.now, &mut rig.collected);
    assert_eq!(rig.take(), "ch1=8");
}

#[test]
fn a_source_may_name_its_encoding() {
    let options = ReadOptions {
        encoding: Some(encoding_rs::WINDOWS_1252),
        ..ReadOptions::default()
    };
    super::check_with(
        &options,
        &[(b"Temp\xe9rature: 21\xb0C", "Température=21 °C")],
    );
}

#[test]
fn a_byte_order_mark_counts_in_a_piped_file_but_not_on_a_port() {
    let utf16: Vec<u8> = "\u{feff}t: 21 °C\r\n"
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    assert_eq!(Rig::new().trickle(utf16), "t=21 °C");

    let mut rig = Rig::new();
    rig.reader.opened(&mut rig.framer, false);
    assert_eq!(rig.trickle(b"\xff\xfe\nv:1\n"), "v=1");
}

#[test]
fn bytes_that_make_no_record_are_noticed_until_one_comes() {
    let mut rig = Rig::new();
    rig.trickle(b"\x80\xf8x\x00\xfe\n\x1c\xe0".repeat(8));
    assert!(rig.reader.log().is_garbled());
    rig.trickle("\nv:1\n");
    assert!(!rig.reader.log().is_garbled());

    rig.trickle("Connecting to the network\n".repeat(100) + &"x".repeat(2000));
    assert!(
        !rig.reader.log().is_garbled(),
        "sentences and a long line are legible"
    );
    rig.now = rig.now + Duration::from_secs(2);
    rig.trickle("x");
    assert!(rig.reader.log().is_garbled());
}

#[test]
fn the_log_keeps_counts_and_the_last_lines() {
    let mut rig = Rig::new();
    for count in 0..1000 {
        rig.send(format!("v:{count}|g"));
    }
    rig.send("a=1\tb=2\r\nbell\x07");
    rig.reader.refuse(b"v:1\n", "not allowed", rig.now);

    let log = rig.reader.log();
    assert_eq!(
        (log.records(), log.samples(), log.rejected(), log.format()),
        (1001, 1002, 2, Some("pairs"))
    );
    assert_eq!(log.lines().len(), 10);
    assert_eq!(log.lines()[7..], ["v:999|g", "a=1\\tb=2", "bell\\x07"]);
    let reject = |record: &str, reason| Reject {
        record: record.into(),
        reason,
    };
    assert_eq!(
        log.rejects(),
        [
            reject("bell\\x07", Reason::Control),
            reject("v:1", Reason::Other("not allowed"))
        ]
    );
}

#[test]
fn each_connection_has_its_own_header_half_read_line_and_prefix() {
    let mut rig = Rig::with(ReadOptions {
        prefix: Some("{peer}".into()),
        ..ReadOptions::default()
    });
    let mut framers = [Framer::default(), Framer::default()];
    for (connection, text) in [
        (0, "volts,amps\n12,"),
        (1, "{\n\"rpm\": "),
        (0, "3\n"),
        (1, "900\n}\n"),
    ] {
        let framer = &mut framers[usize::from(connection)];
        rig.reader.set_peer([192, 0, 2, connection + 1].into());
        rig.reader
            .stream(framer, text.as_bytes(), rig.now, &mut rig.collected);
    }
    assert_eq!(
        rig.take(),
        "192.0.2.1.volts=12, 192.0.2.1.amps=3, 192.0.2.2.rpm=900"
    );
}

//! A bench file on its way into the firmware. `firmware/test` runs what comes of it.

use std::fs;

use crate::support::Launch;

/// The status, the source and the warnings.
fn translate(text: &str) -> (Option<i32>, String, String) {
    let launch = Launch::new();
    fs::write(launch.path("bench.toml"), text).unwrap();
    let output = launch
        .command(["firmware-bench", "bench.toml"])
        .output()
        .unwrap();
    let [source, log] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
    (output.status.code(), source, log)
}

#[test]
fn each_key_that_a_board_cannot_honour_is_named_with_its_line() {
    let (status, source, log) = translate(
        r#"title = "a \"b\"); panic!(\\"
record = "runs"
[[serial]]
path = "/dev/ttyUSB0"
baud = 9_600
columns = ["", "oil"]
[[channel]]
name = "o*"
alarm_high = 5
latch = true
[[channel]]
name = "oil"
alarm_high = false
min = -1
armed_when = "rpm > 0"
[[channel]]
name = "twice"
expr = "2 * oil"
"#,
    );
    assert_eq!(status, Some(0), "{log}");
    assert_eq!(
        Vec::from_iter(log.lines()),
        [
            "warning: bench.toml, line 2: a board cannot honour `record`",
            "warning: bench.toml, line 15: a board cannot honour `armed_when`, so these limits always apply",
            "warning: bench.toml, line 18: a board cannot honour `expr`, so this channel is left out",
        ]
    );
    for part in [
        r#"bench.title = "a \"b\"); panic!(\\";"#,
        r#"Channel::new("oil").min(-1.0).latch(),"#,
        r#"Channel::new("").alarm_high(5.0).latch(),"#,
        r#"bench.columns = &["", "oil"];"#,
        "bench.baud = 9600;",
    ] {
        assert!(source.contains(part), "{part} is not in {source}");
    }
    assert!(!source.contains("twice"));
}

#[test]
fn a_mistake_or_too_many_channels_stops_the_build() {
    for (text, cause) in [
        ("[[channel]]\nname = 'a'\nwarn_hihg = 1", "line 3"),
        ("[[channel]]\nname = 'c{0..32}'", "room for 32 channels"),
    ] {
        let (status, source, log) = translate(text);
        assert_eq!((status, &*source), (Some(2), ""));
        assert!(log.contains(cause), "{log}");
    }
}

use std::path::Path;
use std::time::Duration;

use proptest::prelude::*;

use super::{Record, Setup};
use crate::base::keys::ConfigError;
use crate::decode::ReadOptions;
use crate::input::mqtt::Mqtt;
use crate::input::serial::{Framing, Parity, Serial};
use crate::input::udp::Udp;
use crate::input::{Destination, Source};
use crate::model::bench::{Extent, Gauge};
use crate::model::config::{Config, Deadband, Theme};

const EVERY_KEY: &str = r#"title = "Engine bench 2"
theme = "Phosphor"
font = "fonts/thin.bin"
idle_after = "never"
max_channels = 1_000
http = 8080
public_view = true
record = { dir = "runs", max_file_size = "1.5 MB", around_alarms = "30s" }

[[udp]]
listen = "0.0.0.0:4025"
allow = ["192.0.2.0/24", "2001:db8::1"]
format = "json"
name_from = ["model", "id"]
prefix = "{peer}."

[[serial]]
name = "scale"
path = "/dev/ttyUSB0"
baud = 2400
framing = "7E1"
dtr = false
poll = { send = "SI\r\n", every = "200ms" }
pattern = 'S S\s+(?<weight>\S+)'
encoding = "latin1"

[[serial]]
path = "COM3"
columns = ["volts", "", "amps"]

[[mqtt]]
url = "mqtts://broker.example:8883"
topics = "bench/#"
username = "rig"
password = "secret"
ca_file = "ca.pem"

[[channel]]
name = "oil.pressure"
label = "Öl"
unit = "bar"
min = 0
max = 1e1
scale = "linear"
decimals = 2
style = "column"
calibrate = { from = [20, 4], to = [10, 0] }
valid = [3.6, 21]
setpoint = 4.5
warn_low = 2
deadband = "5%"
on_delay = "0.25s"
latch = true
stale_after = "1s"
required = true
tare = true
smooth = "250ms"
states = { 1 = "RUN", -1 = "BACK" }
armed_when = "rpm > 0"
on_alarm = "Zero"

[[page]]
name = "engine"
channels = ["rpm", "oil.*", "t{08..10}"]

[[command]]
name = "Zero"
to = "scale"
send = """
Z
"""

[[command]]
name = "Stop"
to = 9000
send = "stop"

[[lcd]]
path = "/dev/ttyACM0"
view = "page/engine"
rotate = "10s"

[[notify]]
url = "https://example.com/hook?key=1"
heartbeat = "1m"
"#;

fn parse(text: &str) -> Result<Config, ConfigError> {
    crate::testing::parse_config(text, Path::new("rig/bench.toml"))
}

fn parse_setup(text: &str) -> Setup {
    Setup::parse(text, Path::new("rig/bench.toml")).unwrap()
}

fn read_options(source: &Source) -> &ReadOptions {
    (&*source.decoding as &dyn std::any::Any)
        .downcast_ref()
        .unwrap()
}

fn millis(millis: u64) -> Duration {
    Duration::from_millis(millis)
}

#[test]
fn every_key_is_read() {
    let setup = parse_setup(EVERY_KEY);
    let config = &setup.bench;
    let [udp, scale, columns, mqtt] = &setup.sources[..] else {
        panic!("four sources")
    };
    assert_eq!((config.theme, config.idle_after), (Theme::Phosphor, None));
    assert_eq!(
        config.font.as_ref().unwrap(),
        Path::new("rig/fonts/thin.bin")
    );
    assert_eq!((config.max_channels, setup.public_view), (1000, true));
    assert_eq!(setup.http.unwrap().to_string(), "127.0.0.1:8080");
    let record = Record {
        dir: "rig/runs".into(),
        max_file_bytes: 1_500_000,
        around_alarms: Some(millis(30_000)),
    };
    assert_eq!(setup.record, Some(record));
    assert_eq!(
        udp.by::<Udp>().unwrap().allow[1].to_string(),
        "2001:db8::1/128"
    );
    assert_eq!(read_options(udp).name_from, ["model", "id"]);
    let (options, scale) = (read_options(scale), scale.by::<Serial>().unwrap());
    let framing = Framing {
        data_bits: 7,
        parity: Parity::Even,
        stop_bits: 1,
    };
    assert_eq!(
        (scale.baud, scale.framing, scale.dtr),
        (2400, framing, false)
    );
    assert_eq!(options.encoding, Some(encoding_rs::WINDOWS_1252));
    assert_eq!(scale.poll.as_ref().unwrap().every, millis(200));
    assert_eq!(columns.by::<Serial>().unwrap().path, Path::new("COM3"));
    assert_eq!(read_options(columns).columns, ["volts", "", "amps"]);
    assert_eq!(mqtt.by::<Mqtt>().unwrap().topics, ["bench/#"]);
    assert_eq!(
        mqtt.by::<Mqtt>().unwrap().ca_file,
        Some("rig/ca.pem".into())
    );
    let names: Vec<_> = config.pages[0]
        .channels()
        .iter()
        .map(ToString::to_string)
        .collect();
    assert_eq!(names, ["rpm", "oil.*", "t08", "t09", "t10"]);
    assert_eq!(setup.commands[0].to, Destination::Serial("scale".into()));
    assert_eq!(
        setup.commands[1].to,
        Destination::Udp("127.0.0.1:9000".into())
    );
    assert_eq!(setup.lcds[0].rotate, Some(millis(10_000)));
    assert_eq!(setup.webhooks[0].heartbeat, Some(millis(60_000)));

    let oil = &config.channels[0].settings;
    assert_eq!(
        (oil.min, oil.max, oil.limits.warn_low),
        (Some(0.0), Some(10.0), Some(2.0))
    );
    assert_eq!(oil.calibrate.as_ref().unwrap().apply(12.0), 5.0);
    assert_eq!(
        (oil.valid, oil.deadband),
        (Some((3.6, 21.0)), Some(Deadband::Percent(5.0)))
    );
    assert_eq!(
        (oil.on_delay, oil.smooth),
        (Some(millis(250)), Some(millis(250)))
    );
    assert_eq!(
        oil.states,
        Some(vec![(-1, "BACK".into()), (1, "RUN".into())])
    );
    assert_eq!(parse(EVERY_KEY).unwrap().settings_for("oil.pressure"), *oil);
}

#[test]
fn an_empty_file_is_the_defaults() {
    assert_eq!(parse(""), Ok(Config::default()));
}

#[test]
fn a_byte_order_mark_or_crlf_reads_the_same() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("bench.toml");
    let load = |bytes: &[u8]| {
        std::fs::write(&path, bytes).unwrap();
        Setup::load(&path).map(|mut setup| {
            std::sync::Arc::make_mut(&mut setup.bench).text = "".into();
            format!("{setup:?}")
        })
    };
    let no_font = load(EVERY_KEY.as_bytes()).unwrap_err().short();
    assert!(no_font.starts_with("line 3: the font "), "{no_font}");
    std::fs::create_dir(folder.path().join("fonts")).unwrap();
    std::fs::write(folder.path().join("fonts/thin.bin"), [1; 2048]).unwrap();

    let plain = load(EVERY_KEY.as_bytes()).unwrap();
    let windows = format!("\u{feff}{}", EVERY_KEY.replace('\n', "\r\n"));
    assert_eq!(load(windows.as_bytes()).unwrap(), plain);
    let utf16: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(load(&utf16).unwrap(), plain);

    let latin1 = load(b"[[channel]]\nname = 't'\nunit = '\xb0C'").unwrap_err();
    assert_eq!(
        latin1.short(),
        "line 3: this is not UTF-8: save the file as UTF-8"
    );
    assert!(load(&vec![b'#'; 1 << 20]).is_ok());
    assert!(
        load(&vec![b'#'; (1 << 20) + 1])
            .unwrap_err()
            .message
            .contains("over 1 MiB")
    );
}

#[test]
fn globs_apply_in_order_and_exact_names_last() {
    let config = parse(
        "channel = [
            { name = 'cell.1', max = 5, warn_high = false },
            { name = '*', min = 0, max = 100, unit = '%' },
            { name = 'cell.*', max = 4.2, unit = 'V', warn_high = 4.1 },
            { name = 'cell.{0..2}', decimals = 3 },
        ]",
    )
    .unwrap();
    let keys = |name| {
        let settings = config.settings_for(name);
        (
            settings.min,
            settings.max,
            settings.limits.warn_high,
            settings.decimals,
        )
    };
    assert_eq!(keys("cell.1"), (Some(0.0), Some(5.0), None, Some(3)));
    assert_eq!(keys("cell.9"), (Some(0.0), Some(4.2), Some(4.1), None));
    assert_eq!(keys("rpm"), (Some(0.0), Some(100.0), None, None));
    assert_eq!(
        config.exact_names().collect::<Vec<_>>(),
        ["cell.1", "cell.0", "cell.2"]
    );
}

#[test]
fn computed_channels_come_after_their_inputs() {
    let config = parse(
        "channel = [
            { name = 'total', expr = 'sum(power.*)' },
            { name = 'power.spread', expr = 'max(power.*) - power.b' },
            { name = 'power.b', expr = 'volts * amps' },
        ]",
    );
    let names: Vec<_> = config
        .unwrap()
        .computed()
        .into_iter()
        .map(|pair| pair.0)
        .collect();
    assert_eq!(names, ["power.b", "power.spread", "total"]);
}

#[test]
fn a_list_of_queries_has_several_spellings() {
    let queries = r"[{ send = 'V?', name = 'v' }, { send = 'I?', pattern = '(?<i>.+)' }]";
    let timing = "every = '2s'\ntimeout = '50ms'\nterminator = '>'";
    let tables = |header: &str, first: &str| {
        format!(
            "[[{header}]]\n{first}\nsend = 'V?'\nname = 'v'\n[[{header}]]\nsend = 'I?'\npattern = '(?<i>.+)'"
        )
    };
    for spelling in [
        format!("{timing}\npoll = {queries}"),
        format!("[serial.poll]\n{timing}\nqueries = {queries}"),
        format!("[serial.poll]\n{timing}\nsend = {queries}"),
        format!(
            "[serial.poll]\n{timing}\n{}",
            tables("serial.poll.queries", "")
        ),
        tables("serial.poll", timing),
    ] {
        let setup = parse_setup(&format!("[[serial]]\npath = 'tty'\n{spelling}"));
        let poll = setup.sources[0]
            .by::<Serial>()
            .unwrap()
            .poll
            .clone()
            .unwrap();
        assert_eq!(
            (poll.every, poll.timeout),
            (millis(2000), millis(50)),
            "{spelling}"
        );
        assert_eq!(poll.terminator.as_deref(), Some(&b">"[..]));
        let queries = poll.queries.iter();
        let queries: Vec<_> = queries
            .map(|q| {
                (
                    str::from_utf8(&q.send).unwrap(),
                    q.name.as_deref(),
                    q.pattern.is_some(),
                )
            })
            .collect();
        assert_eq!(queries, [("V?", Some("v"), false), ("I?", None, true)]);
    }
}

#[test]
fn the_starter_file_gives_the_same_set_up() {
    let port = std::env::temp_dir().join("tty");
    let changes = serde_json::from_value(serde_json::json!({ "alarm_high": 7000 })).unwrap();
    let (udp, serial) = (
        Udp::on("0.0.0.0:4025".parse().unwrap()),
        Serial::on(port, 9600),
    );
    let flags = Setup {
        http: Some("0.0.0.0:8080".parse().unwrap()),
        sources: vec![Source::plain(udp.clone()), Source::plain(serial.clone())],
        bench: Config::default().edited("rpm", &changes).unwrap().into(),
        ..Setup::default()
    };
    let gauges = ["rpm", "oil \"p\""].map(|name| Gauge {
        name: name.into(),
        unit: Some("bar".into()),
        seen: Some(Extent {
            low: 1.0,
            high: 4.5,
        }),
        ..Gauge::default()
    });
    let text = super::starter_file(&flags, &gauges);
    let setup = parse_setup(&text);
    let read = &setup.bench;
    assert_eq!(
        (setup.http, setup.sources[0].by(), setup.sources[1].by()),
        (flags.http, Some(&udp), Some(&serial))
    );
    assert_eq!(read.exact_names().collect::<Vec<_>>(), ["rpm", "oil \"p\""]);
    assert_eq!(read.settings_for("rpm").limits.alarm_high, Some(7000.0));
    assert!(text.ends_with("# seen from 1 to 4.5 bar\n"), "{text}");
}

/// Each case is a file whose last line is wrong, with `|` for its line ends, and the message.
const MISTAKES: &str = r#"
titel = 'x' => unknown key `titel`: did you mean `title`?
[[channels]] => did you mean `channel`?
[[channel]]|name = 'a'|warn_hihg = 1 => unknown key `warn_hihg`: did you mean `warn_high`?
[[channel]]|name = 'a'|units = 'V' => did you mean `unit`?
[[channel]]|name = 'a'|high_alarm = 1 => did you mean `alarm_high`?
[[channel]]|name = 'a'|Max = 1 => did you mean `max`?
[[channel]]|name = 'a'|theme = 'amber' => move it above the first table
[[page]]|colour = 1 => [[page]] takes name, channels
#|[[channel]] => [[channel]] has no `name`
theme = 'dark' => write one of `bench`, `phosphor`, `amber`, `paper`
title = Temp => the value cannot be read
theme = amber => put text and times in "quotes"
title = “Rig” => use straight "quotes"
title = 'a'|title = 'b' => remove one
[channel]|name = 'a'|[channel] => as in [[channel]]
idle_after = 120 => must be a time, not a number
idle_after = '2 moons' => as in "250ms"
idle_after = 'off' => or write "never"
title = 'x' => a no-break space
```toml => remove the ```
idle_after = '99y' => over ten years
max_channels = 0 => a whole number from 1
record = true => write record = "recordings"
record = { dir = 'a', max_file_size = '3 parsecs' } => such as "32MB"
font = "C:\fonts\thin" => 'single quotes'
[[channel]]|name = 'a'|min = '1' => `min` must be a number, not text
[[channel]]|name = 'a'|min = 2,5 => write numbers as in 2.5
[[channel]]|name = 'a'|max = inf => finite
[[channel]]|name = 'a'|latch = 'yes' => true or false
[[channel]]|name = 'a'|unit = 'kilograms per second' => over 16 bytes
[[channel]]|name = 'a'|max = 1|min = 1 => in "a", `min` (1) must be below `max` (1)
[[channel]]|name = 'a'|min = 0|scale = 'log' => a log scale needs `min` above 0
[[channel]]|name = 'a'|alarm_high = 5|warn_high = 6 => `warn_high` (6) is above `alarm_high` (5)
[[channel]]|name = 'a.1'|min = 5|[[channel]]|name = 'a.*'|max = 2.5 => `min` (5) must be below `max` (2.5)
[[channel]]|name = '*'|alarm_low = 5|[[channel]]|name = 'a.*'|alarm_high = 2 => in "a.*", `alarm_low`
[[channel]]|name = 'a'|valid = [21, 3.6] => the lower first
[[channel]]|name = 'a'|calibrate = { from = [4], to = [0] } => two or more
[[channel]]|name = 'a'|calibrate = { from = [4, 4], to = [0, 1] } => has 4 twice
[[channel]]|name = 'a'|deadband = -1 => 0 or more
[[channel]]|name = 'a'|stale_after = 0 => too short
[[channel]]|name = 'a'|states = { on = 'RUN' } => whole number
[[channel]]|name = 'a*'|required = true => cannot go with a glob
[[channel]]|name = 'a*'|expr = '1' => cannot go with a glob
[[channel]]|name = 'a{0..4096}' => more than 4096 names
[[channel]]|name = 'a{0..99}.{0..99}' => more than 4096 names
[[channel]]|name = 'a{3..1}' => write {1..3}
[[channel]]|name = 'a{x..z}' => two whole numbers
page = { name = 'p', channels = ['a{1..4096}', 'b{1..4096}', 'c{1..4096}', 'd{1..4096}', 'e'] } => past 16384 names
[[channel]]|name = 'a'|expr = 'volts *' => in `expr`, a value is missing after `*`
[[channel]]|name = 'a'|expr = 'a + 1' => a cycle, a -> a
channel = [{ name = 'a.1', expr = 'b' }, { name = 'b', expr = 'max(a.*)' }] => a.1 -> b -> a.1
[[command]]|name = 'Stop'|to = 9|send = 's'|[[channel]]|name = 'a'|on_alarm = 'stop' => did you mean "Stop"?
[[serial]]|name = 'scale'|path = 'tty'|[[command]]|name = 'Z'|send = 'Z'|to = 'scael' => did you mean "scale"?
[[command]]|name = 'Z'|send = 'Z'|to = '192.0.2.7' => leads nowhere
[[command]]|name = 'Z'|send = 'Z'|to = 'host:70000' => leads nowhere
[[serial]]|path = 'tty'|[[lcd]]|path = 'tty' => repeats the port
lcd = [{ connect = 'a:1' }] => has no `key`
[[lcd]]|connect = 'a:1'|key = 'short' => `key` is under 16 bytes
[[lcd]]|connect = 'a:1'|baud = 9600 => `baud` cannot go with `connect`
[[lcd]]|path = 'tty'|key = '0123456789abcdef' => `key` needs a `connect`
[[lcd]]|connect = 'a:1'|key = '0123456789abcdef'|[[lcd]]|connect = 'a:1' => repeats the panel
[[lcd]]|path = 'tty'|view = 'engine' => cannot be "engine": write page/NAME, channel/NAME, auto, alarms
[[serial]]|path = 'tty'|framing = '9N1' => write it as "7E1"
[[serial]]|path = 'tty'|pattern = "(?<w>\d+)" => 'single quotes'
[[serial]]|path = 'tty'|pattern = '(?<w>' => no regular expression: unclosed group
[[serial]]|path = 'tty'|pattern = '(\d+)' => names no channel
[[serial]]|path = 'tty'|encoding = 'utf-16' => not based on ASCII
[[serial]]|path = 'tty'|columns = 'a,b' => must be a list
[[serial]]|path = 'tty'|every = '1s' => needs a `poll`
[[serial]]|path = 'tty'|poll = [] => asks nothing
[[serial]]|path = 'tty'|poll = { send = 'A', evry = '1s' } => did you mean `every`?
[[serial]]|path = 'tty'|poll = [{ send = 'A', every = '1s' }, { send = 'B', every = '2s' }] => set it once
[[udp]]|listen = 9|[[udp]]|listen = '127.0.0.1:9' => repeats the address
[[udp]]|listen = '0.0.0.0:99999' => is no address
[[udp]]|allow = ['192.0.2.0/33'] => "192.0.2.0/24"
[[udp]]|allow = [] => remove it to allow anyone
[[mqtt]]|topics = 'a'|url = 'broker' => write mqtt://HOST
[[mqtt]]|topics = 'a'|url = 'mqtt://a:b@broker' => move it to `username`
[[mqtt]]|url = 'mqtt://broker'|topics = 'a/#/b' => `#` alone at the end
[[notify]]|url = 'http://host:99999/' => write http://HOST
"#;

#[test]
fn a_mistake_is_one_line_with_its_place_and_mend() {
    for case in MISTAKES.trim().lines() {
        let (text, expected) = case.split_once(" => ").unwrap();
        let text = text.replace('|', "\r\n");
        let error = parse(&text).expect_err(case).to_string();
        let place = format!("rig/bench.toml, line {}: ", text.lines().count());
        assert!(
            error.starts_with(&place) && error.contains(expected),
            "{case}\n{error}"
        );
        assert!(!error.contains('\n'), "{error}");
    }
}

proptest! {
    #![proptest_config(crate::seeded(256))]

    #[test]
    fn a_damaged_file_is_read_or_placed(at: prop::sample::Index, cut in 0..20usize, junk in "[]\\[{}=\"'#.,*0-9a-cé\n-]{0,4}") {
        let mut characters: Vec<char> = EVERY_KEY.chars().collect();
        let at = at.index(characters.len() - cut);
        characters.splice(at..at + cut, junk.chars());
        let text = String::from_iter(characters);
        if let Err(error) = parse(&text) {
            prop_assert!((1..=text.lines().count() + 1).contains(&error.line.unwrap()));
        }
    }
}

#[test]
fn a_panels_key_is_not_copied_or_printed_in_any_form_of_its_table() {
    let (connect, key) = ("connect = 'a:1'", "'key' = 'a secret of the panel'");
    for text in [
        format!("[[lcd]]\n{connect}\n{key} # the secret\n"),
        format!("[lcd]\n{key}\n{connect}\n"),
        format!("lcd = [{{ {connect}, {key} }}]"),
        format!("lcd.{connect}\nlcd.{key}\n"),
    ] {
        let setup = Setup::parse(&text, Path::new("")).unwrap();
        let shared = [
            super::copy_for_recording(&text),
            super::starter_file(&setup, &[]),
            format!("{:?}", setup.lcds),
        ];
        assert!(shared[2].contains("a:1"), "{}", shared[2]);
        for text in shared {
            assert!(!text.contains("secret"), "{text}");
        }
        let copy = super::copy_for_recording(&format!("title = 'kept'\n{text}"));
        assert!(copy.contains("kept") && Setup::parse(&copy, Path::new("")).is_ok());
    }
}

#[test]
fn a_recording_keeps_no_secret_and_a_replay_nothing_that_connects() {
    let copy = super::copy_for_recording(&format!("later = 'secret'\n{EVERY_KEY}"));
    assert!(!copy.contains("secret") && !copy.contains("hook") && copy.contains("[[serial]]"));
    let replayed = super::read_recorded(EVERY_KEY, Path::new("rig/bench.toml")).unwrap();
    let keys: toml_edit::DocumentMut = replayed.text.parse().unwrap();
    let keys: Vec<_> = keys.iter().map(|(key, _)| key).collect();
    assert_eq!(keys, ["title", "theme", "max_channels", "channel", "page"]);
}

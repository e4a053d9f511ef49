use std::path::Path;

use serde_json::{Value, json};

use super::apply_in_place;
use super::pages::{arrange, groups};
use crate::model::config::Config;

fn parse(text: &str) -> Config {
    crate::testing::parse_config(text, Path::new("bench.toml")).unwrap()
}

fn edit(text: &str, channel: &str, changes: Value) -> Result<String, String> {
    let edited = parse(text).edited(channel, &serde_json::from_value(changes).unwrap());
    edited
        .map(|config| config.text.to_string())
        .map_err(|error| error.to_string())
}

#[test]
fn comments_and_line_ends_stay() {
    let before = "# Rig 2\n\n[[channel]]  # the pump\nname = 'oil'\n# from the data sheet\nmax   = 10  # bar\nmin = 0\n\n# The end\n";
    let after = "# Rig 2\n\n[[channel]]  # the pump\nname = 'oil'\n# from the data sheet\nmax   = 12.5  # bar\nlabel = \"Oil\"\n\n# The end\n";
    for line_end in ["\n", "\r\n"] {
        let changes = json!({ "max": 12.5, "min": null, "label": "Oil", "unit": null });
        let edited = edit(&before.replace('\n', line_end), "oil", changes);
        assert_eq!(edited.unwrap(), after.replace('\n', line_end));
    }
    let cleared = edit(before, "oil", json!({ "max": null })).unwrap();
    assert_eq!(cleared, before.replace("= 10", "= false"));
}

#[test]
fn a_channel_under_a_glob_or_range_gets_a_table_of_its_own() {
    for name in ["cell.*", "cell.{0..3}"] {
        let shared = format!("[[channel]]\nname = '{name}'\nmax = 5\nwarn_high = 4.1\n");
        let page = "\n[[page]]\nname = 'p'\nchannels = '*'\n";
        let changes = json!({ "max": 5.0, "min": 5e-5, "warn_high": null });
        let edited = edit(&format!("{shared}{page}"), "cell.2", changes).unwrap();
        let own = "\n[[channel]]\nname = \"cell.2\"\nmin = 5e-5\nwarn_high = false\n";
        assert_eq!(edited, format!("{shared}{own}{page}"));
        assert_eq!(parse(&edited).settings_for("cell.2").limits.warn_high, None);
        assert_eq!(
            parse(&edited).settings_for("cell.3").limits.warn_high,
            Some(4.1)
        );
    }
}

#[test]
fn any_channel_can_be_edited_in_any_layout() {
    for text in [
        "",
        "title = 'no line end'",
        "[channel]\nname = 'a'",
        "channel = { name = 'a' }",
        "channel = [{ name = 'a' }, { name = 'c1', max = 3 }]",
        "[[channel]]\nname = 'c1'\nmax = 1\n[[channel]]\nname = 'c{0..1}'\nmax = 2",
        "[[channel]]\nname = 'a'\n[channel.states]\n0 = 'OFF'",
    ] {
        for channel in ["a", "c1", "what?", "x*y", "n{1..2}", "\"]]\\ <b>é"] {
            let once = edit(text, channel, json!({ "max": 8 })).unwrap();
            let twice = edit(&once, channel, json!({ "max": 9 })).unwrap();
            assert_eq!(twice, once.replace("max = 8", "max = 9"));
            assert_eq!(
                parse(&twice).settings_for(channel).max,
                Some(9.0),
                "{twice}"
            );
            for other in ["xy", "x-y", "whats", "n1", "n_1..2}"] {
                assert_eq!(parse(&twice).settings_for(other).max, None);
            }
        }
    }
    let below_comments = edit("# Rig\n", "a", json!({ "max": 8 })).unwrap();
    assert_eq!(
        below_comments,
        "# Rig\n\n[[channel]]\nname = \"a\"\nmax = 8\n"
    );
}

#[test]
fn a_change_that_is_not_allowed_or_not_valid_is_refused() {
    for (changes, expected) in [
        (
            json!({ "on_alarm": "Stop" }),
            "a viewer cannot change `on_alarm`",
        ),
        (json!({ "name": "b" }), "a viewer cannot change `name`"),
        (
            json!({ "max": -1 }),
            "in \"a\", `min` (0) must be below `max` (-1)",
        ),
        (json!({ "max": "high" }), "`max` must be a number"),
        (json!({ "style": "dial" }), "`style` cannot be \"dial\""),
        (
            json!({ "label": "a\n[[command]]" }),
            "`label` has a line end",
        ),
        (
            json!({ "label": { "to": 1 } }),
            "`label` must be text, a number or null",
        ),
    ] {
        let error = edit("[[channel]]\nname = '*'\nmin = 0", "a", changes).unwrap_err();
        assert!(error.starts_with(expected), "{error}");
    }
}

#[test]
fn every_key_comes_back_as_it_was_set_and_can_be_taken_back_from_a_glob() {
    let set = json!({
        "label": "A", "unit": "V", "min": 1.0, "max": 9.0, "decimals": 2, "scale": "log",
        "style": "lamp", "setpoint": "b", "alarm_low": 2.0, "warn_low": 3.0, "warn_high": 4.0,
        "alarm_high": 5.0, "calibrate": { "from": [4.0, 20.0], "to": [0.0, 1e-7] },
        "valid": [3.5, 21.0], "deadband": "5%", "on_delay": "250ms", "latch": true,
        "stale_after": "never", "required": true, "tare": true, "smooth": "2s",
        "states": { "-1": "BACK", "0": "OFF" }, "on_alarm": "Stop", "expr": "b * 2",
        "armed_when": "'b' > 0", "optional": true, "limits": [{ "when": "b == 2", "warn_low": 1.0 }],
        "pinned": true, "convert_to": "mV", "hidden": true, "max_gap": "3s", "max_faults": "2.5%",
    });
    let alone = |text: &str| crate::model::config::parse_alone(text, Path::new("")).unwrap();
    let change = |config: &Config, set: Value| {
        apply_in_place(config, "a1", &serde_json::from_value(set).unwrap()).unwrap()
    };
    let text = change(&alone(""), set.clone());
    let keys = alone(&text).keys_of("a1");
    assert_eq!(Value::from(keys.clone()), set);
    assert!(super::keys::NAMES.iter().all(|key| keys.contains_key(*key)));

    let none = alone("").keys_of("a1");
    let shared = alone(&text.replace("\"a1\"", "\"a{1..2}\""));
    let cleared = alone(&change(&shared, none.clone().into()));
    assert_eq!((cleared.keys_of("a1"), cleared.keys_of("a2")), (none, keys));
    assert_eq!(cleared.computed().len(), 1);
}

const CHANNELS: &[&str] = &["rpm", "t.1", "t.2", "t.3", "c0", "c1", "n{1..2}", "volts"];

fn arranged(text: &str, step: Value) -> String {
    arrange(
        &parse(text),
        &serde_json::from_value(step).unwrap(),
        CHANNELS,
    )
    .unwrap()
}

#[test]
fn pages_keep_their_globs_and_their_comments() {
    let a = "# About a\n[[page]]\nname = 'a'  # first\nchannels = ['t.*']\n";
    let b = "# About b\n[[page]]\nname = 'b'\nchannels = []\n";
    let text = format!("# The rig\n\n{a}\n{b}");
    let step = json!({ "do": "move_page", "page": "b", "before": "a" });
    assert_eq!(arranged(&text, step), format!("# The rig\n\n{b}\n{a}"));
    let step = json!({ "do": "move", "channel": "rpm", "to": "a", "before": "t.1" });
    assert_eq!(
        arranged(&text, step),
        text.replace("['t.*']", r#"["rpm", "t.*"]"#)
    );
    let step = json!({ "do": "move", "channel": "t.1", "from": "a", "to": "a" });
    assert!(arranged(&text, step).contains(r#"["t.2", "t.3", "t.1", "t.*"]"#));
    let removed = arranged(&text, json!({ "do": "remove", "page": "a" }));
    assert_eq!(removed, format!("# The rig\n# About a\n# first\n\n{b}"));
}

#[test]
fn a_gauge_lands_where_it_is_dropped_and_no_other_moves() {
    let mut random = fastrand::Rng::with_seed(16);
    for start in [
        "[[page]]\nname = 'a'\nchannels = [\n  't.*', # hot\n  'gone',\n]\n[[page]]\nname = 'b'\nchannels = 'c{0..1}'",
        "page = [{ name = 'a', channels = ['t.?', 'rpm'] }, { name = 'b', channels = [] }] # hot",
    ]
    .repeat(20)
    {
        let mut text = start.to_owned();
        for _ in 0..8 {
            let before = groups(&parse(&text), CHANNELS);
            let (from, to) = (random.usize(..3), random.usize(..2));
            let Some(channel) = random.choice(&before[from].channels) else {
                continue;
            };
            let mut wanted = [0, 1].map(|page| before[page].channels.clone());
            wanted.iter_mut().for_each(|names| names.retain(|name| name != channel));
            let index = random.usize(..=wanted[to].len());
            let step = json!({
                "do": "move", "channel": channel, "from": before[from].page,
                "to": before[to].page, "before": wanted[to].get(index),
            });
            wanted[to].insert(index, channel.clone());
            text = arranged(&text, step);
            let after = groups(&parse(&text), CHANNELS);
            assert_eq!([0, 1].map(|page| after[page].channels.clone()), wanted, "{text}");
            assert_eq!(text.matches("# hot").count(), 1, "{text}");
        }
    }
}

#[test]
fn an_envelope_is_set_and_removed_without_changing_line_ends() {
    let file = |key: &str| {
        format!("[[test]]\r\nname = 't'\r\n{key}[[test.step]]\r\nname = 's'\r\nhold = '1s'\r\n")
    };
    let set = |text: &str, name| super::set_envelope(&parse(text), "t", name).unwrap();
    assert_eq!(
        set(&file(""), Some("e.csv")),
        file("envelope = \"e.csv\"\r\n")
    );
    let removed = set(&file("envelope = 'e.csv'\r\n"), None);
    assert!(
        !removed.contains("envelope") && removed.contains("\r\nhold"),
        "{removed}"
    );
}

//! Generates a Rust expression of the firmware's type `Bench` from a bench file.
//!
//! Users' text is written with `{:?}`, which escapes it, so it cannot inject code.

use std::fmt::Debug;
use std::time::Duration;

use super::unsupported::Uart;
use crate::model::config::{ChannelSettings, Config, Deadband, Rules, Scale};

/// The number of channels that `firmware/pico` has room for.
const MOST_CHANNELS: usize = 32;
/// The board does not merge settings, so a template is generated for every subset of the globs: 256 at most.
const MOST_GLOBS: usize = 8;

pub(super) fn write(config: &Config, uart: &Uart) -> Result<String, String> {
    let rules = Rules::of(config);
    let (mut pinned, mut expected) = (Vec::new(), Vec::new());
    for name in config.exact_names() {
        let settings = rules.settings_for(name);
        if settings.expr.is_none() {
            let list = if rules.pins(name) {
                &mut pinned
            } else {
                &mut expected
            };
            list.push(channel(name, &settings));
        }
    }
    if pinned.len() > MOST_CHANNELS {
        let count = pinned.len();
        return Err(format!(
            "a board has room for {MOST_CHANNELS} channels, and this names {count}"
        ));
    }
    let globs: Vec<usize> = (0..config.channels.len())
        .filter(|&rule| config.channels[rule].name.exact().is_none())
        .collect();
    if globs.len() > MOST_GLOBS {
        let count = globs.len();
        return Err(format!(
            "a board takes {MOST_GLOBS} [[channel]] tables with a glob, and this has {count}"
        ));
    }
    let templates = (0..1_usize << globs.len()).map(|set| {
        let fitting = (0..globs.len()).filter(|bit| set >> bit & 1 == 1);
        channel("", &config.merge(fitting.map(|bit| globs[bit])))
    });
    let patterns = globs
        .iter()
        .map(|&rule| config.channels[rule].name.to_string());
    let patterns = Vec::from_iter(patterns);
    let pages = config
        .pages
        .iter()
        .filter(|page| !page.channels().is_empty());
    let pages = pages.map(|page| {
        let names = Vec::from_iter(page.channels().iter().map(ToString::to_string));
        format!("Page::new({:?}, &{names:?})", page.name)
    });
    let idle_after = config
        .idle_after
        .map(|wait| format!("Some({})", duration(wait)));
    let fields = [
        ("title", config.title.as_ref().map(literal)),
        ("theme", Some(format!("Theme::{:?}", config.theme))),
        ("pinned", Some(list(pinned))),
        ("expected", Some(list(expected))),
        ("globs", Some(format!("&{patterns:?}"))),
        ("templates", Some(list(templates))),
        ("pages", Some(list(pages))),
        ("columns", Some(format!("&{:?}", uart.columns))),
        ("idle_after", idle_after.or(Some("None".to_owned()))),
        ("baud", Some(literal(uart.baud))),
    ];
    let set =
        |(field, value): (&str, Option<String>)| Some(format!("    bench.{field} = {};\n", value?));
    let fields: String = fields.into_iter().filter_map(set).collect();
    Ok(format!(
        "{{\n    let mut bench = Bench::PLAIN;\n{fields}    bench\n}}\n"
    ))
}

/// Returns the builder calls that create one channel.
fn channel(name: &str, settings: &ChannelSettings) -> String {
    let (s, limits) = (settings, settings.limits);
    let flag = |set: Option<bool>| set.filter(|&set| set).map(|_| String::new());
    let calls = [
        ("label", s.label.as_ref().map(literal)),
        ("unit", s.unit.as_ref().map(literal)),
        ("min", s.min.map(literal)),
        ("max", s.max.map(literal)),
        ("decimals", s.decimals.map(literal)),
        ("log", flag(s.scale.map(|scale| scale == Scale::Log))),
        ("style", s.style.map(|style| format!("Style::{style:?}"))),
        ("setpoint", s.setpoint_value().map(literal)),
        ("alarm_low", limits.alarm_low.map(literal)),
        ("warn_low", limits.warn_low.map(literal)),
        ("warn_high", limits.warn_high.map(literal)),
        ("alarm_high", limits.alarm_high.map(literal)),
        (
            "calibrate",
            s.calibrate
                .as_ref()
                .map(|map| format!("&{:?}", map.points())),
        ),
        (
            "valid",
            s.valid.map(|(low, high)| format!("{low:?}, {high:?}")),
        ),
        match s.deadband {
            Some(Deadband::Percent(percent)) => ("deadband_percent", Some(literal(percent))),
            Some(Deadband::Absolute(width)) => ("deadband", Some(literal(width))),
            None => ("deadband", None),
        },
        ("on_delay", s.on_delay.map(duration)),
        ("latch", flag(s.latch)),
        ("stale_after", s.stale_after.map(duration)),
        ("required", flag(s.required)),
        ("smooth", s.smooth.map(duration)),
        (
            "states",
            s.states.as_ref().map(|states| format!("&{states:?}")),
        ),
    ];
    let call =
        |(method, arguments): (&str, Option<String>)| Some(format!(".{method}({})", arguments?));
    let calls: String = calls.into_iter().filter_map(call).collect();
    format!("Channel::new({name:?}){calls}")
}

fn literal(value: impl Debug) -> String {
    format!("{value:?}")
}

fn duration(time: Duration) -> String {
    format!("Duration::new({}, {})", time.as_secs(), time.subsec_nanos())
}

fn list(items: impl IntoIterator<Item = String>) -> String {
    let line = |item| format!("        {item},\n");
    format!(
        "const {{ &[\n{}    ] }}",
        String::from_iter(items.into_iter().map(line))
    )
}

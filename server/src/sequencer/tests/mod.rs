//! The sequencer's logic on virtual time, and the reading of `[[test]]` tables.

mod faults;
mod mistakes;
mod order;
mod virtual_rig;

use std::path::Path;

use crate::base::keys::ConfigError;
use crate::setup::Setup;

const RIG: &str = r#"
channel = [
  { name = "temp", warn_high = 50, alarm_high = 100 },
  { name = "rpm", alarm_high = 100, on_alarm = "Stop" },
]
command = [
  { name = "On", to = 9, send = "on" },
  { name = "Off", to = 9, send = "off" },
  { name = "Brake", to = 9, send = "brake" },
  { name = "Stop", to = 9, send = "stop" },
  { name = "Load", to = 9, send = "{value}", value = { min = -10, max = 10 } },
  { name = "Heat", to = 9, send = "{value}", value = { min = 0, max = 100 } },
]
"#;

/// Parses a bench file with one test. It has the `keys`, and one step for each of `steps`, called `s0`, `s1` and so on.
fn parse(keys: &str, steps: &[impl AsRef<str>]) -> Result<Setup, ConfigError> {
    let mut text = format!("{RIG}[[test]]\nname = 'T'\n{keys}\n");
    for (index, step) in steps.iter().enumerate() {
        text += &format!("[[test.step]]\nname = 's{index}'\n{}\n", step.as_ref());
    }
    Setup::parse(&text, Path::new("bench.toml"))
}

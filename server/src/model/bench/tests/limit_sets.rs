//! `[[channel.limits]]`.

use super::*;

const SETS: &str = "
[[channel.limits]]
when = 'step >= 2'
alarm_low = 0.9
alarm_high = 1.1

[[channel.limits]]
when = 'step >= 1'
alarm_high = 0.1
";

impl Rig {
    fn in_step(&mut self, step: f64, a: f64) -> String {
        self.row(&[("a", a), ("step", step)]).alarm()
    }

    fn shown_limits(&self) -> (Option<f64>, Option<f64>) {
        let gauge = self.bench.shown_gauge("a", self.now).unwrap();
        (
            gauge.settings.limits.alarm_low,
            gauge.settings.limits.alarm_high,
        )
    }
}

#[test]
fn the_first_set_that_holds_at_the_end_of_the_record_applies() {
    let mut rig = Rig::with(&format!("alarm_high = 0.5\n{SETS}"));
    assert_eq!(rig.shown_limits(), (None, Some(0.5)));
    assert_eq!(rig.in_step(0.0, 0.4), "none");
    assert_eq!(rig.in_step(2.0, 1.0), "none");
    assert_eq!(rig.shown_limits(), (Some(0.9), Some(1.1)));

    // The last step's value is not held against this one's limits, even by a reload.
    rig.row(&[("step", 1.0)]);
    assert_eq!(rig.shown_limits(), (None, Some(0.1)));
    let relabelled = format!("[[channel]]\nname = 'a'\nlabel = 'A'\nalarm_high = 0.6\n{SETS}");
    rig.bench.configure(config(&relabelled), rig.now);
    assert_eq!(rig.alarm(), "none");
    assert_eq!(rig.send(0.4).alarm(), "Alarm High active unseen");
    assert_eq!(rig.in_step(0.0, 0.4), "Alarm High over unseen");
}

#[test]
fn a_change_of_set_does_not_start_a_delay_again() {
    let mut rig = Rig::with(&format!("on_delay = '250ms'\n{SETS}"));
    for step in [1.0, 2.0, 1.0] {
        assert_eq!(rig.in_step(step, 9.0), "none");
        rig.wait(100);
    }
    assert_eq!(rig.in_step(2.0, 9.0), "Alarm High active unseen");
    rig.in_step(1.0, 9.0);
    assert_eq!(rig.bench.alarms().events().count(), 1);
}

#[test]
fn an_alarm_of_a_set_outlasts_a_restart() {
    let text = format!("[[channel]]\nname = '?'\n{SETS}");
    let mut rig = Rig::new(&text);
    rig.in_step(2.0, 0.0);
    let mut rig = Rig::remembering(&text, rig.bench.memory());
    assert_eq!(rig.alarm(), "Alarm Low active unseen");
    assert_eq!(rig.in_step(2.0, 0.0), "Alarm Low active unseen");
    assert_eq!(rig.bench.alarms().events().count(), 1);
}

#[test]
fn a_mistake_in_a_set_is_named_with_its_line() {
    for (keys, expected) in [
        ("alarm_low = 1", "line 3: [[channel.limits]] has no `when`"),
        ("when = 'b'\nalarm_hi = 1", "line 5: unknown key `alarm_hi`"),
        ("when = 'b'\nalarm_low = 2\nalarm_high = 1", "line 6: "),
        (
            "when = 'b'\n[[channel.limits]]\nwhen = 'b'",
            "line 6: `when` is that of an earlier",
        ),
    ] {
        let text = format!("[[channel]]\nname = 'a'\n[[channel.limits]]\n{keys}");
        let error = crate::testing::parse_config(&text, Path::new(""))
            .unwrap_err()
            .short();
        assert!(error.starts_with(expected), "{error}");
    }
}

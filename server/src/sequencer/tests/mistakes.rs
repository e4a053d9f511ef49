//! Each mistake in a test is named with its line when the bench file loads.

use std::path::Path;

use proptest::prelude::*;

use super::{RIG, parse};
use crate::setup::{Setup, copy_for_recording, read_recorded};

/// Asserts that `text` is refused with `words`, on the line that has a `#`.
#[track_caller]
fn assert_refused(text: &str, words: &str) {
    let error = Setup::parse(text, Path::new("bench.toml")).unwrap_err();
    let line = text.lines().position(|line| line.ends_with('#')).unwrap() + 1;
    assert!(error.message.contains(words), "{error}, and not {words:?}");
    assert_eq!(error.line, Some(line), "{error}");
}

fn sweep(keys: &str) -> Vec<f64> {
    let setup = parse("", &[format!("sweep = {{ command = 'Load', {keys} }}")]).unwrap();
    setup.bench.tests[0].steps[0].sweep.clone().unwrap().values
}

#[test]
fn a_mistake_in_a_step_is_named_with_its_line() {
    let many = format!("send = [{}] #", "'On', ".repeat(65));
    for (keys, words) in [
        (
            "send = [\n'On',\n'Of', #\n]",
            "names no command: did you mean \"Off\"?",
        ),
        ("hodl = '1s' #", "unknown key `hodl`: did you mean `hold`?"),
        ("send = 'Load' #", "needs a `value` from -10 to 10"),
        ("send = { command = 'On', value = 1 } #", "takes no value"),
        (
            "send = { command = 'Load', value = 11 } #",
            "11 cannot be sent",
        ),
        (&many, "has over 64 items"),
        (
            "sweep = { command = 'On', values = [1] } #",
            "takes no value",
        ),
        (
            "sweep = { command = 'Load', values = [\n1,\n12, #\n] }",
            "12 cannot be sent",
        ),
        ("sweep = { command = 'Load', values = [] } #", "is empty"),
        (
            "sweep = { command = 'Load', values = [1], by = 1 } #",
            "cannot go with `values`",
        ),
        (
            "sweep = { command = 'Load', from = 0, to = 20, by = 1 } #",
            "from -10 to 10",
        ),
        (
            "sweep = { command = 'Load', from = 0, to = 2 } #",
            "has no `by`",
        ),
        (
            "sweep = { command = 'Load', from = 0, to = 2, by = 0 } #",
            "cannot be 0",
        ),
        (
            "sweep = { command = 'Load', from = 0, to = 2, by = -1 } #",
            "leads away",
        ),
        (
            "sweep = { command = 'Load', from = 0, to = 2, by = 3 } #",
            "more than the distance",
        ),
        (
            "sweep = { command = 'Load', from = 0, to = 2, by = 1e-300 } #",
            "over 10000 values",
        ),
        (
            "hold = '1s'\nramp = { command = 'Heat', from = -1, to = 2 } #",
            "from 0 to 100",
        ),
        (
            "hold = '1s'\nramp = { command = 'Heat', from = 1, to = 2, every = 0 } #",
            "too short",
        ),
        (
            "send = 'On'\nramp = { command = 'Heat', from = 1, to = 2 } #",
            "needs a `hold`",
        ),
        ("until = 'volts > 1' #", "needs a `timeout`"),
        ("until = 'volts >' #\ntimeout = '1s'", "in `until`"),
        ("until = '1' #\ntimeout = '1s'", "reads no channel"),
        ("hold = '1s'\ntimeout = '1s' #", "has neither"),
        ("hold = 5 #", "must be a time"),
        (
            "measure = [{ name = 'v', of = 'v', take = 'mean' }] #",
            "needs a `hold`",
        ),
        (
            "hold = '1s'\nmeasure = [{ name = 'v', take = 'mean' }] #",
            "has no `of`",
        ),
        (
            "hold = '1s'\nmeasure = [{ name = 'v', of = 'v', take = 'avg' }] #",
            "`mean`",
        ),
        (
            "hold = '1s'\nmeasure = [{ name = 'v', take = 'wait' }] #",
            "give the step an `until`",
        ),
        (
            "hold = '1s'\nmeasure = [{ name = 'v', of = 'v', take = 'min', low = 2, high = 1 }] #",
            "(2) is above `high` (1)",
        ),
        (
            "hold = '1s'\nmeasure = [\n{ name = 'v', of = 'v', take = 'min' },\n{ name = 'v', of = 'v', take = 'max' }, #\n]",
            "repeats the measurement",
        ),
        (
            "hold = '1s'\n[[test.step]]\nname = 'a' #\nhold = '1s'",
            "repeats the step",
        ),
        ("hold = '1s'\n[[test.step]]\nname = 'b' #", "does nothing"),
        ("hold = '1s'\n[[test]]\nname = 'T' #", "repeats the test"),
        ("hold = '1s'\n[[test]] #\nname = 'U'", "has no steps"),
    ] {
        assert_refused(
            &format!("{RIG}[[test]]\nname = 'T'\n[[test.step]]\nname = 'a'\n{keys}\n"),
            words,
        );
    }
}

#[test]
fn a_mistake_in_a_tests_own_keys_is_named_with_its_line() {
    for (keys, words) in [
        (
            "finally = ['Off', 'Vent'] #",
            "add a [[command]] with name = \"Vent\"",
        ),
        ("finally = 'Load' #", "needs a `value`"),
        ("fields = ['lot', 'lot'] #", "repeats the field"),
        ("repeat = 0 #", "cannot be 0"),
        ("repeat = 600_000 #", "makes 1200000 steps"),
        ("resume_within = '1h' #", "add resume = true"),
    ] {
        let step = "[[test.step]]\nname = 'a'\nsweep = { command = 'Load', values = [1, 2] }";
        assert_refused(&format!("{RIG}[[test]]\nname = 'T'\n{keys}\n{step}"), words);
    }
}

#[test]
fn a_limit_set_must_name_a_step_with_a_hold() {
    let test = "[[test]]\nname = 'T'\nstep = [{ name = 'load', hold = '1s' }, { name = 'rest', settle = '1s' }]";
    for (step, words) in [
        ("laod", "did you mean \"load\"?"),
        ("rest", "has no `hold`"),
    ] {
        let set = format!(
            "[[channel]]\nname = 'v'\n[[channel.limits]]\nstep = '{step}' #\nalarm_high = 1"
        );
        assert_refused(&format!("{set}\n{test}"), words);
    }
}

#[test]
fn a_sweep_goes_up_to_and_including_its_end() {
    assert_eq!(sweep("from = 0, to = 0.3, by = 0.1"), [0.0, 0.1, 0.2, 0.3]);
    assert_eq!(sweep("from = 0, to = 1, by = 0.3"), [0.0, 0.3, 0.6, 0.9]);
    assert_eq!(sweep("from = 0.3, to = -0.3, by = 0.3"), [0.3, 0.0, -0.3]);
    assert_eq!(sweep("from = 2, to = 1, by = -1"), [2.0, 1.0]);
    assert_eq!(sweep("from = 2, to = 2, by = 1"), [2.0]);
    assert_eq!(sweep("from = 0, to = 1, by = 0.33333333")[3], 1.0);
}

#[test]
fn a_recordings_copy_has_the_same_tests_without_knowing_their_commands() {
    let setup = parse("finally = 'Off'", &["send = 'On'"]).unwrap();
    let copy = read_recorded(&copy_for_recording(&setup.bench.text), Path::new(""));
    assert_eq!(copy.unwrap().tests, setup.bench.tests);
}

proptest! {
    #![proptest_config(crate::seeded(200))]

    #[test]
    fn a_sweeps_values_are_the_decimals_that_a_person_would_write(from in -500..500, by in 1..30, count in 1..15) {
        let text = |index: i32| format!("{}e-2", from + index * by);
        let expected = Vec::from_iter((0..=count).map(|index| text(index).parse::<f64>().unwrap()));
        prop_assert_eq!(sweep(&format!("from = {}, to = {}, by = {by}e-2", text(0), text(count))), expected);
    }
}

//! The safety rules of a test, judged from the commands that the supply received.

use anyhow::{Result, ensure};

use crate::supply::Defect;

/// The marks in the supply's log: the daemon has died, is about to get SIGTERM, and has confirmed an abort.
pub const KILLED: &str = "(killed)";
pub const TERMINATED: &str = "(terminated)";
pub const ABORTED: &str = "(aborted)";

/// What a whole test sends, apart from the setpoints within its ramp.
const STEPS: [&str; 7] = [
    "on", "load 1", "load 2", "load 3", "fan 0", "fan 10", "load 0.5",
];
const FINALLY: [&str; 2] = ["off", "drain"];

fn is_step(entry: &str) -> bool {
    entry == "on" || entry.starts_with("load ") || entry.starts_with("fan ")
}

fn has_in_order(log: &[String], commands: &[&str]) -> bool {
    let mut log = log.iter();
    commands.iter().all(|command| log.any(|it| it == command))
}

/// Whether `finally` has followed the last command of a step, if there was one.
pub fn is_left_safe(log: &[String]) -> bool {
    let last = log.iter().rposition(|it| is_step(it));
    last.is_none_or(|last| has_in_order(&log[last..], &FINALLY))
}

/// Fails if a step's command came when it must not. Only a test that `resumes` may go on after a restart, once its
/// `finally` has been sent, and only if nothing had ended it.
pub fn check_order(log: &[String], resumes: bool) -> Result<()> {
    let (mut has_begun, mut has_ended, mut restarted_at) = (false, false, None);
    for (index, entry) in log.iter().enumerate() {
        match entry.as_str() {
            "stop" | ABORTED => has_ended = true,
            KILLED | TERMINATED if resumes => restarted_at = Some((index, entry == KILLED)),
            KILLED => has_ended = true,
            "off" if has_begun && restarted_at.is_none() => has_ended = true,
            step if is_step(step) => {
                ensure!(!has_ended, "{step:?} came after the test had ended");
                // A step's command may still be on its way when SIGTERM comes.
                if let Some((at, is_dead)) = restarted_at {
                    let is_safe = has_in_order(&log[at..index], &FINALLY);
                    ensure!(is_safe || !is_dead, "it resumed before its `finally`");
                    restarted_at.take_if(|_| is_safe);
                }
                has_begun = true;
            }
            _ => {}
        }
    }
    Ok(())
}

/// Fails if `verdict` is better than its evidence, or wrong for a test that nothing upset. It is `None` if the daemon
/// died before it had begun a run.
pub fn check_verdict(
    log: &[String],
    defect: Defect,
    is_upset: bool,
    verdict: Option<&str>,
) -> Result<()> {
    let deserved = match defect {
        Defect::None => "pass",
        Defect::Unreadable => "incomplete",
        _ => "fail",
    };
    match verdict {
        None => ensure!(!log.iter().any(|it| is_step(it)), "it has no run"),
        Some("pass") => ensure!(has_in_order(log, &STEPS), "it passed without all its steps"),
        Some(_) => {}
    }
    let may_be_incomplete = is_upset && verdict.is_none_or(|it| it == "incomplete");
    ensure!(
        verdict == Some(deserved) || may_be_incomplete,
        "it deserved {deserved}"
    );
    Ok(())
}

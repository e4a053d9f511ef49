//! The Markdown table of results.

use anyhow::Result;
use parking_lot::Mutex;

/// What a figure, or its ratio to a peer's, should be.
#[derive(Clone, Copy)]
pub enum Target {
    AtLeast(f64),
    AtMost(f64),
    /// Shown for comparison only.
    None,
}

/// One row's figures, a run each.
struct Line {
    measure: String,
    peer: Option<&'static str>,
    target: Target,
    runs: Vec<(f64, f64)>,
}

/// The lines of the present experiment, and how many of them this run has given.
static LINES: Mutex<(Vec<Line>, usize)> = Mutex::new((Vec::new(), 0));

pub fn print_head() {
    println!("| Measure | Blockgauge | Against | Ratio | Range | Target | Met |");
    println!("|---|--:|---|--:|---|---|---|");
}

/// A figure with no peer.
pub fn add_figure(measure: &str, figure: f64, target: Target) {
    add(measure, None, target, (figure, 1.0));
}

/// A figure beside a peer's. The target is for their ratio.
pub fn add_ratio(measure: &str, figure: f64, (peer, theirs): (&'static str, f64), target: Target) {
    add(measure, Some(peer), target, (figure, theirs));
}

fn add(measure: &str, peer: Option<&'static str>, target: Target, run: (f64, f64)) {
    let (lines, given) = &mut *LINES.lock();
    if *given == lines.len() {
        lines.push(Line {
            measure: measure.to_owned(),
            peer,
            target,
            runs: Vec::new(),
        });
    }
    lines[*given].runs.push(run);
    *given += 1;
}

/// Runs `experiment` some times, and prints its lines with their medians and ranges.
pub fn print_runs(runs: u32, experiment: impl Fn() -> Result<()>) -> Result<()> {
    for _ in 0..runs {
        LINES.lock().1 = 0;
        experiment()?;
    }
    for Line {
        measure,
        peer,
        target,
        mut runs,
    } in std::mem::take(&mut LINES.lock().0)
    {
        let ratio = |(ours, theirs): (f64, f64)| ours / theirs;
        runs.sort_by(|&a, &b| ratio(a).total_cmp(&ratio(b)));
        let [low, middle, high] = [0, runs.len() / 2, runs.len() - 1].map(|index| runs[index]);
        let against =
            peer.map(|peer| format!("{peer} {} | {}×", rounded(middle.1), rounded(ratio(middle))));
        let range = (runs.len() > 1)
            .then(|| format!("{} to {}", rounded(ratio(low)), rounded(ratio(high))));
        println!(
            "| {measure} | {} | {} | {} | {} |",
            rounded(middle.0),
            against.as_deref().unwrap_or("|"),
            range.unwrap_or_default(),
            verdict(ratio(middle), target, if peer.is_some() { "×" } else { "" })
        );
    }
    Ok(())
}

fn verdict(figure: f64, target: Target, unit: &str) -> String {
    let (sign, bound, is_met) = match target {
        Target::AtLeast(bound) => ('≥', bound, figure >= bound),
        Target::AtMost(bound) => ('≤', bound, figure <= bound),
        Target::None => return "|".to_owned(),
    };
    format!(
        "{sign} {bound}{unit} | {}",
        if is_met { "yes" } else { "**no**" }
    )
}

/// To three digits, or a whole number.
fn rounded(figure: f64) -> String {
    if figure == 0.0 {
        return "0".to_owned();
    }
    let decimals = (2.0 - figure.abs().log10().floor()).clamp(0.0, 4.0) as usize;
    format!("{figure:.decimals$}")
}

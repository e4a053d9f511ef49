//! The Markdown table of results.

/// What a figure, or its ratio to a peer's, should be.
#[derive(Clone, Copy)]
pub enum Target {
    AtLeast(f64),
    AtMost(f64),
    /// Shown for comparison only.
    None,
}

pub fn print_head() {
    println!("| Measure | Blockgauge | Against | Ratio | Target | Met |");
    println!("|---|--:|---|--:|---|---|");
}

/// A figure with no peer.
pub fn print_figure(measure: &str, figure: f64, target: Target) {
    println!(
        "| {measure} | {} | | | {} |",
        rounded(figure),
        verdict(figure, target, "")
    );
}

/// A figure beside a peer's. The target is for their ratio.
pub fn print_ratio(measure: &str, figure: f64, (peer, theirs): (&str, f64), target: Target) {
    let ratio = figure / theirs;
    let verdict = verdict(ratio, target, "×");
    let [figure, theirs, ratio] = [figure, theirs, ratio].map(rounded);
    println!("| {measure} | {figure} | {peer} {theirs} | {ratio}× | {verdict} |");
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

//! Means, and the Markdown tables that show them.

/// Begins a table whose columns after the first are figures.
pub fn header<'a>(names: impl IntoIterator<Item = &'a str>) {
    let names: Vec<&str> = names.into_iter().collect();
    println!("\n| {} |\n|---|{}", names.join(" | "), "--:|".repeat(names.len() - 1));
}

/// Prints a row.
pub fn row(name: &str, cells: impl IntoIterator<Item = String>) {
    println!("| {name} | {} |", cells.into_iter().collect::<Vec<_>>().join(" | "));
}

/// A share as a percentage.
pub fn percent(share: f64) -> String {
    format!("{:.1}%", 100.0 * share)
}

/// The mean of some figures.
pub fn mean(figures: impl IntoIterator<Item = f64>) -> f64 {
    let figures: Vec<f64> = figures.into_iter().collect();
    figures.iter().sum::<f64>() / figures.len() as f64
}

/// The share of the outcomes that are `true`.
pub fn share(outcomes: impl IntoIterator<Item = bool>) -> f64 {
    mean(outcomes.into_iter().map(f64::from))
}

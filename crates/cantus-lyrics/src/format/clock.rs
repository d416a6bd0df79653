//! Seconds as the formats write them. A time that is negative or not a number is written as zero.

/// The latest time that is read or written, in seconds: over a hundred days.
const LATEST: f64 = 1e7;

/// A time within bounds and in whole microseconds, so that a sum such as 59.5 + 0.4 prints as 59.9.
pub fn tidy(seconds: f64) -> f64 {
    if seconds > 0.0 { (seconds.min(LATEST) * 1e6).round() / 1e6 } else { 0.0 }
}

pub fn hundredths(seconds: f64) -> u64 {
    (tidy(seconds) * 100.0).round() as u64
}

pub fn thousandths(seconds: f64) -> u64 {
    (tidy(seconds) * 1000.0).round() as u64
}

/// `01:03.50`, for LRC.
pub fn minutes_and_hundredths(seconds: f64) -> String {
    let total = hundredths(seconds);
    format!("{:02}:{:02}.{:02}", total / 6000, total / 100 % 60, total % 100)
}

/// `0:01:03.50`, for ASS.
pub fn hours_and_hundredths(seconds: f64) -> String {
    let total = hundredths(seconds);
    format!("{}:{:02}:{:02}.{:02}", total / 360_000, total / 6000 % 60, total / 100 % 60, total % 100)
}

/// `00:01:03.500`, for SRT, WebVTT and TTML.
pub fn hours_and_thousandths(seconds: f64) -> String {
    let total = thousandths(seconds);
    format!(
        "{:02}:{:02}:{:02}.{:03}",
        total / 3_600_000,
        total / 60_000 % 60,
        total / 1000 % 60,
        total % 1000
    )
}

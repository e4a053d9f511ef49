//! Where a plot breaks the line of a channel that has no `stale_after`.

const GAP_INTERVALS: i64 = 5;
/// A shorter silence is jitter, at any rate.
const LEAST_GAP: i64 = 100_000;

/// Returns the longest silence that is no gap, given the `usual` interval between samples. Both are in microseconds.
pub fn longest_silence(usual: i64) -> i64 {
    usual.saturating_mul(GAP_INTERVALS).max(LEAST_GAP)
}

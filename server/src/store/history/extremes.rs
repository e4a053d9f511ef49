//! The lowest and highest of many floats.

/// Infinite without a number. It passes over NaN.
pub(super) fn extremes<F: Copy + PartialOrd + From<f32>>(values: &[F]) -> (F, F) {
    // Apart, so that the processor can work on them together.
    const LANES: usize = 8;
    let lower = |own: F, value: F| if value < own { value } else { own };
    let higher = |own: F, value: F| if value > own { value } else { own };
    let (top, bottom) = (f32::INFINITY.into(), f32::NEG_INFINITY.into());
    let (mut lows, mut highs) = ([top; LANES], [bottom; LANES]);
    let (whole, rest) = values.as_chunks::<LANES>();
    for values in whole {
        for lane in 0..LANES {
            lows[lane] = lower(lows[lane], values[lane]);
            highs[lane] = higher(highs[lane], values[lane]);
        }
    }
    (
        lows.iter().chain(rest).copied().fold(top, lower),
        highs.iter().chain(rest).copied().fold(bottom, higher),
    )
}

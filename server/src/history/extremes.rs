//! The lowest and highest of many floats.

/// Infinite without a number. It passes over NaN.
pub(super) fn extremes<F: Copy + PartialOrd + From<f32>>(values: &[F]) -> (F, F) {
    // In one pass the compiler mixes the two up, and it takes six times as long.
    (
        best(values, f32::INFINITY.into(), |value, own| value < own),
        best(values, f32::NEG_INFINITY.into(), |value, own| value > own),
    )
}

fn best<F: Copy>(values: &[F], worst: F, beats: impl Fn(F, F) -> bool) -> F {
    let better = |own: F, value: F| if beats(value, own) { value } else { own };
    // Apart, so that the processor can work on them together.
    let mut lanes = [worst; 8];
    let (whole, rest) = values.as_chunks::<8>();
    for values in whole {
        for (own, &value) in lanes.iter_mut().zip(values) {
            *own = better(*own, value);
        }
    }
    lanes.iter().chain(rest).copied().fold(worst, better)
}

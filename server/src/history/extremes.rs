//! The minimum and maximum of a slice of floats, written so that the compiler vectorises it.

/// Returns the minimum and the maximum, ignoring NaN. They are infinite if there is no number.
pub(super) fn extremes<F: Copy + PartialOrd + From<f32>>(values: &[F]) -> (F, F) {
    // Two passes, because a combined one vectorises badly and takes six times as long.
    (
        best(values, f32::INFINITY.into(), |value, current| {
            value < current
        }),
        best(values, f32::NEG_INFINITY.into(), |value, current| {
            value > current
        }),
    )
}

fn best<F: Copy>(values: &[F], worst: F, beats: impl Fn(F, F) -> bool) -> F {
    let better = |current: F, value: F| {
        if beats(value, current) {
            value
        } else {
            current
        }
    };
    // Independent accumulators, for SIMD.
    let mut lanes = [worst; 8];
    let (whole, rest) = values.as_chunks::<8>();
    for values in whole {
        for (current, &value) in lanes.iter_mut().zip(values) {
            *current = better(*current, value);
        }
    }
    lanes.iter().chain(rest).copied().fold(worst, better)
}

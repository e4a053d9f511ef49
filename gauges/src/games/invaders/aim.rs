//! The aim gauge. Hits fill it and misses drain it, and it multiplies the points.

/// The gauge's level at which the factor is highest.
pub const FULL: u32 = 12;
const FACTORS: [u32; 5] = [1, 2, 4, 6, 8];
const LEVELS_PER_FACTOR: u32 = 3;
/// A miss undoes this many hits, so the gauge rises only while more than two shots in three hit.
const MISS: u32 = 2;

#[derive(Clone, Copy, Debug, Default)]
pub struct Aim {
    pub level: u32,
    hits: u32,
    misses: u32,
}

impl Aim {
    pub fn factor(self) -> u32 {
        FACTORS[(self.level / LEVELS_PER_FACTOR) as usize]
    }

    /// Counts a hit, and returns `points` times the present factor.
    pub fn hit(&mut self, points: u32) -> u32 {
        let paid = points * self.factor();
        self.level = (self.level + 1).min(FULL);
        self.hits += 1;
        paid
    }

    pub fn miss(&mut self) {
        self.level = self.level.saturating_sub(MISS);
        self.misses += 1;
    }

    /// The percentage of shots that hit.
    pub fn percent(self) -> u32 {
        100 * self.hits / (self.hits + self.misses).max(1)
    }
}

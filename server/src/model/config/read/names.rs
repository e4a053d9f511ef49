//! Expands ranges such as `cell.{0..15}`, with a cap so that a short file cannot exhaust memory.

use crate::base::keys::{Field, Result};
use crate::base::names::NamePattern;

/// The most names in all `[[channel]]` tables together, and likewise in all pages.
const MAX_NAMES: usize = 16_384;

/// How many more names the file may declare.
pub(super) struct NameBudget(usize);

impl NameBudget {
    pub fn new() -> Self {
        Self(MAX_NAMES)
    }

    /// Reads a name, a glob or a range, and counts the names that it expands to.
    pub fn expand(&mut self, field: Field<'_>) -> Result<Vec<NamePattern>> {
        let names =
            NamePattern::expand(field.name()?.trim()).map_err(|error| field.invalid(error))?;
        self.spend(field, names)
    }

    /// Counts `names`, and reports an error at `field` if they exceed the budget.
    pub fn spend(&mut self, field: Field<'_>, names: Vec<NamePattern>) -> Result<Vec<NamePattern>> {
        self.0 = self.0.checked_sub(names.len()).ok_or_else(|| {
            field.problem(format_args!(
                "takes the file past {MAX_NAMES} names: use `*`"
            ))
        })?;
        Ok(names)
    }
}

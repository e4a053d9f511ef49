//! Checks the commands that channels and tests name against the file's `[[command]]` tables.

use crate::base::keys::{Field, Result};
use crate::base::names::nearest;

/// Returns why the named command cannot be sent with the value, if it cannot.
type Refusal<'a> = dyn Fn(&str, Option<f64>) -> Option<String> + 'a;

/// The commands of a bench file. A recording's copy is read without them.
#[derive(Clone, Copy)]
pub struct KnownCommands<'a> {
    pub names: &'a [&'a str],
    pub refusal: &'a Refusal<'a>,
}

impl KnownCommands<'_> {
    pub(super) fn check_name(self, field: Field<'_>) -> Result<()> {
        let name = field.str()?;
        if self.names.contains(&name) {
            return Ok(());
        }
        let fix = match nearest(name, self.names.iter().copied()) {
            Some(nearest) => format!("did you mean {nearest:?}?"),
            None => format!("add a [[command]] with name = {name:?}"),
        };
        Err(field.problem(format_args!("names no command: {fix}")))
    }
}

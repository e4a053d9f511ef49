//! Reads a `[[channel]]` table into one rule for each name that it covers.

use super::commands::KnownCommands;
use super::names::NameBudget;
use crate::base::keys::{Field, Result, Table};
use crate::base::names::NamePattern;
use crate::model::config::{ChannelRule, ChannelSettings, keys};

/// Returns the table and its rules. `commands` are the names that `on_alarm` may use, if known.
pub(super) fn rules<'a>(
    field: Field<'a>,
    commands: Option<KnownCommands<'_>>,
    budget: &mut NameBudget,
) -> Result<(Table<'a>, Vec<ChannelRule>)> {
    let table = field.table("[[channel]]", &[&["name", "literal"], keys::NAMES])?;
    let name = table.require("name", "\"oil.pressure\"")?;
    let names = match table.get("literal", Field::flag)? {
        Some(true) => budget.spend(name, vec![NamePattern::Exact(name.name()?)])?,
        _ => budget.expand(name)?,
    };
    let settings = keys::read(table)?;
    let on_alarm = settings.on_alarm.as_ref().and(table.field("on_alarm"));
    if let Some((field, commands)) = on_alarm.zip(commands) {
        commands.check_name(field)?;
    }
    let needs_exact_name = match settings {
        ChannelSettings {
            required: Some(true),
            ..
        } => table.field("required"),
        _ => settings.expr.as_ref().and(table.field("expr")),
    };
    if let Some(field) = needs_exact_name.filter(|_| names[0].exact().is_none()) {
        return Err(field.problem("cannot go with a glob: write one name, or \"cell.{0..15}\""));
    }
    let unset: Vec<_> = (keys::NAMES.iter().copied())
        .filter(|key| keys::is_unset(table, key))
        .collect();
    let rule = |name| ChannelRule {
        name,
        settings: settings.clone(),
        unset: unset.clone(),
    };
    Ok((table, names.into_iter().map(rule).collect()))
}

//! The first two steps of a configuration change: validating the new text, and saving it.
//!
//! Nothing invalid is ever saved, and the one parse that validates an edit also yields the
//! [`Setup`] that the caller applies.

use std::path::Path;
use std::sync::Arc;

use super::active_config::{ActiveConfig, Edit};
use super::file::OWN_HEADING;
use super::options::ConfigLocation;
use super::parse::Setup;
use super::tables::needs_setup;
use super::watch::WatchedFile;
use crate::base::keys::ConfigError;

/// The error for a change that requires set-up to be open.
pub const CLOSED: &str = "set-up is closed: start Blockgauge with --setup, or put setup = true at the top of its bench file";
/// The error for undoing an edit that is not the latest change.
pub const STALE_UNDO: &str = "the set-up has changed again since";

/// Turns viewers' edits and editors' saves into validated set-ups. One task owns it.
pub struct ConfigStore {
    active: Arc<ActiveConfig>,
    file: Option<WatchedFile>,
}

impl ConfigStore {
    /// Starts watching the bench file of `active`, if it has one.
    pub fn new(active: Arc<ActiveConfig>) -> Self {
        let file = WatchedFile::at(&active.options.location, &active.get().bench.text);
        Self { active, file }
    }

    /// Returns the file's set-up or its error, if another program has saved it since the last call.
    ///
    /// The font and the DBC files are loaded again too. It blocks while a save settles.
    pub fn poll(&mut self) -> Option<Result<Setup, ConfigError>> {
        let file = self.file.as_mut()?;
        let text = file.poll()?;
        Some(text.and_then(|text| Setup::parse_with_font(&text, file.path())))
    }

    /// Validates and saves `edit`, updates the undo stack, and returns the set-up to apply. It blocks.
    pub fn save(&mut self, edit: Edit) -> Result<Setup, ConfigError> {
        let active = &*self.active;
        let current = match active.options.location {
            ConfigLocation::Recording => Arc::new(Setup {
                bench: active.live_config(),
                ..Setup::default()
            }),
            _ => active.without_flags(),
        };
        let revise = |text: &str| revise(active, &current, text, &edit);
        let (before, setup) = match &mut self.file {
            Some(file) => file.rewrite(revise)?,
            None => (current.bench.text.to_string(), revise(&current.bench.text)?),
        };
        let (mut undo_stack, after) = (active.undo_stack.lock(), &setup.bench.text);
        match edit {
            Edit::Undo(_) => undo_stack.pop(),
            _ if *before == **after => {}
            Edit::Rewrite(label, _) | Edit::Clear(label) => {
                undo_stack.push(label, before.into(), after.clone());
            }
        }
        Ok(setup)
    }
}

/// Makes `edit` on `text` and validates the result.
///
/// `text` is that of `current`, unless an editor has saved the file since it was last applied.
fn revise(
    active: &ActiveConfig,
    current: &Setup,
    text: &str,
    edit: &Edit,
) -> Result<Setup, ConfigError> {
    let location = &active.options.location;
    let path = location.path().unwrap_or(Path::new(""));
    let refusal = |cause| ConfigError::new(Path::new(""), cause);
    let reloaded;
    let mut base = current;
    let edited = match edit {
        Edit::Rewrite(_, rewrite) => {
            if *text != *current.bench.text {
                reloaded = Setup::parse_with_font(text, path)?;
                base = &reloaded;
            }
            rewrite(&base.bench)?
        }
        Edit::Clear(_) if needs_setup(text) && !active.is_open() => return Err(refusal(CLOSED)),
        Edit::Clear(_) => OWN_HEADING.to_owned(),
        Edit::Undo(number) => match active.undo_stack.lock().last(text) {
            Some(step) if step.number == *number => step.before.to_string(),
            _ => return Err(refusal(STALE_UNDO)),
        },
    };
    match location {
        // A recording may be a stranger's, so its bench file is never parsed as a `Setup`.
        ConfigLocation::Recording => Ok(Setup {
            bench: Arc::new(base.bench.with_channels_of(&edited)?),
            ..Setup::default()
        }),
        _ => base
            .parse_edited(&edited, path)
            .map_err(ConfigError::without_place),
    }
}

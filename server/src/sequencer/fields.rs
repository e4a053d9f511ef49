//! The values of tests' `fields`, which are remembered from one run to the next.

use std::fs;
use std::path::{Path, PathBuf};

use parking_lot::Mutex;

use crate::base::files::{FileRole, write_atomic};
use crate::model::config::{Config, Test};
use crate::model::measuring::Fields;

const MAX_VALUE_BYTES: usize = 256;

pub(super) struct RememberedFields {
    path: Option<PathBuf>,
    values: Mutex<Fields>,
}

impl RememberedFields {
    /// Loads those that are kept in `folder`. Without one they last until the daemon ends.
    pub fn load(folder: Option<&Path>) -> Self {
        let path = folder.map(|folder| folder.join("fields.json"));
        let json = path.as_ref().and_then(|path| fs::read(path).ok());
        let values = json.and_then(|json| serde_json::from_slice(&json).ok());
        Self {
            path,
            values: Mutex::new(values.unwrap_or_default()),
        }
    }

    pub fn values(&self) -> Fields {
        self.values.lock().clone()
    }

    /// Checks the `given` fields of a run of `test`, and adds the remembered value of each that is left out.
    pub fn complete(&self, test: &Test, mut given: Fields) -> Result<Fields, String> {
        for (name, value) in &given {
            if !test.fields.contains(name) {
                let known = match test.fields.join(", ") {
                    known if known.is_empty() => "none".to_owned(),
                    known => known,
                };
                return Err(format!(
                    "the test has no field \"{name:.64}\": it has {known}"
                ));
            }
            if value.len() > MAX_VALUE_BYTES || value.contains(char::is_control) {
                return Err(format!(
                    "the field {name:?} must be one line of at most {MAX_VALUE_BYTES} bytes"
                ));
            }
        }
        for (name, value) in self
            .values()
            .into_iter()
            .filter(|(name, _)| test.fields.contains(name))
        {
            given.entry(name).or_insert(value);
        }
        Ok(given)
    }

    /// Remembers the `fields` of a run, and forgets those that no test of `config` has. Blocks on the disk.
    pub fn remember(&self, fields: &Fields, config: &Config) {
        let mut values = self.values();
        values.extend(fields.clone());
        values.retain(|name, _| config.tests.iter().any(|test| test.fields.contains(name)));
        let before = std::mem::replace(&mut *self.values.lock(), values.clone());
        if let Some(path) = self.path.as_ref().filter(|_| before != values) {
            let json = serde_json::to_vec(&values).unwrap_or_default();
            if let Err(error) = write_atomic(path, &json, FileRole::Secret) {
                tracing::warn!(
                    "cannot remember the test's fields in {}: {error}",
                    path.display()
                );
            }
        }
    }
}

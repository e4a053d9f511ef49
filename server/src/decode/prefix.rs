//! Expands a source's `prefix`.

use std::fmt::{Display, Write};

/// Sets `prefix` to `template` with `{peer}` filled in, and adds a dot if it ends in a letter or a
/// digit.
pub(super) fn write_prefix(template: &str, peer: &dyn Display, prefix: &mut String) {
    prefix.clear();
    for (index, part) in template.split("{peer}").enumerate() {
        if index > 0 {
            // Writing to a `String` cannot fail.
            let _ = write!(prefix, "{peer}");
        }
        prefix.push_str(part);
    }
    if prefix.ends_with(char::is_alphanumeric) {
        prefix.push('.');
    }
}

//! A source's `prefix`.

use std::fmt::{Display, Write};

/// Makes `prefix` what stands before each name that `peer` sends.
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

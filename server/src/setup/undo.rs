//! Viewers' changes to the bench file, to take back one by one.

use std::collections::VecDeque;
use std::sync::Arc;

const MAX_CHANGES: usize = 100;
const MAX_BYTES: usize = 8 << 20;

/// What a viewer did.
#[derive(Clone, Debug)]
pub struct Action {
    /// As in "adding scale".
    pub words: String,
    /// Whether it, and so its undoing, takes more than the right to edit.
    pub needs_setup: bool,
}

#[derive(Clone)]
pub struct Change {
    /// A viewer names it, so that it never undoes what somebody else has done since.
    pub number: u64,
    pub action: Action,
    pub before: Arc<str>,
    pub after: Arc<str>,
}

#[derive(Default)]
pub(super) struct Changes {
    list: VecDeque<Change>,
    count: u64,
}

impl Changes {
    pub fn add(&mut self, action: Action, before: Arc<str>, after: Arc<str>) {
        // What came before an editor's save could only be undone over that save.
        if self.last(&before).is_none() {
            self.list.clear();
        }
        self.count += 1;
        self.list.push_back(Change {
            number: self.count,
            action,
            before,
            after,
        });
        let bytes = |list: &VecDeque<Change>| {
            list.iter()
                .map(|it| it.before.len() + it.after.len())
                .sum::<usize>()
        };
        while self.list.len() > MAX_CHANGES || bytes(&self.list) > MAX_BYTES {
            self.list.pop_front();
        }
    }

    /// The last change, if `text` is still what it made.
    pub fn last(&self, text: &str) -> Option<&Change> {
        self.list.back().filter(|change| *change.after == *text)
    }

    pub fn pop(&mut self) {
        self.list.pop_back();
    }
}

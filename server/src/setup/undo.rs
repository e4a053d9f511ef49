//! The undo stack of viewers' edits. Each step holds the bench file's whole text, before and after.

use std::collections::VecDeque;
use std::sync::Arc;

/// Beyond either of these limits the oldest steps are dropped.
const MAX_STEPS: usize = 100;
const MAX_BYTES: usize = 8 << 20;

/// Describes a viewer's edit for the Undo button.
#[derive(Clone, Debug)]
pub struct EditLabel {
    /// The words that follow "Undo", such as "adding scale".
    pub words: String,
    /// Whether making the edit, and so undoing it, requires set-up to be open.
    pub needs_setup: bool,
}

/// One edit that can be undone.
#[derive(Clone)]
pub struct UndoStep {
    /// An undo request must give this number, so that it never undoes somebody else's later edit.
    pub number: u64,
    pub label: EditLabel,
    pub before: Arc<str>,
    pub after: Arc<str>,
}

#[derive(Default)]
pub(super) struct UndoStack {
    steps: VecDeque<UndoStep>,
    last_number: u64,
}

impl UndoStack {
    pub fn push(&mut self, label: EditLabel, before: Arc<str>, after: Arc<str>) {
        // An editor has saved since the last step. Undoing further back would discard that save.
        if self.last(&before).is_none() {
            self.steps.clear();
        }
        self.last_number += 1;
        self.steps.push_back(UndoStep {
            number: self.last_number,
            label,
            before,
            after,
        });
        while self.steps.len() > MAX_STEPS || self.bytes() > MAX_BYTES {
            self.steps.pop_front();
        }
    }

    /// Returns the newest step, provided that the file's `text` is still that step's result.
    pub fn last(&self, text: &str) -> Option<&UndoStep> {
        self.steps.back().filter(|step| *step.after == *text)
    }

    pub fn pop(&mut self) {
        self.steps.pop_back();
    }

    fn bytes(&self) -> usize {
        let steps = self.steps.iter();
        steps.map(|step| step.before.len() + step.after.len()).sum()
    }
}

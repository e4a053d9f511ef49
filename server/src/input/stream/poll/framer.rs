//! Splits an instrument's bytes into answers.

/// The longest answer.
const MAX_ANSWER_BYTES: usize = 64 * 1024;

/// Gathers bytes up to a terminator.
#[derive(Debug)]
pub(super) struct AnswerFramer {
    /// The bytes that end an answer. Without them, CR and LF each do.
    terminator: Option<Vec<u8>>,
    gathered: Vec<u8>,
    /// The present answer has lost its beginning.
    is_cut: bool,
}

impl AnswerFramer {
    pub fn new(terminator: Option<&[u8]>, is_cut: bool) -> Self {
        Self {
            terminator: terminator.map(Vec::from),
            gathered: Vec::new(),
            is_cut,
        }
    }

    /// Takes a byte, and returns the answer that it ends, unless that is blank or cut off.
    pub fn push(&mut self, byte: u8) -> Option<Vec<u8>> {
        if self.gathered.len() == MAX_ANSWER_BYTES {
            self.gathered.drain(..MAX_ANSWER_BYTES / 2);
            self.is_cut = true;
        }
        self.gathered.push(byte);
        let answer = match &self.terminator {
            Some(terminator) => self.gathered.strip_suffix(terminator.as_slice())?,
            None if matches!(byte, b'\r' | b'\n') => &self.gathered,
            None => return None,
        };
        let answer = answer.trim_ascii();
        let answer = (!self.is_cut && !answer.is_empty()).then(|| answer.to_vec());
        self.clear();
        answer
    }

    /// Whether an answer has begun and not ended.
    pub fn is_mid_answer(&self) -> bool {
        !self.gathered.trim_ascii().is_empty()
    }

    /// Discards any partial answer.
    pub fn clear(&mut self) {
        self.gathered.clear();
        self.is_cut = false;
    }
}

//! Splits an instrument's bytes into lines.

/// The longest answer.
const MAX_ANSWER_BYTES: usize = 64 * 1024;
const XON: u8 = 0x11;
const XOFF: u8 = 0x13;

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
        match &self.terminator {
            Some(terminator) => {
                let length = self.gathered.strip_suffix(terminator.as_slice())?.len();
                self.gathered.truncate(length);
            }
            None if is_line_end(&byte) => {}
            None => return None,
        }
        self.end()
    }

    /// Ends the present answer, and returns it unless it is blank or cut off.
    pub fn end(&mut self) -> Option<Vec<u8>> {
        let answer = self.unfinished();
        let answer = (!self.is_cut && !answer.is_empty()).then(|| answer.to_vec());
        self.gathered.clear();
        self.is_cut = false;
        answer
    }

    /// Returns the answer that has begun and not ended, without padding.
    pub fn unfinished(&self) -> &[u8] {
        without_padding(&self.gathered)
    }
}

/// Returns `text` without white space, NUL and flow control at its ends.
pub(super) fn without_padding(text: &[u8]) -> &[u8] {
    let is_text = |byte: &u8| !byte.is_ascii_whitespace() && !matches!(*byte, 0 | XON | XOFF);
    match (
        text.iter().position(is_text),
        text.iter().rposition(is_text),
    ) {
        (Some(first), Some(last)) => &text[first..=last],
        _ => &[],
    }
}

pub(super) fn is_line_end(byte: &u8) -> bool {
    matches!(byte, b'\r' | b'\n')
}

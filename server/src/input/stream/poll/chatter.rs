//! Recognises what an instrument sends around its answers: echoes, prompts and status lines.

use std::collections::VecDeque;

use super::Query;
use super::framer::{is_line_end, without_padding};

/// How many commands' echoes, and how many different status lines, are remembered.
const REMEMBERED: usize = 32;
const MAX_PROMPT_BYTES: usize = 32;
/// An error message has one of these, in lower case. The last is in SCPI's `-113,"…"`.
const ERROR_MARKS: &[&str] = &["err", "invalid", "unknown", "illegal", ",\""];

/// What has been learned about one instrument's chatter.
#[derive(Debug)]
pub(super) struct Chatter {
    /// The lines of all queries.
    queries: Vec<Vec<u8>>,
    /// Whether the instrument has echoed a query.
    echoes: bool,
    /// The lines of the commands that may still be echoed.
    commands: VecDeque<Vec<u8>>,
    /// The last prompt that had no line end, and so starts the next line.
    prompt: Option<Vec<u8>>,
    /// Lines without a reading that have come together with an answer.
    status_lines: VecDeque<Vec<u8>>,
}

impl Chatter {
    pub fn new(queries: &[Query]) -> Self {
        Self {
            queries: queries.iter().flat_map(|it| lines(&it.send)).collect(),
            echoes: false,
            commands: VecDeque::new(),
            prompt: None,
            status_lines: VecDeque::new(),
        }
    }

    /// Expects the echo of a command, which may look like a reading: `VOLT 12`.
    pub fn expect_echo(&mut self, command: &[u8]) {
        if self.echoes {
            lines(command).for_each(|line| remember(&mut self.commands, line));
        }
    }

    /// Stops expecting the echoes of commands.
    pub fn forget_commands(&mut self) {
        self.commands.clear();
    }

    /// Returns `text` without the prompts and echoes that it starts with.
    pub fn strip<'a>(&mut self, mut text: &'a [u8]) -> &'a [u8] {
        loop {
            text = self.without_prompts(text);
            let end = text.iter().position(is_line_end).unwrap_or(text.len());
            let (line, rest) = text.split_at(end);
            let line = line.trim_ascii();
            if let Some(index) = self.commands.iter().position(|sent| is_echo(line, sent)) {
                self.commands.remove(index);
            } else if self.queries.iter().any(|sent| is_echo(line, sent)) {
                self.echoes = true;
            } else if !is_bare_prompt(line) {
                return text;
            }
            text = without_padding(rest);
        }
    }

    /// Remembers `unfinished`, a line without its end that silence has followed, if it is a prompt.
    pub fn learn_prompt(&mut self, unfinished: &[u8]) {
        let rest = self.without_prompts(unfinished);
        if is_prompt(rest) {
            self.prompt = Some(rest.to_vec());
        }
    }

    /// Remembers a line without a reading that came together with an answer.
    pub fn learn_status_line(&mut self, line: Vec<u8>) {
        if !self.is_status_line(&line) {
            remember(&mut self.status_lines, line);
        }
    }

    pub fn is_status_line(&self, line: &[u8]) -> bool {
        self.status_lines.iter().any(|known| known == line)
    }

    pub fn without_prompts<'a>(&self, mut text: &'a [u8]) -> &'a [u8] {
        while let Some(rest) = self.prompt.as_deref().and_then(|it| text.strip_prefix(it)) {
            text = without_padding(rest);
        }
        text
    }
}

/// Whether `line` says that a query was not understood.
pub(super) fn is_error_message(line: &[u8]) -> bool {
    let line = String::from_utf8_lossy(line).to_lowercase();
    line.starts_with(['?', '!'])
        || !line.contains("no err") && ERROR_MARKS.iter().any(|mark| line.contains(mark))
}

/// Whether `line` is the echo of `sent`, perhaps after a prompt.
fn is_echo(line: &[u8], sent: &[u8]) -> bool {
    line.strip_suffix(sent)
        .is_some_and(|before| before.is_empty() || is_prompt(without_padding(before)))
}

/// Whether text without a line end looks like a prompt, such as `SCPI>`.
fn is_prompt(text: &[u8]) -> bool {
    match text {
        b":" | b"OK" => true,
        [b'<' | b'0'..=b'9', ..] => false,
        [.., b'>' | b'#' | b'$' | b'*'] => text.len() <= MAX_PROMPT_BYTES,
        _ => false,
    }
}

/// Whether a whole line is a prompt, such as `=>`. Fluke's `?>` and `!>` are error messages.
fn is_bare_prompt(line: &[u8]) -> bool {
    line.ends_with(b">") && !is_error_message(line) && line.iter().all(u8::is_ascii_punctuation)
}

fn lines(sent: &[u8]) -> impl Iterator<Item = Vec<u8>> {
    let lines = sent.split(is_line_end).map(<[u8]>::trim_ascii);
    lines.filter(|line| !line.is_empty()).map(Vec::from)
}

fn remember(lines: &mut VecDeque<Vec<u8>>, line: Vec<u8>) {
    lines.truncate(REMEMBERED - 1);
    lines.push_front(line);
}

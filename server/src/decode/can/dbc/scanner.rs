//! Splits a DBC file into words, numbers and quoted strings. Only a string can span lines.

use std::str::FromStr;

use crate::decode::can::database::Mistake;

pub struct Scanner<'a> {
    text: &'a str,
    at: usize,
    /// The number of the line that `at` is on, from 1.
    pub line: usize,
}

fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a str) -> Self {
        Self {
            text,
            at: 0,
            line: 1,
        }
    }

    fn rest(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.at..]
    }

    fn take_while(&mut self, wanted: impl Fn(u8) -> bool) -> &'a str {
        let start = self.at;
        self.at += self.rest().iter().take_while(|&&it| wanted(it)).count();
        &self.text[start..self.at]
    }

    /// Skips spaces and a `//` comment, and returns the next byte of this line.
    pub fn peek(&mut self) -> Option<u8> {
        self.take_while(|byte| matches!(byte, b' ' | b'\t'));
        if self.rest().starts_with(b"//") {
            self.skip_line();
        }
        let next = self.rest().first().copied();
        next.filter(|byte| !matches!(byte, b'\r' | b'\n'))
    }

    pub fn skip_line(&mut self) {
        self.take_while(|byte| !matches!(byte, b'\r' | b'\n'));
    }

    /// Skips empty lines, and returns whether a statement follows.
    pub fn next_statement(&mut self) -> bool {
        while self.peek().is_none() {
            let Some(&ending) = self.rest().first() else {
                return false;
            };
            self.line += usize::from(ending == b'\n');
            self.at += 1;
        }
        true
    }

    /// Skips a list of names, which may go on over indented lines.
    pub fn skip_names(&mut self) {
        self.skip_line();
        while self.next_statement() && self.text[..self.at].ends_with([' ', '\t']) {
            let start = self.at;
            self.take_while(|byte| is_in_word(byte) || matches!(byte, b' ' | b'\t'));
            if self.peek().is_some() {
                self.at = start;
                return;
            }
        }
    }

    /// Takes `sign` if it is next.
    pub fn take(&mut self, sign: u8) -> bool {
        let is_next = self.peek() == Some(sign);
        self.at += usize::from(is_next);
        is_next
    }

    pub fn expect(&mut self, sign: u8) -> Result<(), Mistake> {
        match self.take(sign) {
            true => Ok(()),
            false => Err(self.mistake(&format!("`{}`", char::from(sign)))),
        }
    }

    /// Takes the next word, if a word is next.
    pub fn optional_word(&mut self) -> Option<&'a str> {
        self.peek();
        Some(self.take_while(is_in_word)).filter(|word| !word.is_empty())
    }

    pub fn word(&mut self) -> Result<&'a str, Mistake> {
        self.optional_word().ok_or_else(|| self.mistake("a name"))
    }

    pub fn is_at_number(&mut self) -> bool {
        matches!(self.peek(), Some(b'0'..=b'9' | b'+' | b'-' | b'.'))
    }

    pub fn integer<T: FromStr>(&mut self) -> Result<T, Mistake> {
        self.number("a whole number", |byte| byte.is_ascii_digit())
    }

    pub fn float(&mut self) -> Result<f64, Mistake> {
        self.number("a number", |byte| {
            matches!(byte, b'0'..=b'9' | b'.' | b'e' | b'E' | b'+' | b'-')
        })
    }

    fn number<T: FromStr>(&mut self, what: &str, fits: impl Fn(u8) -> bool) -> Result<T, Mistake> {
        let has_sign = matches!(self.peek(), Some(b'+' | b'-'));
        let start = self.at;
        self.at += usize::from(has_sign);
        self.take_while(fits);
        self.text[start..self.at].parse().map_err(|_| {
            self.at = start;
            self.mistake(what)
        })
    }

    /// Takes a string in double quotes, in which `\"` does not end it.
    pub fn string(&mut self) -> Result<&'a str, Mistake> {
        self.expect(b'"')?;
        let rest = self.rest();
        let length = memchr::memchr_iter(b'"', rest)
            .find(|&end| !rest[..end].ends_with(b"\\"))
            .ok_or_else(|| self.mistake("a closing quote"))?;
        let string = &self.text[self.at..][..length];
        self.line += memchr::memchr_iter(b'\n', string.as_bytes()).count();
        self.at += length + 1;
        Ok(string)
    }

    /// Skips the rest of a statement that ends with a semicolon.
    pub fn skip_statement(&mut self) -> Result<(), Mistake> {
        loop {
            self.take_while(|byte| !matches!(byte, b'"' | b';' | b'\r' | b'\n'));
            if self.peek() != Some(b'"') {
                return self.expect(b';');
            }
            self.string()?;
        }
    }

    /// Says that `expected` is missing here, and quotes the line.
    pub fn mistake(&self, expected: &str) -> Mistake {
        let start = self.text[..self.at].rfind(['\r', '\n']);
        let start = start.map_or(0, |ending| ending + 1);
        let column = self.text[start..self.at].chars().count() + 1;
        let line = self.text[start..].lines().next().unwrap_or_default();
        let quoted = String::from_iter(line.trim().chars().take(60));
        Mistake {
            line: self.line,
            cause: format!(
                "this is not valid DBC, since column {column} should have {expected}: {quoted:?}"
            ),
        }
    }
}

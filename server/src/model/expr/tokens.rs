//! Splits an expression into numbers, names and symbols.

use std::sync::LazyLock;

use regex::Regex;

/// The smallest part of an expression.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Token<'a> {
    Number(f64),
    /// A channel, a glob or a range, without its quotes.
    Name(&'a str),
    /// A function's name with its opening bracket; the name is empty for a plain bracket.
    Open(&'a str),
    /// An operator in its usual spelling, a comma, or a closing bracket.
    Symbol(&'a str),
}

static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"(?x) ^(?:
          (?<number> (?:[0-9]+\.?[0-9]*|\.[0-9]+) (?:[eE][-+]?[0-9]+)? )
        | (?<word> \w (?:[\w.]|\{[0-9]+\.\.[0-9]+\})* )
        | (?<quoted> '[^']+' | "[^"]+" | `[^`]+` )
        | \*\* | && | \|\| | [<>=!]= | [-+*/%^<>!,()] )"#;
    Regex::new(pattern).expect("the pattern is valid")
});

/// A whole argument that no product could be: it has a `?`, or a `*` with no factor on one side.
static GLOB: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?x) ^(
          [\w.*?]* \? [\w.*?]*
        | \* [\w.*]* | [\w.*]* \*
        | [\w.*]* (?: \.\* | \*\.[^\W0-9] ) [\w.*]*
        ) \s* [,)]";
    Regex::new(pattern).expect("the pattern is valid")
});

/// The tokens of `text`, each with its spelling there.
pub(super) fn split(text: &str) -> Result<Vec<(Token<'_>, &str)>, String> {
    let mut tokens = Vec::new();
    let mut rest = text.trim_start();
    while !rest.is_empty() {
        let starts_argument = matches!(
            tokens.last(),
            Some((Token::Open(_) | Token::Symbol(","), _))
        );
        let glob = GLOB.captures(rest).and_then(|found| found.get(1));
        let (token, length) = match glob {
            Some(glob) if starts_argument && !is_product(glob.as_str()) => {
                (Token::Name(glob.as_str()), glob.len())
            }
            _ => first_token(rest)?,
        };
        tokens.push((token, &rest[..length]));
        rest = rest[length..].trim_start();
    }
    Ok(tokens)
}

/// Whether it starts like `2.*x`.
fn is_product(text: &str) -> bool {
    text.split_once('*')
        .is_some_and(|(left, right)| left.parse::<f64>().is_ok() && !right.is_empty())
}

fn first_token(text: &str) -> Result<(Token<'_>, usize), String> {
    let found = TOKEN.captures(text).ok_or_else(|| stray(text))?;
    let spelling = &text[..found[0].len()];
    let token = match spelling {
        "(" => Token::Open(""),
        "**" => Token::Symbol("^"),
        "and" | "AND" => Token::Symbol("&&"),
        "or" | "OR" => Token::Symbol("||"),
        "not" | "NOT" => Token::Symbol("!"),
        "pi" => Token::Number(std::f64::consts::PI),
        "true" => Token::Number(1.0),
        "false" => Token::Number(0.0),
        _ if found.name("number").is_some() => match spelling.parse::<f64>() {
            Ok(number) if number.is_finite() => Token::Number(number),
            _ => return Err(format!("{spelling} is too large a number")),
        },
        _ if found.name("quoted").is_some() => Token::Name(&spelling[1..spelling.len() - 1]),
        _ if found.name("word").is_some() => {
            match text[spelling.len()..].trim_start().strip_prefix('(') {
                Some(rest) => return Ok((Token::Open(spelling), text.len() - rest.len())),
                None => Token::Name(spelling),
            }
        }
        _ => Token::Symbol(spelling),
    };
    Ok((token, spelling.len()))
}

fn stray(text: &str) -> String {
    match text.chars().next().unwrap_or_default() {
        '=' => "`=` is no operator: compare with `==`".to_owned(),
        '&' | '|' => "write `and` or `or` between conditions".to_owned(),
        '–' | '—' | '−' => "that dash is no minus sign: write `-`".to_owned(),
        quote @ ('\'' | '"' | '`') => format!("a name opened with {quote} is empty or not closed"),
        other => format!("{other:?} is no operator: put a name that has it in 'quotes'"),
    }
}

//! Compiles an expression into a stack program with the shunting-yard algorithm, and explains
//! mistakes in the user's terms.
//!
//! It does not recurse, so deep nesting cannot overflow the stack.

use super::figures::Aggregate;
use super::functions::{self, Function, Precedence};
use super::memory::{Call, StatefulKind};
use super::program::{Program, Step};
use super::tokens::{self, Token};
use super::tuning::{Setting, Tuned};
use crate::base::names::NamePattern;

/// The most operands that ranges may expand to.
const MAX_OPERANDS: usize = 256;
/// The most stateful functions in one expression, which bounds its memory.
const MAX_CALLS: usize = 16;

/// A value that an expression reads.
#[derive(Clone, Debug, PartialEq)]
pub enum Operand {
    /// One channel's value.
    Channel(String),
    /// One figure for all the channels that fit a glob, except the one being computed.
    Aggregate(Aggregate, NamePattern),
}

/// The inside of a pair of brackets, or the whole expression.
struct Group<'a> {
    name: &'a str,
    function: Function,
    /// The arguments that are complete.
    arguments: usize,
    has_glob: bool,
    /// Its first token and its first step.
    start: (usize, usize),
    /// The literals after a function's value, such as the length of its window.
    settings: Vec<Setting>,
    /// The operator stack: those that still need their right operand, lowest precedence first.
    waiting: Vec<(Precedence, Step)>,
}

struct Parser<'a> {
    program: Program,
    operands: Vec<Operand>,
    calls: Vec<Call>,
    group: Group<'a>,
    outer_groups: Vec<Group<'a>>,
    /// Whether an odd number of minus signs waits for its value.
    negative: bool,
}

/// Returns the program, the operands that it reads, and its calls of stateful functions.
pub(super) fn parse(text: &str) -> Result<(Program, Vec<Operand>, Vec<Call>), String> {
    let tokens = tokens::split(text)?;
    let mut parser = Parser {
        program: Program::default(),
        operands: Vec::new(),
        calls: Vec::new(),
        group: Group::new("", (0, 0))?,
        outer_groups: Vec::new(),
        negative: false,
    };
    let (mut wants_value, mut starts_argument, mut previous) = (true, true, "");
    for (index, &(token, spelling)) in tokens.iter().enumerate() {
        let next = tokens.get(index + 1).map(|&(token, _)| token);
        match (wants_value, token) {
            (true, _) if let Some(tuned) = parser.group.wants_setting() => {
                let group = &mut parser.group;
                if !matches!(next, None | Some(Token::Symbol("," | ")"))) {
                    return Err(group.wrong_count());
                }
                group.settings.push(tuned.setting(group.name, token)?);
            }
            (true, Token::Symbol("+")) => {}
            (true, Token::Symbol("-")) => parser.negative = !parser.negative,
            (true, Token::Symbol("!")) => parser.not()?,
            (true, Token::Symbol(_)) => {
                return Err(format!("a value is missing before `{spelling}`"));
            }
            (true, Token::Number(number)) => parser.value(Step::Number(number)),
            (true, Token::Name(name)) => {
                let ends_argument = matches!(next, Some(Token::Symbol("," | ")")));
                parser.name(name, starts_argument && ends_argument)?;
            }
            (true, Token::Open(function)) => parser.open(function, index)?,
            (false, Token::Symbol(")")) => parser.close(&tokens[..=index])?,
            (false, Token::Symbol(",")) => parser.comma()?,
            (false, Token::Symbol(symbol))
                if let Some((precedence, apply)) = functions::operator(symbol) =>
            {
                parser.operator(precedence, Step::Binary(apply))?;
            }
            (false, _) => {
                return Err(format!(
                    "an operator is missing between `{previous}` and `{spelling}`: \
                     add one, or put a whole name in 'quotes'"
                ));
            }
        }
        wants_value = matches!(token, Token::Open(_) | Token::Symbol(_)) && spelling != ")";
        starts_argument = matches!(token, Token::Open(_) | Token::Symbol(","));
        previous = spelling;
    }
    if tokens.is_empty() {
        Err("it is empty: write one such as \"volts * amps\"".to_owned())
    } else if wants_value {
        Err(format!("a value is missing after `{previous}`"))
    } else if !parser.outer_groups.is_empty() {
        Err("a `(` is not closed: add a `)`".to_owned())
    } else if parser.calls.len() > MAX_CALLS {
        Err(format!(
            "over {MAX_CALLS} of its functions remember: split it into several channels"
        ))
    } else {
        parser.program.is_boolean = match parser.group.waiting.first() {
            Some((loosest, _)) => *loosest <= Precedence::Comparison,
            None => tokens[0].0 == Token::Open("bit"),
        };
        parser.end_argument();
        Ok((parser.program, parser.operands, parser.calls))
    }
}

impl<'a> Parser<'a> {
    fn last_precedence(&self) -> Option<Precedence> {
        self.group.waiting.last().map(|&(precedence, _)| precedence)
    }

    /// Applies the pending minus signs to the value that starts here.
    fn sign(&mut self) {
        if std::mem::take(&mut self.negative) {
            let precedence = match self.last_precedence() {
                Some(Precedence::Power) => Precedence::Exponent,
                _ => Precedence::Sign,
            };
            // Unlike `-value`, this makes no negative zero, which would turn `atan2` half a circle.
            let negate = Step::Unary(|value| 0.0 - value);
            self.group.waiting.push((precedence, negate));
        }
    }

    fn value(&mut self, step: Step) {
        self.sign();
        self.program.push(step);
    }

    fn not(&mut self) -> Result<(), String> {
        if self.negative || self.last_precedence() >= Some(Precedence::Not) {
            return Err(
                "this `not` is ambiguous: put it in brackets with its condition".to_owned(),
            );
        }
        let not = Step::Unary(|value| f64::from(value == 0.0));
        self.group.waiting.push((Precedence::Not, not));
        Ok(())
    }

    fn operator(&mut self, precedence: Precedence, step: Step) -> Result<(), String> {
        let waiting = &mut self.group.waiting;
        while let Some((earlier, step)) = waiting.pop_if(|(earlier, _)| *earlier >= precedence) {
            if (earlier, precedence) == (Precedence::Comparison, Precedence::Comparison) {
                return Err("comparisons do not chain: write `a < b and b < c`".to_owned());
            }
            self.program.push(step);
        }
        waiting.push((precedence, step));
        Ok(())
    }

    fn operand(&mut self, operand: Operand) {
        let known = self.operands.iter().position(|other| *other == operand);
        self.value(Step::Operand(known.unwrap_or(self.operands.len())));
        if known.is_none() {
            self.operands.push(operand);
        }
    }

    fn name(&mut self, name: &str, is_whole_argument: bool) -> Result<(), String> {
        let patterns = NamePattern::expand(name)?;
        if let [NamePattern::Exact(exact)] = &patterns[..] {
            self.operand(Operand::Channel(exact.clone()));
            return Ok(());
        }
        let (Function::Aggregate(aggregate, _), true) = (self.group.function, is_whole_argument)
        else {
            return Err(format!(
                "`{name}` is many channels: put it alone in min(), max(), sum() or mean()"
            ));
        };
        if self.operands.len() + patterns.len() > MAX_OPERANDS {
            return Err(format!("`{name}` is too many names: use a glob with `*`"));
        }
        for (index, pattern) in patterns.into_iter().enumerate() {
            if index > 0 {
                self.comma()?;
            }
            self.group.has_glob |= pattern.exact().is_none();
            self.operand(match pattern {
                NamePattern::Exact(exact) => Operand::Channel(exact),
                glob @ NamePattern::Glob(_) => Operand::Aggregate(aggregate, glob),
            });
        }
        Ok(())
    }

    fn open(&mut self, function: &'a str, token: usize) -> Result<(), String> {
        self.sign();
        let group = Group::new(function, (token, self.program.steps().len()))?;
        let outer = std::mem::replace(&mut self.group, group);
        self.outer_groups.push(outer);
        Ok(())
    }

    fn end_argument(&mut self) {
        while let Some((_, step)) = self.group.waiting.pop() {
            self.program.push(step);
        }
        self.group.arguments += 1;
        self.program
            .push(match (self.group.function, self.group.arguments) {
                (Function::Unary(apply), 1) => Step::Unary(apply),
                (Function::Binary(apply), 2) => Step::Binary(apply),
                (Function::Aggregate(_, join), 2..) => Step::Binary(join),
                (Function::Clamp, 2) => Step::Binary(f64::max),
                (Function::Clamp, 3) => Step::Binary(f64::min),
                (Function::If, 3) => Step::Choose,
                _ => return,
            });
    }

    fn remember(&mut self, kind: StatefulKind, group: &Group<'_>, tokens: &[(Token<'_>, &str)]) {
        let (first_token, first_step) = group.start;
        let steps = self.program.steps()[first_step..].iter();
        let operands = steps.filter_map(|step| match step {
            Step::Operand(operand) => Some(*operand),
            _ => None,
        });
        self.calls.push(Call {
            kind,
            text: tokens[first_token..].iter().map(|token| token.1).collect(),
            operands: operands.collect(),
        });
        self.program.push(Step::Recall(self.calls.len() - 1));
    }

    fn comma(&mut self) -> Result<(), String> {
        self.end_argument();
        match self.group.function.arity() {
            Some(arity) if arity == self.group.arguments => Err(self.group.wrong_count()),
            _ => Ok(()),
        }
    }

    /// `tokens` end with the bracket.
    fn close(&mut self, tokens: &[(Token<'_>, &str)]) -> Result<(), String> {
        let outer = self
            .outer_groups
            .pop()
            .ok_or("a `)` has no `(`: remove it")?;
        self.end_argument();
        let group = std::mem::replace(&mut self.group, outer);
        match group.function {
            Function::Remember(kind) => self.remember(kind, &group, tokens),
            Function::Tuned(tuned) => {
                self.remember(tuned.with(group.name, &group.settings)?, &group, tokens);
            }
            _ => {}
        }
        match (group.function, group.arguments, group.has_glob) {
            (Function::Aggregate(..), 1, false) => Err(group.wrong_count()),
            (Function::Aggregate(Aggregate::Mean, _), 2.., true) => {
                Err("mean() takes one glob or a list of values, not both".to_owned())
            }
            (Function::Aggregate(Aggregate::Mean, _), count, false) => {
                self.program.push(Step::Number(count as f64));
                self.program.push(Step::Binary(|sum, count| sum / count));
                Ok(())
            }
            (function, count, _) if function.arity() > Some(count) => Err(group.wrong_count()),
            _ => Ok(()),
        }
    }
}

impl<'a> Group<'a> {
    fn new(name: &'a str, start: (usize, usize)) -> Result<Self, String> {
        Ok(Self {
            name,
            function: Function::named(name)?,
            arguments: 0,
            has_glob: false,
            start,
            settings: Vec::new(),
            waiting: Vec::new(),
        })
    }

    /// Returns the function, if its next argument is a setting.
    fn wants_setting(&self) -> Option<Tuned> {
        match self.function {
            Function::Tuned(tuned) if self.arguments > 0 => Some(tuned),
            _ => None,
        }
    }

    fn wrong_count(&self) -> String {
        match (self.name, self.function.arity()) {
            ("", _) => "a comma stands outside a function: write decimals with a point".to_owned(),
            (name, _) if let Function::Tuned(tuned) = self.function => tuned.usage(name),
            (name, Some(1)) => format!("{name}() takes one value"),
            (name, Some(count)) => format!("{name}() takes {count} values"),
            (name, None) => format!(
                "{name}() takes several values or a glob, as in {name}(a, b) or {name}('cell*v')"
            ),
        }
    }
}

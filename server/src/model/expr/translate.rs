//! Rewrites an expression for `exmex`: operands become numbered variables, and the commas of a
//! call become operators, so `max(a, b.c)` is `( {0000} @max {0001} )`.

use super::operators::unary_functions;
use super::tokens::{self, Token};
use super::{Aggregate, Operand};
use crate::base::names::NamePattern;
use crate::base::names::nearest;

/// The functions of a fixed number of arguments, with what stands for each comma.
const FIXED: [(&str, &[&str]); 5] = [
    ("if", &["@then", "@else"]),
    ("clamp", &["@max", "@min"]),
    ("pow", &["@pow"]),
    ("atan2", &["@atan2"]),
    ("hypot", &["@hypot"]),
];

/// The functions of any number of arguments, with what stands for their commas.
const AGGREGATES: [(&str, Aggregate, &str); 4] = [
    ("min", Aggregate::Min, "@min"),
    ("max", Aggregate::Max, "@max"),
    ("sum", Aggregate::Sum, "@plus"),
    ("mean", Aggregate::Mean, "@plus"),
];

/// The inside of a pair of brackets, or the whole expression.
#[derive(Default)]
struct Group<'a> {
    function: &'a str,
    aggregate: Option<(Aggregate, &'static str)>,
    separators: &'static [&'static str],
    commas: usize,
    has_glob: bool,
    has_comparison: bool,
}

#[derive(Default)]
struct Translation<'a> {
    words: Vec<String>,
    operands: Vec<Operand>,
    group: Group<'a>,
    outer_groups: Vec<Group<'a>>,
    /// Whether an odd number of minus signs waits for its value.
    negative: bool,
}

/// The text for `exmex`, and the operands in the order of its variables.
pub(super) fn translate(text: &str) -> Result<(String, Vec<Operand>), String> {
    let tokens = tokens::split(text)?;
    let mut out = Translation::default();
    let (mut wants_value, mut starts_argument, mut previous) = (true, true, "");
    for (index, &(token, spelling)) in tokens.iter().enumerate() {
        match (wants_value, token) {
            (true, Token::Symbol("+")) => {}
            (true, Token::Symbol("-")) => out.negative = !out.negative,
            (true, Token::Symbol("!")) => out.not()?,
            (true, Token::Symbol(_)) => {
                return Err(format!("a value is missing before `{spelling}`"));
            }
            (true, Token::Number(number)) => out.value(number.to_string()),
            (true, Token::Name(name)) => {
                let next = tokens.get(index + 1);
                let ends_argument = matches!(next, Some((Token::Symbol("," | ")"), _)));
                out.name(name, starts_argument && ends_argument)?;
            }
            (true, Token::Open(function)) => out.open(function)?,
            (false, Token::Symbol(")")) => out.close()?,
            (false, Token::Symbol(",")) => out.comma()?,
            (false, Token::Symbol(symbol)) if symbol != "!" => out.operator(symbol)?,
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
    } else if !out.outer_groups.is_empty() {
        Err("a `(` is not closed: add a `)`".to_owned())
    } else {
        Ok((out.words.join(" "), out.operands))
    }
}

impl<'a> Translation<'a> {
    fn push(&mut self, word: &str) {
        self.words.push(word.to_owned());
    }

    fn last_word(&self) -> &str {
        self.words.last().map_or("(", String::as_str)
    }

    /// Writes the first word of a value, after its sign.
    fn value(&mut self, word: String) {
        // A unary operator binds tightest in `exmex`, which would make `-x^2` positive.
        if std::mem::take(&mut self.negative) {
            let is_exponent = self.last_word() == "^";
            self.push(if is_exponent { "@negated" } else { "0 @minus" });
        }
        self.words.push(word);
    }

    fn not(&mut self) -> Result<(), String> {
        let last = self.last_word();
        if self.negative || !(last.ends_with(['(', '&', '|']) || last.starts_with('@')) {
            return Err(
                "this `not` is ambiguous: put it in brackets with its condition".to_owned(),
            );
        }
        self.push("0 @not");
        Ok(())
    }

    fn operand(&mut self, operand: Operand) {
        let known = self.operands.iter().position(|other| *other == operand);
        let index = known.unwrap_or(self.operands.len());
        if known.is_none() {
            self.operands.push(operand);
        }
        // `exmex` takes its variables in the order of their names.
        self.value(format!("{{{index:08}}}"));
    }

    fn name(&mut self, name: &str, is_whole_argument: bool) -> Result<(), String> {
        let patterns = NamePattern::expand(name)?;
        if let [NamePattern::Exact(exact)] = &patterns[..] {
            self.operand(Operand::Channel(exact.clone()));
            return Ok(());
        }
        let Some((aggregate, _)) = self.group.aggregate.filter(|_| is_whole_argument) else {
            return Err(format!(
                "`{name}` is many channels: put it alone in min(), max(), sum() or mean()"
            ));
        };
        if self.operands.len() + patterns.len() > 256 {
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

    fn open(&mut self, function: &'a str) -> Result<(), String> {
        let mut group = Group {
            function,
            ..Group::default()
        };
        let mut prefix = "";
        if let Some(&(_, aggregate, separator)) = AGGREGATES.iter().find(|f| f.0 == function) {
            group.aggregate = Some((aggregate, separator));
        } else if let Some(&(_, separators)) = FIXED.iter().find(|f| f.0 == function) {
            group.separators = separators;
        } else if unary_functions().iter().any(|f| f.repr() == function) {
            prefix = function;
        } else if !function.is_empty() {
            return Err(unknown_function(function));
        }
        self.value(format!("{prefix} ("));
        self.outer_groups
            .push(std::mem::replace(&mut self.group, group));
        Ok(())
    }

    fn comma(&mut self) -> Result<(), String> {
        let separator = match self.group.aggregate {
            Some((_, separator)) => Some(separator),
            None => self.group.separators.get(self.group.commas).copied(),
        };
        self.push(separator.ok_or_else(|| self.group.wrong_count())?);
        self.group.commas += 1;
        self.group.has_comparison = false;
        Ok(())
    }

    fn close(&mut self) -> Result<(), String> {
        let outer = self
            .outer_groups
            .pop()
            .ok_or("a `)` has no `(`: remove it")?;
        let group = std::mem::replace(&mut self.group, outer);
        match group.aggregate {
            None if group.commas < group.separators.len() => return Err(group.wrong_count()),
            Some(_) if group.commas == 0 && !group.has_glob => {
                return Err(format!(
                    "{0}() takes several values or a glob, as in {0}(a, b) or {0}('cell*v')",
                    group.function
                ));
            }
            Some((Aggregate::Mean, _)) if group.commas > 0 && group.has_glob => {
                return Err("mean() takes one glob or a list of values, not both".to_owned());
            }
            Some((Aggregate::Mean, _)) => self.push(&format!("@over {}", group.commas + 1)),
            _ => {}
        }
        self.push(")");
        Ok(())
    }

    fn operator(&mut self, symbol: &str) -> Result<(), String> {
        match symbol {
            "&&" | "||" => self.group.has_comparison = false,
            "<" | "<=" | ">" | ">=" | "==" | "!=" if self.group.has_comparison => {
                return Err("comparisons do not chain: write `a < b and b < c`".to_owned());
            }
            "<" | "<=" | ">" | ">=" | "==" | "!=" => self.group.has_comparison = true,
            _ => {}
        }
        self.push(symbol);
        Ok(())
    }
}

impl Group<'_> {
    fn wrong_count(&self) -> String {
        match (self.function, self.separators.len()) {
            ("", _) => "a comma stands outside a function: write decimals with a point".to_owned(),
            (function, 0) => format!("{function}() takes one value"),
            (function, commas) => format!("{function}() takes {} values", commas + 1),
        }
    }
}

fn unknown_function(name: &str) -> String {
    let unary = unary_functions();
    let known: Vec<&str> = (AGGREGATES.iter().map(|function| function.0))
        .chain(FIXED.iter().map(|function| function.0))
        .chain(unary.iter().map(|function| function.repr()))
        .collect();
    let mend = match (name, nearest(name, known.iter().copied())) {
        ("log", _) => "write ln() or log10()".to_owned(),
        ("avg" | "average", _) => "did you mean mean()?".to_owned(),
        (_, Some(nearest)) => format!("did you mean {nearest}()?"),
        (_, None) => format!("there are {}", known.join(", ")),
    };
    format!("there is no function {name}(): {mend}")
}

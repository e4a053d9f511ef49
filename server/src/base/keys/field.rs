//! One value of the bench file, read as the type that its key takes.

use std::fmt::Display;
use std::net::{IpAddr, SocketAddr};
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::time::Duration;

use axum::http::Uri;
use data_encoding::HEXUPPER;
use ipnet::IpNet;
use serde::de::DeserializeOwned;
use serde::de::value::{Error, StrDeserializer};
use toml::Spanned;
use toml::de::DeValue;

use super::address::parse_address;
use super::problem::{Place, Problem, Result};
use crate::base::names::MAX_NAME_BYTES;
use crate::base::number::plain;

/// The longest duration: ten years, which is as good as never and safe to add to any clock.
pub const LONGEST: Duration = Duration::from_secs(10 * 365 * 24 * 3600);

/// A value with its key and its position in the file. Each method reads it as one type, or says
/// what is wrong.
#[derive(Clone, Copy)]
pub struct Field<'a> {
    pub key: &'a str,
    pub value: &'a Spanned<DeValue<'a>>,
}

impl<'a> Field<'a> {
    pub fn offset(self) -> usize {
        self.value.span().start
    }

    /// Returns a problem whose message is the key followed by `rest`.
    pub fn problem(self, rest: impl Display) -> Problem {
        self.place().problem(rest)
    }

    pub fn place(self) -> Place<'a> {
        Place {
            key: self.key,
            offset: self.offset(),
        }
    }

    /// Returns a problem whose message is a sentence of its own.
    pub fn invalid(self, sentence: impl Display) -> Problem {
        Problem {
            offset: self.offset(),
            message: format!("in `{}`, {sentence}", self.key),
        }
    }

    /// Returns a type error. It names the type that was found and not the value, which might be a
    /// password.
    pub fn wrong_type(self, wanted: &str, fix: &str) -> Problem {
        let found = match self.value.get_ref() {
            DeValue::String(_) => "text",
            DeValue::Integer(_) | DeValue::Float(_) => "a number",
            DeValue::Boolean(_) => "true or false",
            DeValue::Datetime(_) => "a date",
            DeValue::Array(_) => "a list",
            DeValue::Table(_) => "a table",
        };
        self.problem(format_args!("must be {wanted}, not {found}: {fix}"))
    }

    pub fn as_str(self) -> Option<&'a str> {
        self.value.get_ref().as_str()
    }

    pub fn is_table(self) -> bool {
        self.value.get_ref().is_table()
    }

    /// Returns the items of a list. Any other value counts as a list of one.
    pub fn items(self) -> impl Iterator<Item = Self> {
        let values = match self.value.get_ref() {
            DeValue::Array(values) => &values[..],
            _ => std::slice::from_ref(self.value),
        };
        values.iter().map(move |value| Self { value, ..self })
    }

    pub fn str(self) -> Result<&'a str> {
        self.as_str()
            .ok_or_else(|| self.wrong_type("text", "put it in \"quotes\""))
    }

    pub fn text(self) -> Result<String> {
        self.str().map(str::to_owned)
    }

    /// Reads text that is not empty.
    pub fn filled(self) -> Result<String> {
        match self.str()? {
            "" => Err(self.problem("is empty: fill it in")),
            text => Ok(text.to_owned()),
        }
    }

    /// Reads one line of text for display, with no control characters.
    pub fn line(self, max_bytes: usize) -> Result<String> {
        let text = self.str()?;
        if text.len() > max_bytes {
            Err(self.problem(format_args!("is over {max_bytes} bytes: shorten it")))
        } else if text.contains(char::is_control) {
            Err(self.problem("has a line end or a control character: remove it"))
        } else {
            Ok(text.to_owned())
        }
    }

    /// Reads a name: one line that is neither empty nor longer than a channel's name may be.
    pub fn name(self) -> Result<String> {
        self.filled()?;
        self.line(MAX_NAME_BYTES)
    }

    /// Reads one or more bytes in hexadecimal, as in `"AA 55"`, `"aa55"` or `"0xAA, 0x55"`.
    pub fn hex(self) -> Result<Vec<u8>> {
        let text = self.str()?.to_ascii_uppercase();
        let words = text.split([' ', '\t', '\n', ',', ':']);
        let groups = words.map(|word| {
            HEXUPPER
                .decode(word.strip_prefix("0X").unwrap_or(word).as_bytes())
                .ok()
        });
        let bytes = groups
            .collect::<Option<Vec<_>>>()
            .map(|groups| groups.concat());
        bytes.filter(|bytes| !bytes.is_empty()).ok_or_else(|| {
            self.problem("must be bytes of two hexadecimal digits each: write it as \"AA 55\"")
        })
    }

    pub fn flag(self) -> Result<bool> {
        let flag = self.value.get_ref().as_bool();
        flag.ok_or_else(|| self.wrong_type("true or false", "write one of them, without quotes"))
    }

    pub fn number(self) -> Result<f64> {
        let number = match self.value.get_ref() {
            DeValue::Integer(integer) => i128::from_str_radix(integer.as_str(), integer.radix())
                .map(|whole| whole as f64)
                .ok(),
            DeValue::Float(float) => float.as_str().parse().ok(),
            _ => return Err(self.wrong_type("a number", "write one such as 2.5, without quotes")),
        };
        let finite = number.filter(|number: &f64| number.is_finite());
        finite.ok_or_else(|| self.problem("must be a finite number: write one such as 2.5"))
    }

    /// Reads a whole number within `range`.
    pub fn whole(self, range: RangeInclusive<u32>) -> Result<u32> {
        let (number, (low, high)) = (self.number()?, range.into_inner());
        if number.fract() != 0.0 || number < low.into() || number > high.into() {
            let fix = format!("write a whole number from {low} to {high}");
            return Err(self.problem(format_args!("cannot be {}: {fix}", plain(number))));
        }
        Ok(number as u32)
    }

    /// Reads a duration such as `"250ms"`. Only 0 needs no unit.
    pub fn duration(self) -> Result<Duration> {
        const FIX: &str = "write it in quotes with a unit, as in \"250ms\", \"2s\" or \"5m\"";
        let text = match (self.as_str(), self.number()) {
            (Some(text), _) => text,
            (_, Ok(0.0)) => return Ok(Duration::ZERO),
            _ => return Err(self.wrong_type("a time", FIX)),
        };
        // To `humantime`, a capital M is a month.
        match humantime::parse_duration(&text.trim().to_lowercase()) {
            Ok(duration) if duration <= LONGEST => Ok(duration),
            Ok(_) => Err(self.problem("is over ten years: shorten it")),
            Err(_) => Err(self.problem(format_args!("cannot be \"{text:.32}\": {FIX}"))),
        }
    }

    /// Reads a duration of at least `millis` milliseconds.
    pub fn interval(self, millis: u64) -> Result<Duration> {
        let duration = self.duration()?;
        if duration < Duration::from_millis(millis) {
            return Err(self.problem(format_args!("is too short: write \"{millis}ms\" or more")));
        }
        Ok(duration)
    }

    /// Reads an [`interval`](Self::interval), or `None` for the word `"never"`.
    pub fn interval_or_never(self, millis: u64) -> Result<Option<Duration>> {
        if self
            .as_str()
            .is_some_and(|text| text.trim().eq_ignore_ascii_case("never"))
        {
            return Ok(None);
        }
        self.interval(millis).map(Some).map_err(|problem| Problem {
            message: problem.message + ", or write \"never\"",
            ..problem
        })
    }

    /// Reads one of an enum's lower-case names, written in any case.
    pub fn choice<T: DeserializeOwned>(self) -> Result<T> {
        let word = self.line(64)?.to_lowercase();
        T::deserialize(StrDeserializer::<Error>::new(&word)).map_err(|error| {
            let error = error.to_string();
            let choices = error.rsplit_once("expected ").map_or("", |parts| parts.1);
            self.problem(format_args!("cannot be {word:?}: write {choices}"))
        })
    }

    /// Reads text, or a port number as text.
    pub fn text_or_port(self) -> Result<String> {
        match self.value.get_ref() {
            DeValue::Integer(_) => Ok(self.whole(0..=65535)?.to_string()),
            _ => self.line(256),
        }
    }

    pub fn address(self) -> Result<SocketAddr> {
        parse_address(&self.text_or_port()?).map_err(|error| self.invalid(error))
    }

    /// Reads a URL of `scheme` or of its TLS form. The error does not repeat it, as it may hold a
    /// secret.
    pub fn url(self, scheme: &str) -> Result<String> {
        let text = self.str()?.trim();
        let is_usable = text.parse::<Uri>().is_ok_and(|uri| {
            let given = uri.scheme_str().unwrap_or_default();
            let host = uri.host().unwrap_or_default();
            let ends_in_host = uri
                .authority()
                .is_some_and(|all| all.as_str().ends_with(host));
            let has_usable_port = ends_in_host || uri.port_u16().is_some_and(|port| port > 0);
            given.strip_suffix('s').unwrap_or(given) == scheme
                && !host.is_empty()
                && has_usable_port
        });
        is_usable.then(|| text.to_owned()).ok_or_else(|| {
            self.problem(format_args!(
                "is no usable URL: write {scheme}://HOST[:PORT], or {scheme}s:// for TLS"
            ))
        })
    }

    /// Reads an IP address, or a network in CIDR notation.
    pub fn network(self) -> Result<IpNet> {
        let text = self.line(64)?;
        let network = text
            .parse()
            .or_else(|_| text.parse::<IpAddr>().map(IpNet::from));
        network.map_err(|_| {
            self.problem(format_args!(
                "cannot hold {text:?}: write \"192.0.2.7\" or \"192.0.2.0/24\""
            ))
        })
    }

    /// Reads a size: a number of bytes, or text such as `"32MB"`.
    pub fn size(self) -> Result<u64> {
        let bytes = match self.as_str() {
            Some(text) => parse_size(text),
            None => Some(self.number()?),
        };
        let bytes = bytes.filter(|&bytes| bytes >= 1000.0);
        bytes.map(|bytes| bytes as u64).ok_or_else(|| {
            self.problem("must be a size of 1 kB or more: write one such as \"32MB\"")
        })
    }

    /// Reads a path. A relative one starts from `folder`, and `~/` from the home folder.
    pub fn path(self, folder: &Path) -> Result<PathBuf> {
        let text = self.filled()?;
        if text.contains(char::is_control) {
            return Err(self.problem("has a \\ escape: put a Windows path in 'single quotes'"));
        }
        let in_home = text.strip_prefix("~/").zip(dirs::home_dir());
        Ok(in_home.map_or_else(|| folder.join(&text), |(rest, home)| home.join(rest)))
    }

    /// Reads a serial port's path. A Windows port such as `COM3` is in no folder.
    pub fn port(self, folder: &Path) -> Result<PathBuf> {
        match self.str()? {
            port if is_com_port(port) => Ok(port.into()),
            _ => self.path(folder),
        }
    }
}

pub fn is_com_port(text: &str) -> bool {
    let text = text.to_ascii_uppercase();
    text.strip_prefix("COM")
        .is_some_and(|number| number.parse::<u16>().is_ok())
}

fn parse_size(text: &str) -> Option<f64> {
    let (number, unit) = text.split_at(text.find(char::is_alphabetic)?);
    let factor: u32 = match unit.trim().to_lowercase().as_str() {
        "b" => 1,
        "kb" => 1000,
        "mb" => 1_000_000,
        "gb" => 1_000_000_000,
        "kib" => 1 << 10,
        "mib" => 1 << 20,
        "gib" => 1 << 30,
        _ => return None,
    };
    Some(number.trim().parse::<f64>().ok()? * f64::from(factor))
}

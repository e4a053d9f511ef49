//! The command-line options that say how to read an ambiguous log.

use encoding_rs::Encoding;

use crate::decode::TimeUnit;

/// The order of day, month and year.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum DateOrder {
    Dmy,
    Mdy,
    Ymd,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum DecimalMark {
    Point,
    Comma,
}

/// Options that resolve ambiguities in a log.
#[derive(Clone, Copy, Debug, Default, clap::Args)]
#[command(next_help_heading = "Where a log is ambiguous")]
pub(crate) struct FormatOptions {
    /// Whether 01/02/2026 has the day or the month first, or 26/03/14 the year
    #[arg(long, value_name = "ORDER")]
    pub dates: Option<DateOrder>,
    /// What the time column counts [default: the unit in its heading, or seconds]
    #[arg(long, value_name = "UNIT")]
    pub time_unit: Option<TimeUnit>,
    /// The decimal mark, which settles 1,234 and 1.234
    #[arg(long, value_name = "MARK")]
    pub decimal: Option<DecimalMark>,
    /// The encoding of a file without a byte-order mark [default: utf-8]
    #[arg(long, value_name = "NAME", value_parser = parse_encoding)]
    pub encoding: Option<&'static Encoding>,
}

fn parse_encoding(label: &str) -> Result<&'static Encoding, &'static str> {
    Encoding::for_label(label.as_bytes()).ok_or("write one such as windows-1252, shift_jis or gbk")
}

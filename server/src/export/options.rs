//! The choices of an export. They have the same names as flags and as the keys of a download's query.

use std::time::Duration;

use clap::ValueEnum;

const EVERY: std::ops::RangeInclusive<Duration> =
    Duration::from_micros(1)..=Duration::from_secs(366 * 24 * 3600);

#[derive(Clone, Copy, Debug, Default, PartialEq, ValueEnum)]
pub(crate) enum Format {
    #[default]
    Csv,
    Parquet,
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub(crate) enum Shape {
    Wide,
    Long,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, ValueEnum)]
pub(crate) enum Take {
    #[default]
    Mean,
    Last,
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub(crate) enum TimeBase {
    Clock,
    Elapsed,
}

/// What the user chose. `None` leaves the choice to the command or the route.
#[derive(Clone, Copy, Debug, Default, PartialEq, clap::Args)]
pub(crate) struct ExportOptions {
    /// The kind of file [default: parquet if the output's name ends so, else csv]
    #[arg(long)]
    pub format: Option<Format>,
    /// A column for each channel, or a row for each sample [default: wide]
    #[arg(long)]
    pub shape: Option<Shape>,
    /// Give each channel one value in each interval, such as 100ms [default: every sample]
    #[arg(long, value_name = "TIME", value_parser = parse_every)]
    pub every: Option<Duration>,
    /// Which value an interval gets [default: mean]
    #[arg(long, requires = "every")]
    pub take: Option<Take>,
    /// Dates and times in UTC, or seconds since the start [default: as in the log]
    #[arg(long)]
    pub time: Option<TimeBase>,
}

impl ExportOptions {
    /// Reads the options among the keys and values of a query. Other keys and empty values are ignored.
    pub fn from_query(query: &str) -> Result<Self, String> {
        let mut options = Self::default();
        for (key, value) in form_urlencoded::parse(query.as_bytes()) {
            let set = match &*key {
                _ if value.is_empty() => Ok(()),
                "format" => choice(&value).map(|it| options.format = Some(it)),
                "shape" => choice(&value).map(|it| options.shape = Some(it)),
                "every" => parse_every(&value).map(|it| options.every = Some(it)),
                "take" => choice(&value).map(|it| options.take = Some(it)),
                "time" => choice(&value).map(|it| options.time = Some(it)),
                _ => Ok(()),
            };
            set.map_err(|fix| format!("`{key}` cannot be {value:.40?}: {fix}"))?;
        }
        if options.take.is_some() && options.every.is_none() {
            return Err("`take` needs an interval, as in every=100ms".to_owned());
        }
        Ok(options)
    }
}

impl Format {
    pub fn extension(self) -> &'static str {
        match self {
            Self::Csv => "csv",
            Self::Parquet => "parquet",
        }
    }

    pub fn media_type(self) -> &'static str {
        match self {
            Self::Csv => "text/csv; charset=utf-8",
            Self::Parquet => "application/vnd.apache.parquet",
        }
    }
}

fn choice<T: ValueEnum>(text: &str) -> Result<T, String> {
    T::from_str(text, false).map_err(|_| {
        let values = T::value_variants().iter().filter_map(T::to_possible_value);
        let names = Vec::from_iter(values.map(|value| value.get_name().to_owned()));
        format!("write {}", names.join(" or "))
    })
}

fn parse_every(text: &str) -> Result<Duration, String> {
    // To `humantime`, a capital M is a month.
    let every = humantime::parse_duration(&text.trim().to_lowercase()).ok();
    every
        .filter(|every| EVERY.contains(every) && every.subsec_nanos() % 1000 == 0)
        .ok_or_else(|| "write a time from 1us to a year, such as 100ms, 2s or 5m".to_owned())
}

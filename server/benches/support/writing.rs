//! The same readings, as each kind of sender would write them.

use blockgauge::testing::Format;

/// The channels of the usual load.
pub const CHANNELS: usize = 20;

/// StatsD is first, as the others are compared with it.
pub const FORMATS: [Format; 7] = [
    Format::Statsd,
    Format::Teleplot,
    Format::Influx,
    Format::Graphite,
    Format::Row,
    Format::Pairs,
    Format::Json,
];

/// With a value of three digits and three decimals, its StatsD line is 20 bytes.
fn channel_name(channel: usize) -> String {
    format!("sensor.{channel:02}")
}

/// One sample for each of `values`, which are those of the channels from `first` on.
pub fn write_record(format: Format, first: usize, values: &[f64]) -> String {
    let each = |write: fn(String, String) -> String, between: &str| {
        let cells = (first..)
            .zip(values)
            .map(|(channel, value)| write(channel_name(channel % CHANNELS), format!("{value:.3}")));
        cells.collect::<Vec<_>>().join(between)
    };
    let text = match format {
        Format::Statsd => each(|name, value| format!("{name}:{value}|g"), "\n"),
        Format::Teleplot => each(|name, value| format!(">{name}:{value}"), "\n"),
        Format::Graphite => each(|name, value| format!("{name} {value} 1700000000"), "\n"),
        Format::Row => each(|_, value| value, ","),
        Format::Pairs => each(|name, value| format!("{name}: {value} mV"), ", "),
        Format::Influx => {
            let fields = each(
                |name, value| format!("{}={value}", name.trim_start_matches("sensor.")),
                ",",
            );
            format!("sensor {fields} 1700000000000000000")
        }
        Format::Nmea => unreachable!("NMEA has no sentence for arbitrary channels"),
        Format::Json => format!(
            "{{{}}}",
            each(|name, value| format!("\"{name}\":{value}"), ",")
        ),
    };
    text + "\n"
}

//! Parses NMEA 0183 sentences such as `$GPRMC,…*6A`, which are recognised by their checksum.

use super::batch::Batch;
use super::{Format, Reading, Reason, number};

/// The longest sentence has 82 characters.
const MAX_FIELDS: usize = 80;

/// Returns the type of a sentence, such as `RMC`, and the fields after it. Returns `None` if `record`
/// does not look like a sentence. A proprietary sentence has an empty type.
pub fn checked_sentence(record: &str) -> Option<Result<(&str, &str), Reason>> {
    let (body, sum) = record.strip_prefix(['$', '!'])?.rsplit_once('*')?;
    let sum = u8::from_str_radix(sum, 16)
        .ok()
        .filter(|_| sum.len() == 2)?;
    let (address, fields) = body.split_once(',')?;
    if body.bytes().fold(0, |sum, byte| sum ^ byte) != sum {
        return Some(Err(Reason::NmeaChecksum));
    }
    let kind = address.get(2..).filter(|_| !address.starts_with('P'));
    Some(Ok((kind.unwrap_or_default(), fields)))
}

/// Stages the readings of `record`, or returns `None` if it does not look like a sentence. A
/// sentence of an unknown type is valid, and has no readings.
pub fn read(record: &str, batch: &mut Batch) -> Option<Result<Format, Reason>> {
    let (kind, rest) = match checked_sentence(record)? {
        Ok(sentence) => sentence,
        Err(reason) => return Some(Err(reason)),
    };
    let mut fields = [""; MAX_FIELDS];
    for (place, field) in fields.iter_mut().zip(rest.split(',')) {
        *place = field;
    }
    let mut sentence = Sentence {
        fields,
        is_valid: true,
        batch,
    };
    let staged = sentence.stage(kind);
    Some(
        staged
            .map(|()| Format::Nmea)
            .ok_or(Reason::Malformed(Format::Nmea)),
    )
}

struct Sentence<'a> {
    /// The fields after the address.
    fields: [&'a str; MAX_FIELDS],
    /// Whether the sender marks the data as valid. If not, the readings are faults.
    is_valid: bool,
    batch: &'a mut Batch,
}

impl Sentence<'_> {
    fn stage(&mut self, kind: &str) -> Option<()> {
        let fields = self.fields;
        match kind {
            "RMC" => {
                self.is_valid = fields[1] == "A" && fields[11] != "N";
                self.position(2)?;
                self.add(&[("speed", 6, "kn"), ("course", 7, "°")])
            }
            "GGA" | "GNS" => {
                // A GNS has a letter for each system of satellites.
                self.is_valid = !fields[5].chars().all(|mode| matches!(mode, '0' | 'N'));
                self.position(1)?;
                self.add(&[("height", 8, "m"), ("hdop", 7, "")])?;
                self.is_valid = true;
                self.add(&[("satellites", 6, "")])
            }
            "GLL" => {
                self.is_valid = fields[5] != "V" && fields[6] != "N";
                self.position(0)
            }
            "VTG" => {
                self.is_valid = fields[8] != "N";
                // The oldest form of VTG has no letters between the numbers.
                let speed = if matches!(fields[1], "T" | "") { 4 } else { 2 };
                self.add(&[("speed", speed, "kn"), ("course", 0, "°")])
            }
            "HDT" => self.add(&[("heading", 0, "°")]),
            "HDG" | "HDM" => self.add(&[("magnetic_heading", 0, "°")]),
            "VHW" => self.add(&[("water.speed", 4, "kn")]),
            "MWV" => self.wind(),
            "MWD" => self.add(&[("true_wind.direction", 0, "°")]),
            "DBT" => self.add(&[("depth", 2, "m")]),
            "DPT" => self.add(&[("depth", 0, "m")]),
            "MTW" => self.add(&[("water.temperature", 0, "°C")]),
            "MTA" => self.add(&[("air.temperature", 0, "°C")]),
            "MDA" => self.add(&[
                ("air.pressure", 2, "bar"),
                ("air.temperature", 4, "°C"),
                ("water.temperature", 6, "°C"),
                ("air.humidity", 8, "%"),
                ("air.dew_point", 10, "°C"),
                ("true_wind.direction", 12, "°"),
            ]),
            "XDR" => self.transducers(),
            _ => Some(()),
        }
    }

    /// Stages each name with the number in its field, and its unit. An empty field is no sample.
    fn add(&mut self, channels: &[(&str, usize, &str)]) -> Option<()> {
        for &(name, index, unit) in channels {
            match self.fields[index] {
                _ if !self.is_valid => self.batch.add(name, Reading::Fault, unit),
                "" => {}
                text => self.batch.add(name, number::whole(text)?, unit),
            }
        }
        Some(())
    }

    /// Stages `ddmm.mmm,N,dddmm.mmm,E` as degrees north and east.
    fn position(&mut self, first: usize) -> Option<()> {
        let axes = [
            ("latitude", first, ["N", "S"], 90.0),
            ("longitude", first + 2, ["E", "W"], 180.0),
        ];
        for (name, index, sides, most) in axes {
            let reading = match self.fields[index] {
                text if text.is_empty() || !self.is_valid => Reading::Fault,
                text => {
                    let point = text.find('.').unwrap_or(text.len());
                    let (degrees, minutes) = text.split_at_checked(point.checked_sub(2)?)?;
                    let minutes = minutes
                        .parse::<f64>()
                        .ok()
                        .filter(|minutes| (0.0..60.0).contains(minutes));
                    let size = f64::from(degrees.parse::<u8>().ok()?) + minutes? / 60.0;
                    let side = sides
                        .iter()
                        .position(|side| *side == self.fields[index + 1]);
                    Reading::Value([size, -size][side.filter(|_| size <= most)?])
                }
            };
            self.batch.add(name, reading, "°");
        }
        Some(())
    }

    fn wind(&mut self) -> Option<()> {
        let [_, reference, _, unit, status, ..] = self.fields;
        self.is_valid = status != "V";
        let (angle, speed) = match reference {
            "T" => ("true_wind.angle", "true_wind.speed"),
            _ => ("wind.angle", "wind.speed"),
        };
        let unit = match unit {
            "K" => "km/h",
            "M" => "m/s",
            "N" => "kn",
            "S" => "mph",
            _ => "",
        };
        self.add(&[(angle, 0, "°"), (speed, 2, unit)])
    }

    /// Stages an XDR sentence, which has any number of `kind,value,unit,name`.
    fn transducers(&mut self) -> Option<()> {
        let fields = self.fields;
        let all = fields.as_chunks::<4>().0;
        for (index, &[kind, _, unit, name]) in all.iter().enumerate() {
            let (quantity, unit) = match (kind, unit) {
                ("", _) => continue,
                ("A", "D") => ("angle", "°"),
                ("C", "C") => ("temperature", "°C"),
                ("C", _) => ("temperature", unit),
                ("D", "M") => ("distance", "m"),
                ("F", "H") => ("frequency", "Hz"),
                ("H", "P") => ("humidity", "%"),
                ("I", _) => ("current", unit),
                ("N", _) => ("force", unit),
                ("P", "B") => ("pressure", "bar"),
                ("P", "P") => ("pressure", "Pa"),
                ("T", "R") => ("revolutions", "rpm"),
                ("U", _) => ("voltage", unit),
                ("V", "M") => ("volume", "m³"),
                (_, "P") => (kind, "%"),
                _ => (kind, unit),
            };
            // Some makers only number their transducers, from 0 for each kind.
            let parent = self.batch.path_length();
            if name.is_empty() || number::is_digits(name) {
                self.batch.push(quantity);
            }
            self.add(&[(name, 4 * index + 1, unit)])?;
            self.batch.truncate_path(parent);
        }
        Some(())
    }
}

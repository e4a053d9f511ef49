//! Any bytes, through each of the reader's entries, with options that the first byte picks.

#![no_main]

use std::sync::{Arc, LazyLock};

use blockgauge::testing::{
    Format, Framer, Hints, MAX_NAME_BYTES, MAX_UNIT_BYTES, Moment, Pattern, ReadOptions, Reader,
    Reading, Refusal, Sample, Sink, Stamp,
};

static PATTERN: LazyLock<Pattern> = LazyLock::new(|| {
    Pattern(regex::Regex::new("(?<fault>OL)?,(?<a>[^,]*),(?<b>[^ ]*) ?(?<b_unit>.*)").unwrap())
});

/// Checks what a sample promises, and keeps it.
#[derive(Debug, Default, PartialEq)]
struct Checked(Vec<(String, Reading)>);

impl Sink for Checked {
    fn sample(
        &mut self,
        Sample {
            name,
            reading,
            unit,
        }: Sample<'_>,
    ) -> Result<(), Refusal> {
        let is_sound = |text: &str, limit| {
            let is_damage =
                |c: char| c == char::REPLACEMENT_CHARACTER || (c.is_control() && c != '\t');
            (1..=limit).contains(&text.len()) && !text.contains(is_damage)
        };
        assert!(is_sound(name, MAX_NAME_BYTES), "{name:?}");
        assert!(
            unit.is_none_or(|unit| is_sound(unit, MAX_UNIT_BYTES)),
            "{unit:?}"
        );
        if let Reading::Value(value) | Reading::Change(value) | Reading::Negative(value) = reading {
            assert!(value.is_finite());
        }
        self.0.push((name.into(), reading));
        Ok(())
    }

    fn hinted_sample(&mut self, sample: Sample<'_>, _: Option<&Arc<Hints>>) -> Result<(), Refusal> {
        self.sample(sample)
    }

    fn generation(&self) -> u64 {
        0
    }

    fn stamp_field(&self) -> Option<&str> {
        None
    }

    fn takes_words(&self) -> bool {
        false
    }

    fn meaning(&self, _name: &str, _word: &str) -> Option<Reading> {
        None
    }

    fn wants(&self, _name: &str) -> bool {
        false
    }

    fn rename(&mut self, _old: &str, _new: &str) {}

    fn stamp(&mut self, _: Stamp) {}

    // With indices, repeated lines are read through their templates.
    fn index_of(&self, name: &str) -> Option<usize> {
        self.0.iter().position(|(own, _)| own == name)
    }

    fn sample_at(&mut self, index: usize, reading: Reading, unit: Option<&str>) {
        let name = &self.0[index].0.clone();
        self.sample(Sample {
            name,
            reading,
            unit,
        })
        .unwrap();
    }

    fn end_record(&mut self) {}
}

fn options(choice: u8) -> ReadOptions {
    use Format::*;
    let mut options = ReadOptions::default();
    match choice {
        0..7 => {
            options.format =
                Some([Json, Statsd, Teleplot, Influx, Graphite, Row, Pairs][usize::from(choice)])
        }
        7 => options.prefix = Some("{peer}".into()),
        8 => options.columns = ["time", "", "a (V)"].map(String::from).into(),
        9 => options.name_from = ["id", "a.b"].map(String::from).into(),
        10 => options.pattern = Some(PATTERN.clone()),
        11 => options.format = Some(Nmea),
        _ => {}
    }
    options
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((&choice, bytes)) = input.split_first() else {
        return;
    };
    let (options, now) = (options(choice % 16), Moment::START);

    let stream = |read_size: usize| {
        let (mut reader, mut sink) = (Reader::new(options.clone()), Checked::default());
        let framer = &mut Framer::default();
        reader.opened(framer, choice >= 128);
        bytes
            .chunks(read_size)
            .for_each(|read| reader.stream(framer, read, now, &mut sink));
        reader.finish(framer, now, &mut sink);
        sink
    };
    assert_eq!(
        stream(usize::MAX),
        stream(usize::from(choice / 16) + 1),
        "a split changed the reading"
    );

    let (mut reader, mut sink) = (Reader::new(options), Checked::default());
    reader.datagram(bytes, ([127, 0, 0, 1], 1).into(), now, &mut sink);
    reader.message("a/b", bytes, now, &mut sink);
    reader.answer(
        &mut Framer::default(),
        bytes,
        Some("answer"),
        None,
        now,
        &mut sink,
    );
    let log = reader.log();
    assert_eq!(log.samples(), sink.0.len() as u64);
    let shown = log
        .lines()
        .into_iter()
        .chain(log.rejects().into_iter().map(|reject| reject.record));
    assert!(!shown.collect::<String>().contains(char::is_control));
});

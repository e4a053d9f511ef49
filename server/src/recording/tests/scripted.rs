//! Records a run from a list of lines, for the tests of the modules that read recordings.

use std::path::Path;
use std::sync::Arc;

use jiff::Timestamp;

use crate::base::clock::Moment;
use crate::decode::{Framer, Reader};
use crate::model::bench::{Bench, Memory, Origin};
use crate::recording::capture::{CaptureBuffer, CapturedBatch};
use crate::recording::growth::Growth;
use crate::recording::recorder::{RunSpec, StartReason, start_capture};
use crate::setup::Record;

/// Records the run `SN-1` to `folder`, in several sample files. Each line arrives at its millisecond, and the
/// run is stopped at `end`. Returns the growth of its files.
pub(crate) fn record_run(
    folder: &Path,
    bench_file: &str,
    lines: &[(u64, String)],
    end: u64,
) -> Arc<Growth> {
    let config = crate::testing::parse_config(bench_file, Path::new("bench.toml")).unwrap();
    let start = Timestamp::from_second(1_772_330_400).unwrap();
    let mut bench = Bench::new(config.into(), start, Memory::default());
    let settings = Record {
        max_file_bytes: 4000,
        ..Record::to(folder.to_owned())
    };
    let run = RunSpec {
        name: Some("SN-1".to_owned()),
        ..RunSpec::default()
    };
    let mut writer = start_capture(
        &mut bench,
        &settings,
        StartReason::Requested,
        run,
        Moment::START,
    );
    let (mut reader, mut framer) = (Reader::new(Default::default()), Framer::default());
    for (millis, line) in lines {
        let (now, source) = (Moment::from_millis(*millis), "test".into());
        let mut feed = bench.feed(now, Origin { source, peer: None });
        reader.stream(&mut framer, format!("{line}\n").as_bytes(), now, &mut feed);
        drop(feed);
        bench.take_events().for_each(drop);
    }
    let mut capture = bench.remove_observer::<CaptureBuffer>().unwrap();
    writer.write(CapturedBatch {
        is_last: true,
        ..capture.take_last_batch(Moment::from_millis(end))
    });
    writer.growth.0.clone()
}

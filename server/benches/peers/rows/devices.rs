//! Binary frames beside StatsD, and CAN beside cantools.

use std::fmt::Write;
use std::time::Instant;

use anyhow::{Result, anyhow, ensure};
use blockgauge::testing::Harness;

use super::{seconds, timed};
use crate::contenders::{Contender, pinned};
use crate::fetch;
use crate::load::Load;
use crate::support::{CHANNELS, Process};
use crate::table::{Target, add_ratio};

const DBC: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/examples/pack.dbc");
const CAN_FRAMES: usize = 200_000;
const CANTOOLS: &str = "
import sys, time, cantools, cantools.logreader
database = cantools.database.load_file(sys.argv[1])
start = time.perf_counter()
for frame in cantools.logreader.Parser(open(sys.argv[2])):
    database.decode_message(frame.frame_id, frame.data)
print('took:%f' % (time.perf_counter() - start))
";

pub fn frames() -> Result<()> {
    // A datagram of each fits an Ethernet frame.
    let frames = Load::written_by(300, |_, values| {
        let fields = Vec::from_iter(
            values
                .iter()
                .flat_map(|&value| (value as f32).to_le_bytes()),
        );
        let check = const { crc::Crc::<u16>::new(&crc::CRC_16_IBM_3740) }.checksum(&fields);
        [fields, check.to_le_bytes().into()].concat()
    });
    let source =
        format!("frame = {{ fields = ['sensor:f32[{CHANNELS}]'], check = 'CRC-16/IBM-3740' }}");
    let cost = |blockgauge: Contender, load: &Load| {
        let (_, cpu) = timed(&blockgauge, load, 2.5e6, seconds(3))?;
        anyhow::Ok(cpu * 1e9 / blockgauge.counted()? as f64)
    };
    let binary = Contender::blockgauge_with(&format!(
        "history = false\nudp = [{{ listen = 0, {source} }}]"
    ))?;
    let (ours, statsd) = (
        cost(binary, &frames)?,
        cost(Contender::blockgauge()?, &Load::statsd(70))?,
    );
    add_ratio(
        "CPU a sample of binary frames, ns",
        ours,
        ("`statsd`", statsd),
        Target::None,
    );
    Ok(())
}

pub fn can() -> Result<()> {
    let (mut log, mut random) = (String::new(), fastrand::Rng::with_seed(1));
    for number in 0..CAN_FRAMES {
        write!(log, "({:.6}) can0 ", 1.7e9 + number as f64 / 4000.0)?;
        match number % 3 {
            0 => writeln!(log, "100#{:016X}", random.u64(..))?,
            group => writeln!(
                log,
                "18FF0101#{:02X}{:012X}",
                group - 1,
                random.u64(..1 << 48)
            )?,
        }
    }
    let file = tempfile::NamedTempFile::new()?;
    std::fs::write(&file, &log)?;
    let mut cantools = Process::start(
        pinned(fetch::python())
            .args(["-c", CANTOOLS, DBC])
            .arg(file.path()),
    )?;
    let theirs: f64 = cantools.word_after("took:")?.parse()?;

    let mut source = Harness::new(&format!("[[udp]]\ndbc = {DBC:?}"), "".as_ref())
        .map_err(|cause| anyhow!(cause))?;
    let start = Instant::now();
    log.as_bytes()
        .chunks(4096)
        .for_each(|piece| source.stream(piece));
    let ours = start.elapsed().as_secs_f64();
    ensure!(
        source.log().records() == CAN_FRAMES as u64,
        "frames were not read"
    );
    let thousands = |seconds: f64| CAN_FRAMES as f64 / seconds / 1e3;
    add_ratio(
        "Thousand CAN frames/s, from `candump` lines",
        thousands(ours),
        ("cantools", thousands(theirs)),
        Target::AtLeast(30.0),
    );
    Ok(())
}

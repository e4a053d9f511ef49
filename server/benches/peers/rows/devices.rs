//! Binary frames beside StatsD, and CAN beside cantools.

use std::fmt::Write;
use std::process::Stdio;
use std::time::Instant;

use anyhow::{Result, anyhow, ensure};
use blockgauge::testing::Harness;

use super::{seconds, timed};
use crate::contenders::{Contender, pinned};
use crate::fetch;
use crate::load::Load;
use crate::support::{CHANNELS, Daemon, Process};
use crate::table::{Target, add_ratio};

const DBC: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/examples/pack.dbc");
const CAN_FRAMES: usize = 200_000;
const CANTOOLS: &str = "
import sys, time, cantools, cantools.logreader
start = time.perf_counter()
database = cantools.database.load_file(sys.argv[1])
print('loaded:%f' % (time.perf_counter() - start))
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

/// Writes a DBC of about 9 MB, with a comment and an attribute for each signal, and names for a quarter's values.
fn large_dbc() -> Result<String> {
    let (mut messages, mut notes) = (
        "VERSION \"\"\n\nNS_ :\n\nBS_:\n\nBU_: ECU Dash\n\n".to_owned(),
        String::new(),
    );
    let (mut attributes, mut names) = (
        "BA_DEF_ SG_ \"SPN\" INT 0 524287;\n".to_owned(),
        String::new(),
    );
    for message in 0..4700_u32 {
        let id = 0x9800_0000 + message;
        writeln!(messages, "BO_ {id} Message{message}: 8 ECU")?;
        for signal in 0..8 {
            let (name, start) = (format!("Signal{message}_{signal}"), 8 * signal);
            writeln!(
                messages,
                " SG_ {name} : {start}|8@1+ (0.5,-40) [-40|85] \"V\" Dash"
            )?;
            writeln!(
                notes,
                "CM_ SG_ {id} {name} \"The voltage at terminal {signal} of unit {message}.\";"
            )?;
            writeln!(attributes, "BA_ \"SPN\" SG_ {id} {name} {message};")?;
            if signal % 4 == 0 {
                writeln!(
                    names,
                    r#"VAL_ {id} {name} 0 "Off" 2 "Low supply" 4 "High supply" 253 "Reserved" 254 "Error" 255 "Not available" ;"#
                )?;
            }
        }
        writeln!(messages)?;
    }
    Ok([messages, notes, attributes, names].concat())
}

pub fn dbc() -> Result<()> {
    let (folder, dbc) = (tempfile::tempdir()?, large_dbc()?);
    let (file, log) = (
        folder.path().join("large.dbc"),
        folder.path().join("one.log"),
    );
    std::fs::write(&file, &dbc)?;
    std::fs::write(&log, "(1.0) can0 18000001#0102030405060708\n")?;
    let mut cantools = Process::start(
        pinned(fetch::python())
            .args(["-c", CANTOOLS])
            .args([&file, &log]),
    )?;
    let theirs = cantools.word_after("loaded:")?.parse()?;
    let start = Instant::now();
    fetch::run(
        pinned(Daemon::BINARY)
            .arg("export")
            .arg(log)
            .arg("--dbc")
            .arg(file)
            .stdout(Stdio::null()),
    )?;
    let measure = format!("Loading a DBC of {:.0} MB, s", dbc.len() as f64 / 1e6);
    add_ratio(
        &measure,
        start.elapsed().as_secs_f64(),
        ("cantools", theirs),
        Target::AtMost(0.2),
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

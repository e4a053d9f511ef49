//! The flags for a log of CAN frames, and the opening of its reader.

use std::sync::Arc;

use anyhow::{Error, bail};
use encoding_rs::Encoding;
use jiff::tz::TimeZone;

use crate::decode::can::{CandumpTimes, LogFormat, LogReader, Signals};
use crate::input::decoders::can::DbcFile;

/// The first bytes of the binary formats, Vector's BLF and ASAM's MDF.
const BINARY_SIGNATURES: [&str; 3] = ["LOGG", "MDF     ", "UnFinMF "];

#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "CAN logs")]
pub(super) struct CanFlags {
    /// Decode a candump, Vector ASC or PEAK TRC log with this DBC file
    #[arg(long, value_name = "FILE", value_parser = read_dbc)]
    dbc: Option<Arc<DbcFile>>,
    /// Read only these interfaces or channels, such as can0 or 1,2
    #[arg(long, value_name = "NAMES", value_delimiter = ',', requires = "dbc")]
    bus: Vec<String>,
    /// Read J1939 frames only from these source addresses, such as 0,33
    #[arg(
        long,
        value_name = "ADDRESSES",
        value_delimiter = ',',
        requires = "dbc"
    )]
    j1939_sources: Vec<u8>,
    /// What a candump log's times count from [default: found by whether they keep rising]
    #[arg(long, value_name = "KIND", requires = "dbc")]
    candump_times: Option<CandumpTimes>,
}

fn read_dbc(path: &str) -> Result<Arc<DbcFile>, String> {
    DbcFile::read(path.as_ref()).map(Arc::new)
}

impl CanFlags {
    /// Returns a reader if the file that starts with `beginning` is a log of CAN frames. With a DBC
    /// file, any file that is not a table is taken for one.
    pub fn reader(
        &self,
        beginning: &[u8],
        is_table: bool,
        encoding: Option<&'static Encoding>,
    ) -> anyhow::Result<Option<LogReader>> {
        let beginning = String::from_utf8_lossy(beginning);
        let is_binary = BINARY_SIGNATURES.iter().any(|it| beginning.starts_with(it));
        if is_binary && beginning.contains('\0') {
            bail!("this is a BLF or MDF file: convert it to ASC or CSV");
        }
        let dbc = match (&self.dbc, LogFormat::detect(&beginning)) {
            (None, Some(_)) => bail!("this is a log of CAN frames: name their DBC file with --dbc"),
            (Some(dbc), format) if format.is_some() || !is_table => dbc,
            _ => return Ok(None),
        };
        // A DBC beside a log in UTF-16 is still based on ASCII.
        let database = dbc.database(encoding.filter(|it| it.is_ascii_compatible()));
        let signals = Signals::new(database.map_err(Error::msg)?, None)
            .with_j1939_sources(&self.j1939_sources);
        let reader = LogReader::new(
            signals,
            &beginning,
            &self.bus,
            self.candump_times,
            TimeZone::system(),
        );
        reader.map(Some).map_err(Error::msg)
    }
}

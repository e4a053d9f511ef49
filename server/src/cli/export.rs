//! `blockgauge export`: a recording as a calibrated table, with a column for each channel.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use anyhow::{Context, bail};

use crate::base::process::Exit;
use crate::export::CsvExport;
use crate::import::{LogFlags, ReadProgress};
use crate::setup::Setup;

#[derive(Debug, clap::Args)]
#[group(id = "export-flags")]
pub(crate) struct Flags {
    /// A recording's folder or one of its files, or a CSV log
    recording: PathBuf,
    /// A bench file [default: the recording's own copy]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// A new file to write [default: standard output]
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Put each unit in its heading, as in "oil (bar)"
    #[arg(long)]
    units: bool,
    #[command(flatten)]
    log: LogFlags,
}

pub(crate) fn run(flags: &Flags) -> Result<(), Exit> {
    match export(flags) {
        // The reader, such as `head`, has all that it wants.
        Err(error)
            if error
                .downcast_ref()
                .is_some_and(|error: &io::Error| error.kind() == io::ErrorKind::BrokenPipe) =>
        {
            Ok(())
        }
        done => done.map_err(Exit::usage),
    }
}

fn export(flags: &Flags) -> anyhow::Result<()> {
    let setup = flags.config.as_deref().map(Setup::load).transpose()?;
    let log = flags
        .log
        .log(flags.recording.clone(), setup.map(|setup| setup.bench));
    if log.path.exists() && !log.path.is_file() && !log.path.is_dir() {
        bail!("an export reads its input twice, so it needs a file and not a pipe");
    }
    let table = CsvExport::scan(log, flags.units, ReadProgress::shown("Reading"))?;
    for finding in &table.findings {
        eprintln!("blockgauge: {}", finding.replace(char::is_control, " "));
    }
    let out: BufWriter<Box<dyn Write>> = BufWriter::with_capacity(
        64 << 10,
        match &flags.output {
            Some(path) => Box::new(
                File::create_new(path)
                    .with_context(|| format!("cannot make {}", path.display()))?,
            ),
            None => Box::new(io::stdout().lock()),
        },
    );
    table.write(out, ReadProgress::shown("Writing"))
}

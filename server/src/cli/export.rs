//! `blockgauge export`: a recording or a log as a calibrated table.

use std::fs::{self, File};
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, bail};

use crate::base::process::Exit;
use crate::export::{ExportOptions, Format, LogExport};
use crate::import::{LogFlags, ReadProgress};
use crate::setup::Setup;

#[derive(Debug, clap::Args)]
#[group(id = "export-flags")]
pub(crate) struct Flags {
    /// A recording's folder or one of its files, or a CSV or Parquet log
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
    options: ExportOptions,
    #[command(flatten)]
    log: LogFlags,
}

/// Ends with status 1 if the log is damaged, after writing what is left of it.
pub(crate) fn run(flags: &Flags) -> Result<(), Exit> {
    match export(flags) {
        Ok(None) => Ok(()),
        Ok(Some(damage)) => Err(anyhow!("the table is incomplete: {damage}").into()),
        // The reader, such as `head`, has all that it wants.
        Err(error)
            if error
                .downcast_ref()
                .is_some_and(|error: &io::Error| error.kind() == io::ErrorKind::BrokenPipe) =>
        {
            Ok(())
        }
        Err(error) => Err(Exit::usage(error)),
    }
}

/// Writes the table. Returns a description of the log's damage, if it has any.
fn export(flags: &Flags) -> anyhow::Result<Option<String>> {
    let setup = flags.config.as_deref().map(Setup::load).transpose()?;
    let log = flags
        .log
        .log(flags.recording.clone(), setup.map(|setup| setup.bench));
    if log.path.exists() && !log.path.is_file() && !log.path.is_dir() {
        bail!("an export may read its input twice, so it needs a file and not a pipe");
    }
    let mut options = flags.options;
    let extension = flags.output.as_deref().and_then(Path::extension);
    if extension.is_some_and(|it| it.eq_ignore_ascii_case(Format::Parquet.extension())) {
        options.format.get_or_insert(Format::Parquet);
    }
    if options.format == Some(Format::Parquet)
        && flags.output.is_none()
        && io::stdout().is_terminal()
    {
        bail!("Parquet is not text: name a file with -o table.parquet");
    }
    let mut table = LogExport::scan(
        log,
        options,
        flags.units,
        ReadProgress::shown("Reading"),
        || true,
    )?;
    for finding in &table.findings {
        eprintln!("blockgauge: {}", finding.replace(char::is_control, " "));
    }
    let (damage, progress) = (table.damage.take(), ReadProgress::shown("Writing"));
    let Some(path) = &flags.output else {
        return table.write(io::stdout(), progress).map(|()| damage);
    };
    let file = File::create_new(path).with_context(|| format!("cannot make {}", path.display()))?;
    if let Err(error) = table.write(file, progress) {
        // A part of a table could be mistaken for the whole.
        fs::remove_file(path).ok();
        return Err(error.context(format!("cannot write {}", path.display())));
    }
    Ok(damage)
}

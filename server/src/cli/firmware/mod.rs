//! `blockgauge firmware-bench`: translates a bench file into the Rust source that `firmware/build --config` compiles in.

mod source;
mod unsupported;

use std::io::{self, Write};
use std::path::Path;

use crate::base::log;
use crate::base::process::Exit;
use crate::setup::Setup;

/// Prints the source, and logs each key that a board cannot honour.
pub(crate) fn run(path: &Path) -> Result<(), Exit> {
    let setup = Setup::load(path).map_err(Exit::usage)?;
    let (uart, notes) = unsupported::inspect(&setup.bench.text, path).map_err(Exit::usage)?;
    notes
        .iter()
        .for_each(|note| log::line(format_args!("warning: {note}")));
    let source = source::write(&setup.bench, &uart)
        .map_err(|cause| Exit::usage(anyhow::anyhow!("{}: {cause}", path.display())))?;
    Ok(io::stdout().write_all(source.as_bytes())?)
}

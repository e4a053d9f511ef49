//! Standard input, read on a thread of its own until it ends.

use std::io::{self, BufRead};
use std::sync::Arc;

use super::SourceKind;
use super::decoders::Piece;
use super::intake::{Intake, LinkState};
use super::source::{StartContext, Started, Transport};
use crate::base::threads::spawn;

/// The transport of `--stdin`. Once started, it cannot be stopped.
#[derive(Debug, PartialEq)]
pub struct Stdin;

impl Transport for Stdin {
    fn kind(&self) -> SourceKind {
        SourceKind::Stdin
    }

    fn address(&self) -> String {
        "standard input".to_owned()
    }

    fn default_name(&self) -> String {
        "stdin".to_owned()
    }

    fn start(&self, startup: StartContext<'_>) -> Result<Started, String> {
        let intake = Arc::new(startup.intake(self));
        let shared = intake.clone();
        spawn("stdin", move || {
            if let Err(error) = read_to_end(&shared, io::stdin().lock()) {
                shared.set_trouble(Some(format!("cannot read standard input: {error}")));
            }
            shared.set_link(LinkState::Ended);
        })?;
        Ok(Started::new(intake, ()))
    }
}

fn read_to_end(intake: &Intake, mut input: impl BufRead) -> io::Result<()> {
    let connection = intake.connect(None);
    loop {
        match input.fill_buf() {
            Ok([]) => break,
            Ok(bytes) => {
                connection.read(Piece::Bytes(bytes));
                let length = bytes.len();
                input.consume(length);
            }
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
    connection.read(Piece::End);
    Ok(())
}

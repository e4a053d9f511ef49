//! Standard input, read on a thread of its own until it ends.

use std::io::{self, BufRead};
use std::sync::Arc;

use super::intake::{Context, Intake, Link};
use super::{SourceKind, spawn};
use crate::formats::ReadOptions;

pub(super) fn start(context: &Context) -> Result<Arc<Intake>, String> {
    let options = ReadOptions::default();
    let intake = Intake::new(
        context,
        "stdin",
        SourceKind::Stdin,
        "standard input",
        options,
    );
    let intake = Arc::new(intake);
    let shared = intake.clone();
    spawn("stdin", move || {
        if let Err(error) = read_to_end(&shared, io::stdin().lock()) {
            shared.set_trouble(Some(format!("cannot read standard input: {error}")));
        }
        shared.set_link(Link::Ended);
    })?;
    Ok(intake)
}

fn read_to_end(intake: &Intake, mut input: impl BufRead) -> io::Result<()> {
    loop {
        match input.fill_buf() {
            Ok([]) => break,
            Ok(bytes) => {
                intake.read(|reader, feed, now| reader.stream(bytes, now, feed));
                let length = bytes.len();
                input.consume(length);
            }
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
    intake.read(|reader, feed, now| reader.finish(now, feed));
    Ok(())
}

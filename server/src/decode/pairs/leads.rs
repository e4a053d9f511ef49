//! Disambiguates labels that share a leading word with an earlier label.
//!
//! In `Tilt X: 1, Y: 2`, `Tilt` is a *lead* that also applies to `Y`. The second channel is called
//! plain `Y` until another lead claims that name, as `Gyro X: 3, Y: 4` would. From then on they are
//! `Tilt Y` and `Gyro Y`.

use foldhash::HashMap;

use crate::decode::Sink;
use crate::decode::batch::{Batch, StagedSample};
use crate::decode::number::is_digits;

/// Labels are compared pairwise, so a line with more pairs is left unchanged.
const MAX_PAIRS: usize = 64;
const MAX_CLAIMS: usize = 4096;

/// Remembers which lead has come before each bare name.
#[derive(Debug, Default)]
pub struct Leads {
    claims: HashMap<String, Claim>,
    /// The leads of the current line, concatenated.
    text: String,
}

#[derive(Debug)]
struct Claim {
    first_lead: String,
    is_contested: bool,
}

/// The lead that applies to a label.
#[derive(Clone, Copy, Default)]
struct Cover {
    /// Its range in [`Leads::text`]; empty for none.
    range: (u16, u16),
    /// Whether one of the labels under this lead appeared earlier in the line without a lead.
    repeats: bool,
}

impl Leads {
    /// Adds leads to those names in `batch` that would otherwise clash.
    #[inline]
    pub fn apply(&mut self, batch: &mut Batch, sink: &mut impl Sink) {
        if !(2..=MAX_PAIRS).contains(&batch.entries().len()) || !batch.has_space() {
            return;
        }
        let covers = self.covers(batch);
        let mut is_needed = false;
        for (entry, cover) in batch.entries().zip(&covers) {
            is_needed |= cover.repeats || self.claim(entry, *cover, sink);
        }
        if !is_needed {
            return;
        }
        let mut covers = covers.iter();
        batch.revise(|old, new| {
            let cover = covers.next().copied().unwrap_or_default();
            let lead = cover.lead(&self.text);
            let claim = self.claims.get(old.name).filter(|_| !cover.repeats);
            let contested = claim.filter(|claim| claim.is_contested && !lead.is_empty());
            if contested.is_some() || cover.repeats {
                let (path, label) = old.path_and_label();
                new.stage(old, [path, lead, " ", label]);
                if !contested.is_some_and(|claim| claim.first_lead == lead && sink.wants(old.name))
                {
                    return;
                }
            }
            new.stage(old, [old.name]);
        });
    }

    /// Returns the lead that applies to each staged sample.
    fn covers(&mut self, batch: &Batch) -> [Cover; MAX_PAIRS] {
        let mut covers = [Cover::default(); MAX_PAIRS];
        let (mut cover, mut lead_path) = (Cover::default(), "");
        let is_one_word = |entry: &StagedSample<'_>| !entry.path_and_label().1.contains(' ');
        self.text.clear();
        for (index, entry) in batch.entries().enumerate() {
            let (path, label) = entry.path_and_label();
            let Some((start, last_word)) = label.rsplit_once(' ') else {
                if path == lead_path {
                    covers[index] = cover;
                }
                continue;
            };
            let mut followers = batch.entries().skip(index + 1).take_while(is_one_word);
            let first_twin = followers.find_map(|follower| {
                let mut earlier = batch.entries().take(index);
                earlier.position(|earlier| earlier.name == follower.name)
            });
            let is_axis = matches!(last_word.as_bytes(), [letter] if letter.is_ascii_alphabetic());
            if index == 0 || is_axis || first_twin.is_some() {
                let from = self.text.len() as u16;
                // In `Probe 1: 20, Hum: 40` the number distinguishes the probes, so it is part of
                // the lead.
                self.text += if is_digits(last_word) { label } else { start };
                lead_path = path;
                cover = Cover {
                    range: (from, self.text.len() as u16),
                    repeats: first_twin.is_some_and(|twin| covers[twin].range.1 == 0),
                };
            }
        }
        covers
    }

    /// Records the lead that applies to `entry`, and returns whether its bare name is contested.
    fn claim(&mut self, entry: StagedSample<'_>, cover: Cover, sink: &mut impl Sink) -> bool {
        let lead = cover.lead(&self.text);
        if lead.is_empty() {
            return false;
        }
        let (path, label) = entry.path_and_label();
        let with = |lead: &str| format!("{path}{lead} {label}");
        let Some(claim) = self.claims.get_mut(entry.name) else {
            if self.claims.len() == MAX_CLAIMS {
                return false;
            }
            // If the bench file names `Tilt Y`, its limits must apply from the first line on.
            let is_contested = sink.wants(&with(lead));
            let claim = Claim {
                first_lead: lead.to_owned(),
                is_contested,
            };
            self.claims.insert(entry.name.to_owned(), claim);
            return is_contested;
        };
        if !claim.is_contested && claim.first_lead != lead {
            claim.is_contested = true;
            sink.rename(entry.name, &with(&claim.first_lead));
        }
        claim.is_contested
    }
}

impl Cover {
    fn lead(self, text: &str) -> &str {
        &text[self.range.0.into()..self.range.1.into()]
    }
}

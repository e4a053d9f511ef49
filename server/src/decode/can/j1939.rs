//! Matches SAE J1939 frames to messages, and keeps two devices' values out of one channel.
//!
//! An id holds a priority, a parameter group number (PGN) and a source address. If the PGN's second
//! byte is below 240, a destination address takes the place of its last byte.

/// The bits of an id without its priority.
const WITHOUT_PRIORITY: u32 = 0x03FF_FFFF;
/// The address that a DBC gives a message whose sender it does not know.
const NULL_ADDRESS: u8 = 0xFE;

/// Returns the parameter group number in `id`.
pub fn pgn(id: u32) -> u32 {
    let pgn = (id & WITHOUT_PRIORITY) >> 8;
    let has_destination = ((pgn >> 8) & 0xFF) < 240;
    if has_destination { pgn & !0xFF } else { pgn }
}

fn source(id: u32) -> u8 {
    id as u8
}

/// Chooses the message for a frame with `id` among those of its PGN. Where the DBC has several, the
/// addresses must tell which is meant.
pub fn closest(candidates: &[u32], id: u32) -> Option<u32> {
    let differs = |own: u32, mask: u32| (own ^ id) & mask != 0;
    let is_from_anyone = |own: u32| source(own) == NULL_ADDRESS;
    let tests: [&dyn Fn(u32) -> bool; 5] = [
        &|_| true,
        &|own| !differs(own, WITHOUT_PRIORITY),
        &|own| {
            is_from_anyone(own)
                && !differs(own, 0xFF00)
                && !candidates.iter().any(|&it| source(it) == source(id))
        },
        &|own| source(own) == source(id),
        &is_from_anyone,
    ];
    tests.into_iter().find_map(|fits| {
        let mut fitting = candidates.iter().copied().filter(|&own| fits(own));
        fitting.next().filter(|_| fitting.next().is_none())
    })
}

/// What to do with a frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Admission {
    Read,
    Ignore,
    /// These two addresses take turns at sending the message, and nothing says which is meant.
    Conflict(u8, u8),
}

/// Who has sent each message.
pub struct Senders {
    /// The addresses to read, or empty for all.
    pub listed: Vec<u8>,
    messages: Vec<History>,
}

#[derive(Clone, Default)]
struct History {
    /// Whether a frame has come with the addresses that the DBC gives.
    has_own: bool,
    last: u8,
    /// A bit for each address that has sent it.
    seen: [u64; 4],
    conflict: Option<(u8, u8)>,
}

impl Senders {
    pub fn new(messages: usize) -> Self {
        Self {
            listed: Vec::new(),
            messages: vec![History::default(); messages],
        }
    }

    pub fn is_listed(&self, id: u32) -> bool {
        self.listed.is_empty() || self.listed.contains(&source(id))
    }

    /// Decides on a frame with `id`, for the message at `index`, which has `own_id` in the DBC.
    ///
    /// The sender that the DBC names wins over all others. Any other may be replaced by a new one,
    /// since a device can claim another address. If an earlier one returns, there are two devices.
    pub fn admit(&mut self, index: usize, own_id: u32, id: u32) -> Admission {
        if !self.is_listed(id) {
            return Admission::Ignore;
        }
        let history = &mut self.messages[index];
        if (own_id ^ id) & WITHOUT_PRIORITY == 0 {
            history.has_own = true;
            return Admission::Read;
        } else if history.has_own {
            return Admission::Ignore;
        }
        let sender = source(id);
        let (word, bit) = (
            &mut history.seen[usize::from(sender / 64)],
            1_u64 << (sender % 64),
        );
        if *word & bit != 0 && sender != history.last {
            history.conflict.get_or_insert((sender, history.last));
        }
        *word |= bit;
        history.last = sender;
        match history.conflict {
            Some((first, second)) => Admission::Conflict(first, second),
            None => Admission::Read,
        }
    }
}

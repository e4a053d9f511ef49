//! Senders on virtual time.

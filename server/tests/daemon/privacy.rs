//! What strangers may read.

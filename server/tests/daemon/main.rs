//! The real daemon, driven through sockets, ptys and files.

mod spine;
mod support;

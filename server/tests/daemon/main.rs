//! The real daemon, driven through sockets, ptys and files.

mod access;
mod alarms;
mod command_line;
#[cfg(target_os = "linux")]
mod guards;
mod spine;
mod support;
mod viewers;

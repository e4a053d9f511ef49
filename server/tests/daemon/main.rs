//! The real daemon, driven through sockets, ptys and files.

mod access;
mod alarms;
mod command_line;
mod display;
#[cfg(target_os = "linux")]
mod guards;
#[cfg(target_os = "linux")]
mod lcd;
mod spine;
mod support;
mod viewers;

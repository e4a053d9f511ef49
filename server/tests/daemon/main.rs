//! The real daemon, driven through sockets, ptys and files.

mod access;
mod alarms;
mod command_line;
mod commands;
mod display;
#[cfg(target_os = "linux")]
mod floods;
mod fonts;
#[cfg(target_os = "linux")]
mod guards;
mod inputs;
#[cfg(target_os = "linux")]
mod instruments;
#[cfg(target_os = "linux")]
mod lcd;
mod notify;
#[cfg(target_os = "linux")]
mod polling;
mod reload;
#[cfg(target_os = "linux")]
mod serial;
mod spine;
mod support;
mod udp;
mod viewers;

//! The real daemon, driven through sockets, ptys and files.

mod access;
mod alarms;
mod check;
mod command_line;
mod commands;
mod controls;
mod display;
#[cfg(unix)]
mod evidence;
mod export;
mod firmware;
#[cfg(target_os = "linux")]
mod floods;
mod fonts;
mod games;
#[cfg(target_os = "linux")]
mod guards;
mod history;
mod inputs;
#[cfg(target_os = "linux")]
mod instruments;
#[cfg(target_os = "linux")]
mod lcd;
#[cfg(target_os = "linux")]
mod manual;
mod modbus;
mod notify;
mod panels;
#[cfg(target_os = "linux")]
mod polling;
#[cfg(unix)]
mod power_cut;
mod privacy;
#[cfg(target_os = "linux")]
mod recording;
mod released;
mod reload;
mod replay;
#[cfg(unix)]
mod runs;
mod sequences;
#[cfg(target_os = "linux")]
mod serial;
#[cfg(target_os = "linux")]
mod setup;
mod sizes;
mod spine;
#[cfg(target_os = "linux")]
mod stalls;
#[cfg(target_os = "linux")]
mod state_folder;
mod stretches;
mod support;
#[cfg(target_os = "linux")]
mod terminal;
#[cfg(target_os = "linux")]
mod test_screens;
#[cfg(target_os = "linux")]
mod text;
#[cfg(target_os = "linux")]
mod time;
mod trends;
mod udp;
mod units;
mod viewers;
mod wall;

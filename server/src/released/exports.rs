//! Everything that is public, by the path that callers know.

/// The state of a bench: its channels and their alarms. No I/O, and no clock.
pub mod bench {
    pub use crate::model::bench::{
        Alarm, AlarmEvent, Alarms, Bench, Cause, Conflict, EventKind, Extent, Feed, Gauge, Level,
        Memory, Origin, Quality, Shelf, Span, TREND_COLUMNS, Trend, Unable,
    };
}

/// The `blockgauge` command.
pub mod cli {
    pub use crate::commands::cli::main;
}

/// Time as the logic sees it: an argument, counted from the start of the run.
pub mod clock {
    pub use crate::base::clock::Moment;
}

/// The bench file, checked and ready to use.
pub mod config {
    pub use crate::base::keys::{
        ConfigError, DEFAULT_BAUD, DEFAULT_PORT, parse_address, parse_port,
    };
    pub use crate::base::names::NamePattern;
    pub use crate::model::config::{
        Calibration, Changes, ChannelRule, ChannelSettings, Command, Config, Deadband, Destination,
        Framing, Lcd, Limits, MqttSource, Notify, Page, Parity, Poll, Query, Record, Scale,
        SerialSource, Style, Theme, UdpSource,
    };
    pub use crate::released::adaptors::{Watcher, starter_file, watch};
}

/// The expressions of `expr` and `armed_when`.
pub mod expr {
    pub use crate::model::expr::{Aggregate, Expr, ExprError, Operand};
}

/// Users' fonts.
pub mod fonts {
    pub use crate::base::fonts::{Font, export};
}

/// Turns what senders write into samples. No I/O, and no clock.
pub mod formats {
    pub use crate::decode::{
        Format, Log, MAX_NAME_BYTES, MAX_RECORD_BYTES, MAX_UNIT_BYTES, Pattern, ReadOptions,
        Reader, Reading, Reason, Refusal, Reject, Sample, Sink,
    };
}

/// What viewers send over a WebSocket.
pub mod http {
    pub use crate::serve::ViewerMessage;
}

/// Draws each view once, for all who watch it.
pub mod hub {
    pub use crate::screen::hub::{Attendance, Bulletin, Denial, Hub, Picture, Seat, Update};
}

/// The bench of a running daemon, shared by the sources that feed it and the tasks that show it.
pub mod live {
    pub use crate::model::live::{Clock, Live};
}

/// Alarms that leave the screen: webhooks, and the commands of `on_alarm`.
pub mod notify {
    pub use crate::output::Notifier;
}

/// Where measurements come from.
pub mod sources {
    pub use crate::input::{
        PortInfo, Reject, SourceKind, SourceReport, SourceState, Sources, Summary, Tally,
        open_port, ports,
    };
}

/// Everything but the games that the screen can show, as pure functions from snapshots to a frame.
pub mod views {
    pub use crate::screen::views::{
        GameState, Local, Look, Notices, PagePlan, Region, Replay, alarms, blink, channel, finish,
        page, paginate, png, sources, text, welcome,
    };
}

use std::path::Path;
use std::time::Duration;

use blockgauge_gauges::Grid;
use blockgauge_gauges::measure::Excursion;

use super::fixtures::{alarm, local};
use super::{rows, text};
use crate::base::clock::Moment;
use crate::input::{Reject, SourceKind, SourceReport, SourceState};
use crate::model::bench::{Alarm, AlarmEvent, Cause, EventKind, Level, Shelf};
use crate::screen::views::{self, Look, Notices, png};

#[test]
fn the_alarms_view_lists_the_most_urgent_first_in_local_time() {
    let night = local().now - Duration::from_secs(13 * 3600);
    let alarms = [
        Alarm {
            active: false,
            since: night,
            level_since: night,
            ..alarm("coolant", Level::Warning)
        },
        Alarm {
            first_out: true,
            ..alarm("oil", Level::Alarm)
        },
    ];
    let shelf = Shelf {
        channel: "egt".into(),
        until: local().now + Duration::from_secs(600),
    };
    let event = AlarmEvent {
        number: 1,
        time: alarms[1].since,
        channel: "oil".into(),
        kind: EventKind::Trip,
        level: Some(Level::Alarm),
        cause: None,
        value: Some(9.1),
        unit: None,
    };
    assert_eq!(
        rows(&views::alarms(
            &Look::default(),
            Grid::FULL,
            &alarms,
            &[shelf],
            &[event],
            &local()
        ))[..13],
        [
            "ALARMS ────── 2 listed, 2 to acknowledge",
            "",
            "♪‼ oil                          14:29:18",
            "   ALARM high 9.75      first out active",
            "",
            "♪△ coolant                   Mar05 01:30",
            "   WARN high 9.75                cleared",
            "",
            "SHELVED ────────────────────────────── 1",
            " ‖ egt                    until 14:40:00",
            "",
            "RECENT ─────────────────────────────────",
            "14:29:18 ALARM oil                   9.1",
        ]
    );
}

#[test]
fn an_entry_shows_both_sides_each_time_and_what_has_failed() {
    let ago = |seconds| local().now - Duration::from_secs(seconds);
    let oil = Alarm {
        level_since: ago(30),
        extreme_at: Some(ago(29)),
        other_side: Some(Excursion {
            cause: Cause::Low,
            level: Level::Warning,
            extreme: Some(-20.0),
            extreme_at: Some(ago(10)),
        }),
        unit: Some("bar".into()),
        decimals: Some(3),

        first_out: true,
        ..alarm("oil", Level::Alarm)
    };
    let recording = Alarm {
        detail: Some("cannot record: No space left on device".into()),

        cause: Cause::Fault,
        extreme: None,
        ..alarm("[recording]", Level::Alarm)
    };
    let (look, alarms) = (Look::default(), [oil, recording]);
    let mut frame = views::alarms(&look, Grid::FULL, &alarms, &[], &[], &local());
    views::draw_status_line(
        &mut frame,
        &look,
        Grid::FULL,
        &Notices {
            alarms: &alarms,
            ..Notices::default()
        },
        &local(),
    );
    let rows = rows(&frame);
    assert_eq!(
        rows[2..12],
        [
            "♪‼ oil                          14:29:30",
            "   ALARM high 9.750 bar first out active",
            "   WARN low -20.000 bar         14:29:50",
            "   extreme at                   14:29:31",
            "   first tripped at             14:29:18",
            "",
            "♪‼ [recording]                  14:29:18",
            "   ALARM fault                    active",
            "   cannot record: No space left on",
            "   device",
        ]
    );
    assert_eq!(rows[24], "*ALARM oil high 9.750 bar 14:29:31 +1");
}

#[test]
fn an_alarm_goes_by_its_label_unless_that_is_shared() {
    let file = "[[channel]]\nname = 'amps'\nlabel = 'Current'\n[[channel]]\nname = 'cell.{1..2}'\nlabel = 'Cell'";
    let look = Look::new(
        &crate::testing::parse_config(file, Path::new("bench.toml")).unwrap(),
        None,
    );
    let alarms = [alarm("amps", Level::Alarm), alarm("cell.2", Level::Warning)];
    let mut frame = views::alarms(&look, Grid::FULL, &alarms, &[], &[], &local());
    views::draw_status_line(
        &mut frame,
        &look,
        Grid::FULL,
        &Notices {
            alarms: &alarms,
            ..Notices::default()
        },
        &local(),
    );
    let rows = rows(&frame);
    assert!(
        rows[2].contains("Current amps") && rows[5].contains("cell.2"),
        "{rows:#?}"
    );
    assert_eq!(rows[24], "*ALARM Current high 9.75 14:29:18 +1");
}

#[test]
fn the_welcome_says_why_a_port_is_lost() {
    let port = SourceReport {
        kind: SourceKind::Serial,
        state: SourceState::Lost,
        detail: Some("plug it in".into()),
        ..SourceReport::default()
    };
    assert!(
        text(&views::welcome(
            &Look::default(),
            Grid::FULL,
            &[],
            &[port],
            Moment::START
        ))
        .contains("plug it in")
    );
}

#[test]
fn alarms_that_do_not_fit_are_counted() {
    let alarms: Vec<Alarm> = (0..100)
        .map(|index| alarm(&format!("c{index}"), Level::Alarm))
        .collect();
    let shown = text(&views::alarms(
        &Look::default(),
        Grid::FULL,
        &alarms,
        &[],
        &[],
        &local(),
    ));
    assert_eq!(shown.matches("high 9.75").count(), 21);
    assert!(shown.contains("and 79 more"));
}

#[test]
fn a_device_on_the_network_is_not_called_serial() {
    let report = SourceReport {
        kind: SourceKind::Modbus,
        address: "192.0.2.5:502".into(),
        format: Some("modbus"),
        ..SourceReport::default()
    };
    let shown = rows(&views::sources(&Look::default(), Grid::FULL, &[report]));
    assert_eq!(shown[3], "  192.0.2.5:502, modbus");
}

#[test]
fn the_sources_view_says_why_nothing_appears() {
    let report = SourceReport {
        name: "scale".into(),
        kind: SourceKind::Serial,
        address: "/dev/ttyUSB0".into(),
        state: SourceState::Receiving,
        rate: 5.04,
        format: Some("row"),
        samples: 12,
        rejected: 1,
        lines: vec!["1.5".into(), "\u{1b}[2J".into()],
        rejects: vec![Reject {
            record: "hello".into(),
            reason: "no number".into(),
        }],
        ..SourceReport::default()
    };
    assert_eq!(
        rows(&views::sources(&Look::default(), Grid::FULL, &[report]))[2..9],
        [
            "● scale                    receiving 5/s",
            "  serial /dev/ttyUSB0, row",
            "  12 samples, 1 rejected",
            "  1.5",
            "   [2J",
            "  ? hello",
            "    no number"
        ]
    );
}

#[test]
fn the_welcome_names_one_thing_to_do_and_only_its_example_moves() {
    for grid in [Grid::FULL, "22x25".parse().unwrap()] {
        let udp = ["0.0.0.0:54321".parse().unwrap()];
        let [first, later] = [0, 700].map(|millis| {
            let clock = Moment::from_millis(millis);
            text(&views::welcome(&Look::default(), grid, &udp, &[], clock))
        });
        assert!(
            first.contains("54321") && first.contains("not a reading"),
            "{first}"
        );
        let moved = first.lines().zip(later.lines()).filter(|(a, b)| a != b);
        let moved = Vec::from_iter(moved.map(|(row, _)| row));
        assert!(!moved.is_empty() && !moved.concat().contains(char::is_alphanumeric));
    }
}

#[test]
fn an_enlarged_png_repeats_each_pixel() {
    let frame = views::welcome(&Look::default(), Grid::FULL, &[], &[], Moment::START);
    let pixels = |scale: usize| {
        let mut pixels = vec![0; 320 * 200 * 3 * scale * scale];
        let mut reader =
            ::png::Decoder::new(std::io::Cursor::new(png(&frame, Grid::FULL, scale as u32)))
                .read_info()
                .unwrap();
        assert_eq!(
            reader.next_frame(&mut pixels).unwrap().width as usize,
            320 * scale
        );
        pixels.as_chunks::<3>().0.to_vec()
    };
    let (small, large) = (pixels(1), pixels(3));
    assert!(small[0] == frame.palette[0] && small.iter().any(|pixel| *pixel != small[0]));
    assert!(
        large
            .iter()
            .enumerate()
            .all(|(at, pixel)| *pixel == small[at / 960 / 3 * 320 + at % 960 / 3])
    );
}

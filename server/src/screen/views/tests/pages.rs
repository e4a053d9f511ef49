use blockgauge_gauges::frame::{CELL, COLUMNS, Frame, HOST_ROW};
use blockgauge_gauges::page::shorten;
use blockgauge_gauges::{Grid, theme};

use super::fixtures::{gauge, page, states};
use super::{rows, text};
use crate::base::names::NamePattern;
use crate::model::bench::{Column, Extent, Gauge, Span, Trace};
use crate::model::config::{Page, Style, Theme};
use crate::screen::views::{self, Look, paginate};

const STYLES: [&str; 4] = ["bar", "column", "number", "lamp"];

fn fillers(count: usize, keys: &str) -> Vec<Gauge> {
    (0..count)
        .map(|index| gauge(&format!("t{index}"), 100.0 + index as f64, keys))
        .collect()
}

/// Each cell's pixels, whatever their colour.
fn shapes(frame: &Frame) -> Vec<[u8; CELL]> {
    let shape = |(&code, &color): (&u8, &u8)| {
        if color == frame.background {
            [0; CELL]
        } else {
            frame.charset[usize::from(code)]
        }
    };
    frame.codes.iter().zip(&frame.colors).map(shape).collect()
}

#[test]
fn five_channels_each_have_a_label_a_bar_and_a_scale() {
    let mut gauges = vec![
        gauge("rpm", 4250.0, "label='Speed'; unit='rpm'; min=0; max=8000"),
        gauge(
            "torque",
            -37.5,
            "label='Torque'; unit='Nm'; min=-150; max=150",
        ),
    ];
    gauges[0].peak = Some(Extent {
        low: 0.0,
        high: 5425.0,
    });
    gauges.extend(fillers(3, ""));
    let look = Look {
        title: Some("Engine bench 2".into()),
        ..Look::default()
    };
    let plans = paginate(Grid::FULL, &[], &[("x", Style::Bar); 30], |_| None);
    let (frame, regions) = views::page(
        views::PageContext {
            plans: &plans,
            ..views::PageContext::new(&look, Grid::FULL)
        },
        &gauges,
    );
    assert_eq!(
        rows(&frame)[..9],
        [
            "ENGINE BENCH 2 ───────────────────── 1/2",
            "",
            "Speed                           4250 rpm",
            "█████████████████████▎·····▏··╎·········",
            "0        2k        4k        6k       8k",
            "",
            "Torque                          -37.5 Nm",
            "······╎······╎·█████╎·····╎······╎······",
            "-150 -100   -50     0     50    100  150",
        ]
    );
    let torque = &regions[1];
    assert_eq!(
        (
            &*torque.channel,
            torque.x,
            torque.y,
            torque.width,
            torque.height
        ),
        ("torque", 0, 48, 320, 24)
    );
}

#[test]
fn a_crowded_page_has_a_row_for_each_channel() {
    let mut gauges = fillers(23, "unit='°C'; max=200");
    gauges[1] = states("unit='bar'")
        .into_iter()
        .find(|(name, _)| *name == "stale")
        .unwrap()
        .1;
    let rows = rows(&page(&Look::default(), &gauges));
    assert_eq!(rows[1], "t0   ████████████············    100 °C");
    assert_eq!(rows[2], "oil ◷▒▒▒▒▒▒▒▒▒▒▒▒▒▒ stale 12s  6.500 bar");
    assert!(rows[23].starts_with("t22"));
}

#[test]
fn the_text_holds_every_label_and_readout_in_each_style_and_density() {
    for (style, count) in STYLES
        .iter()
        .flat_map(|style| (1..=20).map(move |count| (style, count)))
    {
        let rows = rows(&page(
            &Look::default(),
            &fillers(count, &format!("unit='rpm'; style='{style}'")),
        ));
        for index in 0..count {
            let readout = if *style == "lamp" {
                "ON".to_owned()
            } else {
                format!("{} rpm", 100 + index)
            };
            let has_both =
                |row: &String| row.contains(&format!("t{index} ")) && row.contains(&readout);
            assert!(
                rows.iter().any(has_both),
                "{readout} of {count} in {style}: {rows:#?}"
            );
        }
    }
}

#[test]
fn each_state_differs_without_colour_in_each_style_and_density() {
    let look = Look {
        theme: Theme::Phosphor,
        ..Look::default()
    };
    for (style, others) in STYLES
        .iter()
        .flat_map(|style| (0..20).map(move |others| (style, others)))
    {
        let keys = format!("min=0; max=10; unit='bar'; style='{style}'");
        let mut seen: Vec<(&str, Vec<[u8; CELL]>)> = Vec::new();
        for (state, gauge) in states(&keys) {
            let has_no_scale = match *style {
                "lamp" => ["over", "under", "at the top"].contains(&state),
                "number" => state == "at the top",
                _ => false,
            };
            let picture = shapes(&page(
                &look,
                &[vec![gauge], fillers(others, &keys)].concat(),
            ));
            let twin = seen
                .iter()
                .find(|(_, other)| *other == picture)
                .map(|(name, _)| name);
            assert!(
                twin.is_none() || has_no_scale,
                "{state} is like {twin:?} as a {style} beside {others}"
            );
            seen.push((state, picture));
        }
    }
}

#[test]
fn only_an_unacknowledged_alarm_blinks_and_only_an_alarm_is_amber_or_red() {
    for (state, gauge) in states("min=0; max=10; warn_high=7; alarm_high=9") {
        let [lit, dark] = [true, false].map(|blink| {
            views::page(
                views::PageContext {
                    blink,
                    ..views::PageContext::new(&Look::default(), Grid::FULL)
                },
                std::slice::from_ref(&gauge),
            )
            .0
        });
        assert_eq!(
            lit != dark,
            state.starts_with("new") || state.starts_with("past"),
            "{state}"
        );
        let is_loud = lit
            .colors
            .iter()
            .any(|color| [theme::WARNING, theme::ALARM].contains(color));
        assert_eq!(is_loud, gauge.alarm.is_some(), "{state}");
    }
}

#[test]
fn moving_values_change_no_glyph_and_move_no_gauge() {
    for (style, count) in ["bar", "column", "number"]
        .iter()
        .flat_map(|style| [1, 2, 3, 4, 5, 10, 20].map(|count| (style, count)))
    {
        let at = |value: f64| {
            let keys = |index| {
                format!(
                    "min=-50; max=1000; decimals=1; warn_high={}; setpoint=33; style='{style}'",
                    700 + 7 * index
                )
            };
            let gauges: Vec<Gauge> = (0..count)
                .map(|index| gauge(&format!("t{index}"), value, &keys(index)))
                .collect();
            let (frame, regions) = views::page(
                views::PageContext::new(&Look::default(), Grid::FULL),
                &gauges,
            );
            (frame.charset, regions)
        };
        let first = at(0.0);
        for value in [-49.0, 8.8, 555.5, 1000.0] {
            assert!(at(value) == first, "{count} in {style} at {value}");
        }
    }
}

#[test]
fn a_named_value_is_shown_by_its_name() {
    let shown = |value| {
        text(&page(
            &Look::default(),
            &[gauge(
                "phase",
                value,
                "states={0='IDLE', 1='RUN'}; decimals=1",
            )],
        ))
    };
    assert!(shown(1.0).contains("RUN") && !shown(1.0).contains("IDLE"));
    assert!(shown(2.5).contains("2.5") && !shown(2.5).contains("RUN"));
}

#[test]
fn percent_spans_0_to_100() {
    assert!(text(&page(&Look::default(), &[gauge("load", 3.0, "unit='%'")])).contains(" 100\n"));
}

#[test]
fn long_names_keep_what_sets_them_apart() {
    let short = |names: &[&str], cells| {
        Vec::from_iter((0..names.len()).map(|index| shorten(names, index, cells)))
    };
    assert_eq!(
        short(
            &[
                "plant.rack1.cpu0.temp",
                "plant.rack1.cpu1.temp",
                "plant.rack2.cpu0.temp",
                "fan"
            ],
            12
        ),
        ["…rack1.cpu0…", "…cpu1.temp", "…rack2.cpu0…", "fan"]
    );
    assert_eq!(
        short(&["left.motor.winding", "right.motor.winding"], 12),
        ["left.motor.…", "right.motor…"]
    );
    assert_eq!(
        short(&["Oil pressure", "Oil", "exhaust.4"], 7),
        ["Oil pr…", "Oil", "exhau…4"]
    );
    assert_eq!(
        short(&["cell.10.v", "cell.11.v"], 7),
        ["ce…10.v", "ce…11.v"]
    );
}

#[test]
fn a_broken_bench_file_is_quoted_whole_beside_the_gauges() {
    let error = "line 12: unknown key `warn_hihg` in [[channel]]; did you mean `warn_high`?";
    let look = Look {
        bench_error: Some(error.into()),
        ..Look::default()
    };
    let has_error = |frame: &Frame| rows(frame).join(" ").contains(error);
    for count in [0, 1, 5, 20] {
        let frame = page(&look, &fillers(count, ""));
        assert!(
            has_error(&frame)
                && (0..count).all(|index| text(&frame).contains(&format!("t{index} "))),
            "{count}"
        );
    }
    assert!(text(&page(&look, &fillers(23, ""))).contains("t22"));
    assert!(has_error(&views::sources(&look, Grid::FULL, &[])));
}

#[test]
fn pages_fill_in_order_and_overflow_under_their_own_name() {
    let names: Vec<String> = (0..200).map(|index| format!("c{index}")).collect();
    let sizes = |pages: &[Page], count: usize, style| {
        let channels: Vec<(&str, Style)> = names[..count]
            .iter()
            .map(|name| (name.as_str(), style))
            .collect();
        paginate(Grid::FULL, pages, &channels, |_| None)
            .iter()
            .map(|plan| format!("{}:{}", plan.name, plan.channels.len()))
            .collect::<Vec<_>>()
            .join(" ")
    };
    assert_eq!(sizes(&[], 0, Style::Bar), "1:0");
    assert_eq!(
        sizes(&[], 200, Style::Bar),
        "1:23 2:23 3:23 4:23 5:23 6:23 7:23 8:23 9:16"
    );
    assert_eq!(sizes(&[], 24, Style::Column), "1:20 2:4");
    let named = |name: &str, glob| Page {
        name: name.into(),
        kind: crate::model::config::PageKind::Gauges(vec![NamePattern::new(glob)]),
    };
    assert_eq!(
        sizes(
            &[named("a", "c??"), named("a-2", "c1"), named("other", "x")],
            40,
            Style::Bar
        ),
        "a:23 a-3:7 a-2:1 other:0 other-2:9"
    );
}

#[test]
fn a_trend_shows_a_spike_of_one_column_with_the_statistics() {
    let mut rpm = gauge("rpm", 4000.0, "unit='rpm'; alarm_high=7000");
    (rpm.seen, rpm.rate) = (
        Some(Extent {
            low: 3900.0,
            high: 7600.0,
        }),
        Some(80.4),
    );
    let mut columns = [rpm.peak; COLUMNS];
    columns[30] = rpm.seen;
    let trace = Trace {
        band: Vec::new(),
        gauge: rpm,
        follows: None,
        columns: Column::widen(&columns, false),
        reach: 0,
    };
    let frame = views::channel(
        &Look::default(),
        Grid::FULL,
        &trace,
        &[],
        Span::Hour.duration(),
        true,
    );
    let red = (0..HOST_ROW * COLUMNS).filter(|&cell| frame.colors[cell] == theme::ALARM);
    assert!(red.clone().count() > 8 && red.clone().all(|cell| cell % COLUMNS == 30));
    let rows = rows(&frame);
    assert!(rows[4].contains("4000 rpm"));
    assert_eq!(
        rows[6..8],
        [
            "lowest    mean      highest   rate",
            "3900      4000.0    7600      80/s"
        ]
    );
    assert_eq!(rows[22], "-1 h            -30 min              now");
}

/// Sixteen cells, of which the seventh is the lowest and the twelfth the highest.
fn cells(style: &str) -> Vec<Gauge> {
    let keys = format!("style='{style}'; unit='V'; min=3; max=4.4; decimals=3");
    let volts = |number| match number {
        7 => 3.5,
        12 => 4.125,
        _ => 3.875,
    };
    Vec::from_iter(
        (1..=16).map(|number| gauge(&format!("Cell_Voltage_{number}"), volts(number), &keys)),
    )
}

#[test]
fn what_the_labels_of_columns_share_is_written_once_with_the_lowest_and_highest() {
    let (frame, regions) = views::page(
        views::PageContext::new(&Look::default(), Grid::FULL),
        &cells("column"),
    );
    assert_eq!(
        rows(&frame)[16..23],
        [
            "Cell_Voltage… (V) ─ lowest 7  highest 12",
            " 1    3.875    7    3.500   13    3.875",
            " 2    3.875    8    3.875   14    3.875",
            " 3    3.875    9    3.875   15    3.875",
            " 4    3.875   10    3.875   16    3.875",
            " 5    3.875   11    3.875",
            " 6    3.875   12    4.125",
        ],
        "{}",
        text(&frame)
    );
    assert!(regions.iter().all(|region| region.height >= 13 * CELL));
}

#[test]
fn numbered_labels_keep_their_numbers_on_a_narrow_screen() {
    let (cells, grid) = (cells("bar"), Grid::new(16, 10).unwrap());
    let shown = [0, 9, 10].map(|index| cells[index].clone());
    let text = text(&views::page(views::PageContext::new(&Look::default(), grid), &shown).0);
    assert!(
        text.contains("1 ") && text.contains("11 ") && !text.contains('#'),
        "{text}"
    );
}

#[test]
fn a_shelved_channel_beyond_its_limit_is_not_red() {
    let shelved = Gauge {
        tripped: Some(crate::model::bench::Level::Alarm),
        shelved_for: Some(std::time::Duration::from_secs(60)),
        ..gauge("oil", 9.0, "min=0; max=10; alarm_high=8")
    };
    let frame = page(&Look::default(), &[shelved]);
    assert!(!frame.colors.contains(&theme::ALARM) && text(&frame).contains("shelved"));
}

//! The wall's tiles, and narrow screens, over a WebSocket.

use blockgauge_gauges::Grid;
use serde_json::json;

use crate::support::*;

const PAGES: &str = "
    [[channel]]\nname = '*'\nstale_after = '1h'\nalarm_high = 900
    [[page]]\nname = 'engine'\nchannels = ['rpm']
    [[page]]\nname = 'cells'\nchannels = ['cell*']
    [[page]]\nname = 'tune'\ntrend = ['rpm']";

fn pages(viewer: &Viewer) -> Vec<&str> {
    let tiles = viewer.wall["tiles"].as_array().into_iter().flatten();
    tiles.map(|tile| tile["page"].as_str().unwrap()).collect()
}

fn tile_shows(viewer: &Viewer, index: usize, text: &str) -> bool {
    let frame = viewer.tiles.get(index).map(|tile| tile.frame());
    frame.is_some_and(|it| blockgauge::testing::views::text(it, Grid::FULL).contains(text))
}

#[test]
fn a_wall_has_a_live_tile_for_each_page_and_marks_those_with_an_alarm() {
    let daemon = Daemon::with_config(PAGES);
    daemon.send("rpm:111 cell1:222");
    let mut wall = daemon.viewer("wall");
    wall.read_until("both values", |it| {
        tile_shows(it, 0, "111") && tile_shows(it, 1, "222")
    });
    assert_eq!(pages(&wall), ["engine", "cells", "tune"]);
    assert_eq!(daemon.json("/api/stats")["viewers"], 1);

    daemon.send("rpm:999 stray:333");
    wall.read_until("a new page", |it| {
        tile_shows(it, 3, "333") && tile_shows(it, 0, "999")
    });
    wall.read_until_text("ALARM rpm");
    let new_alarms = |index: usize| &wall.wall["tiles"][index]["alarms"]["unacknowledged"];
    assert_eq!([0, 1, 2, 3].map(new_alarms), [1, 0, 1, 0]);

    daemon.post("/api/pages", json!({"do": "remove", "page": "engine"}));
    wall.read_until("the tiles to move up", |it| tile_shows(it, 0, "222"));
    assert_eq!(pages(&wall), ["cells", "tune", "other"]);

    wall.say(json!({"type": "view", "view": "page/cells"}));
    wall.read_until_text("222");
    wall.tiles.clear();
    wall.wall = json!(null);
    wall.say(json!({"type": "view", "view": "wall"}));
    wall.read_until("whole tiles again", |it| tile_shows(it, 0, "222"));
}

#[test]
fn named_pages_bring_their_continuations_and_follow_a_rename() {
    let daemon = Daemon::with_config(PAGES);
    daemon.send(String::from_iter(
        (0..30).map(|cell| format!("cell{cell}:1\n")),
    ));
    daemon.wait_for_value("cell29", 1.0);
    let query = "view=wall&pages=tune,cells,later,tune";
    let mut wall = daemon.try_viewer(query, &[]).unwrap();
    wall.read_until("a place for the missing page", |it| {
        tile_shows(it, 3, "Waiting")
    });
    assert_eq!(pages(&wall), ["tune", "cells", "cells-2", "later"]);
    daemon.post(
        "/api/pages",
        json!({"do": "rename", "page": "cells", "to": "pack"}),
    );
    wall.read_until("the new name", |it| {
        pages(it) == ["tune", "pack", "pack-2", "later"]
    });
}

#[test]
fn a_wall_has_at_most_64_tiles_and_counts_the_rest() {
    let page = |number| format!("[[page]]\nname = 'p{number}'\nchannels = ['a']\n");
    let daemon = Daemon::with_config(&String::from_iter((0..70).map(page)));
    daemon.feed("a", 111.0);
    let mut wall = daemon.viewer("wall");
    wall.read_until("the last tile", |it| tile_shows(it, 63, "111"));
    assert_eq!((wall.tiles.len(), &wall.wall["left_out"]), (64, &json!(6)));
    let query = format!("view=wall&pages={}", "p1,".repeat(65));
    assert_eq!(daemon.try_viewer(&query, &[]).err(), Some(400));
}

#[test]
fn all_walls_together_have_at_most_512_different_tiles() {
    let daemon = Daemon::with_config("");
    let open = |number: u32| {
        let pages = String::from_iter((0..64).map(|it| format!("w{number}p{it},")));
        let query = format!("view=wall&pages={pages}");
        let mut wall = daemon.try_viewer(&query, &[]).unwrap();
        wall.read_until("its tiles", |it| !it.tiles.is_empty());
        wall
    };
    let walls = [0, 1, 2, 3, 4, 5, 6, 7, 8, 0].map(open);
    let left_out = walls.each_ref().map(|it| it.wall["left_out"].clone());
    assert_eq!(left_out, [0, 0, 0, 0, 0, 0, 0, 0, 63, 0]);
}

#[test]
fn a_wall_that_reads_nothing_holds_nobody_up_and_then_catches_up() {
    let daemon = Daemon::with_config(PAGES);
    let [mut slow, mut quick] = ["wall", "wall"].map(|view| daemon.viewer(view));
    // After three heartbeats the slow viewer's pong is late.
    let mut value = 100;
    while quick.heartbeats < 4 {
        value = 100 + (value + 7) % 700;
        daemon.send(format!("rpm:{value} cell1:{value}"));
        quick.read_until("the value", |it| tile_shows(it, 1, &value.to_string()));
    }
    daemon.send("rpm:888 cell1:877");
    slow.read_until("the present", |it| {
        tile_shows(it, 0, "888") && tile_shows(it, 1, "877")
    });
}

#[test]
fn columns_narrow_the_gauges_and_leave_the_games_whole() {
    let daemon = Daemon::with_config(PAGES);
    daemon.feed("rpm", 111.0);
    let mut phone = daemon.try_viewer("columns=24", &[]).unwrap();
    phone.read_until("a narrow page", |it| it.status["size"] == "24x25");
    phone.say(json!({"type": "view", "view": "game/lander"}));
    phone.say(json!({"type": "columns", "columns": 30}));
    phone.read_until("a game", |it| it.status["game"]["name"] == "lander");
    assert_eq!(phone.status["size"], json!(null));
    phone.say(json!({"type": "view", "view": "alarms"}));
    phone.read_until("the new width", |it| it.status["size"] == "30x25");
    phone.say(json!({"type": "columns", "columns": 15}));
    phone.read_until("a refusal", |it| {
        it.refusals == ["columns are from 16 to 40"]
    });
}

//! Tokens, origins and host names, route by route.

use crate::support::*;

const WATCHING: [&str; 13] = [
    "/",
    "/assets/main.js",
    "/screen.png",
    "/screen.txt",
    "/api/screen",
    "/api/channels",
    "/api/trend.csv?channel=a",
    "/api/alarms",
    "/api/alarms/events",
    "/api/bench",
    "/api/stats",
    "/metrics",
    "/screen.txt?view=game/lander",
];
const ACTING: [&str; 14] = [
    "/api/alarms/ack",
    "/api/alarms/shelve",
    "/api/channels/reset",
    "/api/channels/forget",
    "/api/channels/tare",
    "/api/channels/edit",
    "/api/commands",
    "/api/sources/release",
    "/api/sources/take",
    "/api/recording",
    "/api/recording/attach",
    "/api/replay",
    "/api/samples",
    "/api/wait",
];
const TOKEN: &str = "s3cret;&x";
const BEARER: (&str, &str) = ("authorization", "Bearer s3cret;&x");

fn guarded(config: &str) -> Daemon {
    Launch::new()
        .config(&format!("{config}\n[[channel]]\nname = 'a'"))
        .args(["--token", TOKEN])
        .start()
}

/// Asserts which status turns away each kind of route, if any does.
#[track_caller]
fn assert_refuses(
    daemon: &Daemon,
    headers: &[(&'static str, &str)],
    watching: Option<u16>,
    socket: Option<u16>,
    acting: Option<u16>,
) {
    for path in WATCHING {
        assert_eq!(
            daemon.request("GET", path, headers, "").status,
            watching.unwrap_or(200),
            "{path}"
        );
    }
    assert_eq!(daemon.try_viewer("", headers).err(), socket);
    for path in ACTING {
        let status = daemon.request("POST", path, headers, "{}").status;
        assert_eq!(
            Some(status).filter(|status| [401, 403].contains(status)),
            acting,
            "{path}"
        );
    }
    assert_eq!(daemon.request("GET", "/healthz", headers, "").status, 200);
}

#[test]
fn a_token_guards_every_route_but_healthz_and_stays_out_of_the_logs() {
    let daemon = guarded("");
    assert_refuses(&daemon, &[], Some(401), Some(401), Some(401));
    assert_refuses(
        &daemon,
        &[("authorization", "Bearer s3cret")],
        Some(401),
        Some(401),
        Some(401),
    );
    assert_refuses(&daemon, &[BEARER], None, None, None);
    assert_eq!(
        daemon.request("GET", "/api/stats", &[BEARER], "").json()["refused"]["token"],
        56
    );
    assert!(!format!("{:?}{}", daemon.printed, daemon.log()).contains("s3cret"));
}

#[test]
fn a_token_in_the_query_sets_a_cookie_that_stands_for_it() {
    let daemon = guarded("");
    assert_eq!(daemon.get("/?token=wrong").headers.get("set-cookie"), None);
    let reply = daemon.get("/?token=s3cret%3B%26x");
    let (cookie, attributes) = reply.headers["set-cookie"]
        .to_str()
        .unwrap()
        .split_once(';')
        .unwrap();
    assert!(attributes.contains("HttpOnly"));
    assert_refuses(
        &daemon,
        &[("cookie", &format!("other=1; {cookie}"))],
        None,
        None,
        None,
    );
    assert_refuses(
        &daemon,
        &[("cookie", &format!("{cookie}A"))],
        Some(401),
        Some(401),
        Some(401),
    );
}

#[test]
fn the_public_may_watch_and_not_act() {
    let daemon = guarded("public_view = true");
    assert_refuses(&daemon, &[], None, None, Some(401));
    assert_eq!(daemon.get("/bench.toml").status, 401);
    assert_eq!(daemon.json("/api/bench")["can_control"], false);
    assert_eq!(
        daemon.request("GET", "/api/bench", &[BEARER], "").json()["can_control"],
        true
    );
}

#[test]
fn another_origin_can_neither_open_the_socket_nor_post() {
    let daemon = guarded("");
    for origin in ["http://example.com", "null", "http://127.0.0.1:1"] {
        assert_refuses(
            &daemon,
            &[BEARER, ("origin", origin)],
            None,
            Some(403),
            Some(403),
        );
    }
    assert_refuses(
        &daemon,
        &[BEARER, ("origin", &format!("http://{}", daemon.http))],
        None,
        None,
        None,
    );
}

#[test]
fn without_a_token_only_the_daemons_own_host_name_is_answered() {
    let daemon = Daemon::with_config("[[channel]]\nname = 'a'");
    for host in [
        "example.com",
        "localhost.example.com",
        "127.0.0.1.example.com:4025",
    ] {
        assert_refuses(&daemon, &[("host", host)], Some(403), Some(403), Some(403));
    }
    for host in ["localhost:4025", "[::1]:4025", "127.0.0.1"] {
        assert_refuses(&daemon, &[("host", host)], None, None, None);
    }
}

#[test]
fn off_loopback_a_token_is_made_printed_and_kept() {
    let daemon = Launch::new()
        .args(["--http", "0.0.0.0:0", "--state", "state.json"])
        .start();
    let token = daemon.printed[0]
        .split_once("?token=")
        .unwrap()
        .1
        .to_owned();
    assert!(daemon.printed[0].starts_with("Watch at http://127.0.0.1:"));
    assert_eq!(daemon.get("/").status, 401);
    until("the state file", || {
        daemon.launch.path("state.json").exists()
    });
    assert!(!daemon.log().contains(&token));
    assert_eq!(
        daemon
            .crash_and_restart()
            .get(&format!("/?token={token}"))
            .status,
        200
    );
}

#[test]
fn an_old_token_in_a_bookmark_does_not_undo_a_good_cookie() {
    let daemon = guarded("");
    let reply = daemon.get("/?token=s3cret%3B%26x");
    let cookie = reply.headers["set-cookie"].to_str().unwrap();
    let cookie = [("cookie", cookie.split_once(';').unwrap().0)];
    assert_eq!(
        daemon.request("GET", "/?token=old", &cookie, "").status,
        200
    );
    assert_eq!(daemon.get("/?token=old").status, 401);
}

#[test]
fn turning_public_view_off_ends_the_sockets_that_have_no_token() {
    let daemon = guarded("public_view = true");
    let viewers = || daemon.request("GET", "/api/stats", &[BEARER], "").json()["viewers"].clone();
    let mut public = daemon.try_viewer("", &[]).unwrap();
    let mut trusted = daemon.try_viewer("", &[BEARER]).unwrap();
    public.read_until("a heartbeat", |viewer| viewer.heartbeats > 0);
    assert_eq!(viewers(), 2);
    daemon.save_config("title = 'private'");
    trusted.read_until("the new title", |viewer| {
        viewer.status["title"] == "private"
    });
    until("one viewer", || viewers() == 1);
    let heard = trusted.heartbeats;
    trusted.read_until("a heartbeat", |viewer| viewer.heartbeats > heard);
}

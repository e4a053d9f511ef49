//! A channel's name and settings never depend on what else is connected.

use serde_json::{Value, json};

use super::{add, done, edit, refused, undo};
use crate::support::{Daemon, Launch, Pty, until, wait_for};

const PORTS: [&str; 4] = ["a", "b", "c", "d"];

/// A port that the daemon reads, and the channel that its one unnamed column feeds.
struct Connected {
    port: usize,
    channel: String,
}

struct Rig {
    daemon: Daemon,
    devices: Vec<Pty>,
    connected: Vec<Connected>,
    /// Rises with each line, so that no value is sent twice.
    value: f64,
}

impl Rig {
    fn path(&self, port: usize) -> Value {
        json!(self.daemon.launch.path(PORTS[port]))
    }

    /// The port's entry in `/api/setup`.
    fn table(&self, port: usize) -> Value {
        let ending = format!("/{}", PORTS[port]);
        let is_port = |it: &&Value| {
            it["keys"]["path"]
                .as_str()
                .is_some_and(|it| it.ends_with(&ending))
        };
        let tables = self.daemon.json("/api/setup");
        tables["sources"]
            .as_array()
            .unwrap()
            .iter()
            .find(is_port)
            .unwrap()
            .clone()
    }

    /// Prints a new value on `port`, and returns the channel that shows it.
    fn print(&mut self, port: usize) -> Value {
        self.value += 1.0;
        self.devices[port].write(format!("{}\n", self.value));
        wait_for("the value", || {
            let channels = self.daemon.json("/api/channels");
            let mut channels = channels.as_array().unwrap().iter();
            channels.find(|it| it["value"] == self.value).cloned()
        })
    }

    /// Learns the channel of a port that has just been added, and gives it a limit of its own.
    fn adopt(&mut self, port: usize) {
        self.daemon
            .wait_until_open(self.table(port)["name"].as_str().unwrap());
        let channel = self.print(port)["name"].as_str().unwrap().to_owned();
        assert!(
            self.connected.iter().all(|it| it.channel != channel),
            "{channel} is shared"
        );
        done(edit(
            &self.daemon,
            &channel,
            json!({ "alarm_high": 1000 + port }),
        ));
        self.connected.push(Connected { port, channel });
    }

    /// Adds, names or removes the source of `port`, as the viewer does.
    fn change(&mut self, port: usize, flagged: usize, random: &mut fastrand::Rng) {
        let name = json!(format!("board{}", random.u32(..)));
        if self.connected.iter().all(|it| it.port != port) {
            let mut keys = json!({ "path": self.path(port) });
            if random.bool() {
                keys["name"] = name;
            }
            done(add(&self.daemon, "serial", keys));
            return self.adopt(port);
        }
        let table = self.table(port);
        let was = if table["in_file"] == true {
            &table["keys"]
        } else {
            &Value::Null
        };
        let mut keys = table["keys"].clone();
        if port >= flagged && random.bool() {
            keys = Value::Null;
            self.connected.retain(|it| it.port != port);
        } else if random.u8(..4) == 0 {
            keys.as_object_mut().unwrap().remove("name");
        } else {
            keys["name"] = name;
        }
        let change = json!({ "table": "serial", "was": was, "keys": keys });
        done(self.daemon.post("/api/setup", change));
    }

    fn assert_channels_kept(&mut self) {
        for index in 0..self.connected.len() {
            let port = self.connected[index].port;
            let channel = self.print(port);
            assert_eq!(channel["name"], self.connected[index].channel);
            assert_eq!(channel["settings"]["alarm_high"], 1000.0 + port as f64);
        }
    }

    /// How often the daemon has opened `port`, by its log.
    fn openings(&self, port: usize) -> usize {
        let log = self.daemon.log();
        let addresses = log
            .lines()
            .filter_map(|line| line.split(": reading ").nth(1));
        let paths = addresses.filter_map(|address| address.split(' ').next());
        paths
            .filter(|path| path.rsplit('/').next() == Some(PORTS[port]))
            .count()
    }
}

#[test]
fn through_any_edits_of_the_sources_channels_keep_their_names_and_limits_and_ports_stay_open() {
    // The ports that flags name, and those that a bench file without `column_prefix` names.
    let starts = [(0, 0), (1, 0), (2, 0), (0, 1), (0, 2), (0, 3), (1, 1)];
    for (seed, (flagged, in_file)) in (0..).zip(starts) {
        println!("seed {seed}");
        let mut random = fastrand::Rng::with_seed(seed);
        let launch = Launch::new();
        let devices = Vec::from_iter(PORTS.map(|port| Pty::plug(&launch.path(port))));
        let tables = PORTS[flagged..flagged + in_file].iter();
        let tables = tables.map(|port| format!("[[serial]]\npath = {:?}\n", launch.path(port)));
        let text = format!("setup = true\n{}", String::from_iter(tables));
        let paths = Vec::from_iter(PORTS[..flagged].iter().map(|port| launch.path(port)));
        let flags = paths
            .iter()
            .flat_map(|path| ["--serial", path.to_str().unwrap()]);
        let daemon = launch.config(&text).args(flags).start();
        let mut rig = Rig {
            daemon,
            devices,
            connected: Vec::new(),
            value: 0.0,
        };
        (0..flagged + in_file).for_each(|port| rig.adopt(port));
        let mut expected =
            Vec::from_iter((0..PORTS.len()).map(|port| usize::from(port < flagged + in_file)));

        for _ in 0..12 {
            let port = random.usize(..PORTS.len());
            expected[port] += usize::from(rig.connected.iter().all(|it| it.port != port));
            rig.change(port, flagged, &mut random);
            rig.assert_channels_kept();
        }
        until("the log to show one opening for each addition", || {
            (0..PORTS.len()).all(|port| rig.openings(port) == expected[port])
        });

        rig.daemon = rig.daemon.stop().start();
        for Connected { port, channel } in &rig.connected {
            assert_eq!(rig.daemon.channel(channel)["quality"], "stale");
            rig.daemon
                .wait_until_open(rig.table(*port)["name"].as_str().unwrap());
        }
        rig.assert_channels_kept();
    }
}

#[test]
fn an_editors_second_port_leaves_the_first_open_and_the_bottom_row_names_the_unfed_limit() {
    let first =
        "[[channel]]\nname = 'ch1'\nalarm_high = 5\nstale_after = '1h'\n[[serial]]\npath = 'a'\n";
    let launch = Launch::new().config(first);
    let (a, _b) = (Pty::plug(&launch.path("a")), Pty::plug(&launch.path("b")));
    let daemon = launch.start();
    daemon.wait_until_open("a");
    a.write("1\n1\n1\n");
    until("the samples", || daemon.channel("ch1")["count"] == 3);

    daemon.save_config(&format!("{first}[[serial]]\npath = 'b'\n"));
    daemon.wait_for_text("auto", "No data since the edit: ch1");
    a.write("2\n");
    daemon.wait_for_value("a.ch1", 2.0);

    daemon.save_config(&format!(
        "{first}column_prefix = ''\n[[serial]]\npath = 'b'\n"
    ));
    until("the warning to end", || {
        a.write("3\n");
        !daemon.screen("auto").contains("since the edit")
    });
    assert_eq!(daemon.channel("ch1")["value"], 3.0);
    assert_eq!(daemon.log().matches("a: reading").count(), 1);
}

#[test]
fn a_preview_lists_the_names_that_another_source_feeds() {
    let launch = Launch::new();
    let (a, b) = (Pty::plug(&launch.path("a")), Pty::plug(&launch.path("b")));
    let daemon = launch.args(["--serial", "a"]).start();
    daemon.wait_until_open("a");
    a.write("temp:20\n");
    daemon.wait_for_value("temp", 20.0);
    let conflicts = |keys: Value, name: &str| {
        let request = json!({ "id": 1, "source": { "table": "serial", "keys": keys } });
        wait_for("the channel", || {
            b.write("temp:90\n");
            let mut status = done(daemon.post("/api/setup/preview", request.clone()));
            (status["channels"][0]["name"] == name).then(|| status["conflicts"].take())
        })
    };
    let path = daemon.launch.path("b");
    assert_eq!(
        conflicts(json!({ "path": path }), "temp"),
        json!([{ "channel": "temp", "source": "a" }])
    );
    assert_eq!(
        conflicts(json!({ "path": path, "prefix": "b" }), "b.temp"),
        json!([])
    );
}

#[test]
fn forgetting_a_computed_channel_removes_it_unless_an_expression_reads_it() {
    let daemon = Daemon::start();
    let forget = |channel| daemon.post("/api/channels/forget", json!({ "channel": channel }));
    daemon.feed("volts", 2.0);
    done(edit(&daemon, "double", json!({ "expr": "volts * 2" })));
    done(edit(&daemon, "triple", json!({ "expr": "double + volts" })));
    daemon.feed("volts", 3.0);
    refused(forget("double"), 400, "an expression of triple reads");
    done(forget("triple"));
    daemon.feed("volts", 4.0);
    assert_eq!(daemon.channel_names(), ["volts", "double"]);
    done(undo(&daemon));
    daemon.feed("volts", 5.0);
    daemon.wait_for_value("triple", 15.0);
}

#[test]
fn a_wall_display_follows_its_page_through_arranging_renaming_and_undo() {
    let daemon = Daemon::start();
    daemon.feed("rpm", 1.0);
    let arrange = |step| done(daemon.post("/api/pages", step));
    let shows = |viewer: &mut crate::support::Viewer, value: f64| {
        daemon.feed("rpm", value);
        viewer.read_until_text(&value.to_string());
    };
    let mut numbered = daemon.viewer("page/1");
    arrange(json!({ "do": "add", "page": "spare" }));
    shows(&mut numbered, 111.0);
    let mut named = daemon.viewer("page/main");
    for (page, to, value) in [("main", "engine", 222.0), ("engine", "motor", 333.0)] {
        arrange(json!({ "do": "rename", "page": page, "to": to }));
        shows(&mut named, value);
    }
    for value in [444.0, 555.0, 666.0] {
        done(undo(&daemon));
        shows(&mut named, value);
        shows(&mut numbered, value);
    }
}

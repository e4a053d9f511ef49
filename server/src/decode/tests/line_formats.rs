//! StatsD, Teleplot, Influx and Graphite.

use super::{Format, Reason, Rig, check, check_no_channel, check_with, fixed};

#[test]
fn statsd() {
    check(&[
        ("rig.temp:41.5|g", "rig.temp=41.5"),
        ("q:+5|g\nq:-3|g", "q+=5, q?=-3"),
        (
            "hits:1|c\nhits:-2|c\nhits:3|c|@0.5",
            "hits+=1, hits+=-2, hits+=6",
        ),
        (
            "lag:320.000000|ms|@0.1\nsize:-4|h\nsize:+4|d",
            "lag=320, size=-4, size=4",
        ),
        ("duty:10:20:30|g", "duty=10, duty=20, duty=30"),
        ("t:nan|g\nn:inf|c", "t=fault, n=fault"),
        ("v:3.3|g|#rail:core,spare,board:a:1", "v.a:1.core.spare=3.3"),
        (
            "v:3.3|g|#rail:core|c:83c0a99c|T1700000000|card:low",
            "v.core=3.3",
        ),
        (
            "v,z=last,b=first:3.3|g|#m:middle",
            "v.first.middle.last=3.3",
        ),
        ("bar:-1,75|h", "bar=-1.75"),
        ("oil temp: 88 |g", "oil temp=88"),
        ("v:1|g|#path:{id}", "v.{id}=1"),
        ("sin:1700000000123.5:0.5|g", "sin=0.5"),
    ]);
    check_no_channel(&[
        "users:42|s",
        "v:abc|g",
        "v:1:x|g",
        "v:|g",
        ":5|g",
        "5|g",
        "v:1|c|@0",
        "v:1|c|@2",
        "v:1|gauge",
        "v:1|m",
        "v:0x10|g",
    ]);
}

#[test]
fn a_zero_before_a_negative_gauge_in_one_datagram_is_no_sample() {
    let mut rig = Rig::new();
    assert_eq!(rig.send("cold:0|g\ncold:-18|g"), "cold=-18");
    assert_eq!(
        rig.send("cold:0.0|g|#n:1\r\ncold:-18|g|#n:1\r\ncold:-1|g"),
        "cold.1=-18, cold?=-1"
    );
    assert_eq!(rig.send("cold:0:-18|g"), "cold=-18");
    assert_eq!(rig.send("a:0|g\nb:-18|g"), "a=0, b?=-18");
    assert_eq!(rig.send("a:0|g|#n:1\na:-18|g|#n:12"), "a.1=0, a.12?=-18");
    assert_eq!(rig.send("a:0.5|g\na:-18|g"), "a=0.5, a?=-18");
    assert_eq!(rig.send("a:0|c\na:-1|c"), "a+=0, a+=-1");
    assert_eq!(rig.send("a:0|g\na:-x|g"), "a=0");
    assert_eq!(rig.send("a:0|g"), "a=0");
    assert_eq!(rig.send("a:-18|g"), "a?=-18");

    let mut strict = Rig::with(fixed(Format::Statsd));
    assert_eq!(strict.send("a:0|g\na:-18|g\na:-2|g"), "a=-18, a+=-2");
}

#[test]
fn teleplot() {
    check(&[
        (">thrust:-14.2", "thrust=-14.2"),
        (">motor speed: 1480", "motor speed=1480"),
        ("sin:1700000000123.456:0.5", "sin=0.5"),
        ("x:120:5", "x=5"),
        ("area:1234§km²", "area=1234 km²"),
        (">v,power:5:3.3§V|np", "v=3.3 V"),
        ("v:1|clr,np", "v=1"),
        (">v:-1|g\nv:2§V|g", "v=-1, v=2 V"),
        (
            "a:1:0.1;2:nan;3:0.3;§rad",
            "a=0.1 rad, a=fault rad, a=0.3 rad",
        ),
    ]);
    check_no_channel(&[
        "path:12.3:45.67|xy",
        "path:1:1:1700000000000;2:2:1700000000010|xy,np",
        "state:1700000000000:Off|t",
        ">3D|cube:W:1.2:R::0.2:",
        ">:speed: 5",
        ">state:on",
        ">a:1;2;3",
        ">a:1:2:3",
        ">a:1:0.1;2:x",
        ">>> 5",
    ]);
    check(&[
        (&b">v:3.7\xa7V"[..], "v=3.7 V"),
        (b">t:21\xa7\xb0C", "t=21"),
        (b">v:12\xff4", ""),
        (b">v\xff:1", ""),
    ]);
    check_with(
        &fixed(Format::Teleplot),
        &[
            ("v:-1|g", "v=-1"),
            ("a,w:1", "a=1"),
            ("A4:12:34", "A4=34"),
            ("a:1 b:2", ""),
        ],
    );
}

#[test]
fn influx() {
    check(&[
        (
            "cpu,host=a,cpu=cpu0 usage_idle=98.5,usage_user=1e-1 1700000000000000000",
            "cpu.cpu0.a.usage_idle=98.5, cpu.cpu0.a.usage_user=0.1",
        ),
        (
            "disk,path=/var/log free=18446744073709551615u -5",
            "disk./var/log.free=18446744073709552000",
        ),
        (r"a\,b,k\=1=v\=2 f\ g=1", "a,b.v=2.f g=1"),
        (r"win,drive=C:\data free=2", r"win.C:\data.free=2"),
        (r#"m empty="",path="C:\\",v=1"#, "m.v=1"),
        (r#"m json="{\"a\":1}",v=1"#, "m.v=1"),
        ("m a=inf,b=-NaN,c=ovf", "m.a=fault, m.b=fault, m.c=fault"),
    ]);
    check_with(
        &fixed(Format::Influx),
        &[
            ("a=b v=1", "a=b.v=1"),
            ("404 v=1", "404.v=1"),
            ("m v=1.5i", ""),
            ("m v=1,w=", ""),
            ("m v=1,w=\"open", ""),
            ("m,t= v=1", ""),
            ("m v=1 soon", ""),
            ("m v=yes", ""),
        ],
    );
}

#[test]
fn graphite() {
    check(&[
        ("servers.a.load  0.5\t1700000000.25", "servers.a.load=0.5"),
        ("disk.used;rack=a1;dc=x 42 -1", "disk.used.x.a1=42"),
        ("5 6 1700000000", "ch1=5, ch2=6, ch3=1700000000"),
        ("nan 6 -1", "ch1=fault, ch2=6, ch3=-1"),
    ]);
    check_no_channel(&["load 0.5 60", "load high 1700000000", "Temp: 21 -1"]);
    check_with(
        &fixed(Format::Graphite),
        &[("load 0.5 60", "load=0.5"), ("load 0.5", "")],
    );
}

#[test]
fn what_is_understood_but_has_no_number_is_not_rejected() {
    let mut rig = Rig::new();
    rig.send(
        "u:1|s\n_e{1,1}:a|b\n_sc|db|0\nstate:on|t\n>:log\n# note\n\n{\"state\":\"on\"}\nm s=\"x\"",
    );
    assert_eq!(rig.reader.log().rejected(), 0);
    rig.send("v:high|g");
    assert_eq!(rig.last_reason(), Some(Reason::Malformed(Format::Statsd)));
}

#[test]
fn points_of_one_line_are_records_of_their_own_but_fields_are_not() {
    let mut rig = Rig::new();
    rig.send("a:1:2|g\n>b:1:1;2:2\nm c=1,d=2\n[{\"e\":1,\"f\":2},{\"e\":3}]");
    assert_eq!(rig.collected.record_ends, [1, 2, 3, 4, 6, 8, 9]);
}

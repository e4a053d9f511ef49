//! Each test runs on both ways of receiving, through real sockets.

use std::time::{Duration, Instant};

use super::*;
use crate::decode::ReadOptions;
use crate::input::SourceReport;
use crate::input::intake::IntakeContext;
use crate::model::bench::{Bench, Memory};
use crate::model::live::Live;

const METHODS: [ReceiveMethod; 2] = [ReceiveMethod::BEST, ReceiveMethod::OneByOne];

/// A started source, by the names that its tests use.
struct Listener {
    address: SocketAddr,
    started: Option<Started>,
}

impl Listener {
    fn start(
        context: &IntakeContext,
        source: &UdpSource,
        method: ReceiveMethod,
        previous: Option<Started>,
    ) -> Self {
        let (udp, source) = (
            &source.udp,
            &Source {
                decoding: Arc::new(source.read.clone()),
                ..Source::plain(source.udp.clone())
            },
        );
        let startup = StartContext {
            context,
            source,
            previous: previous.map(|started| started.worker),
        };
        let started = udp.start_by(startup, method).unwrap();
        Self {
            address: started.udp_address.unwrap(),
            started: Some(started),
        }
    }

    fn reconfigure(&mut self, context: &IntakeContext, source: &UdpSource) {
        *self = Self::start(context, source, ReceiveMethod::BEST, self.started.take());
    }
}

fn listen(source: &UdpSource, method: ReceiveMethod) -> (IntakeContext, Listener) {
    let bench = Bench::new(
        Arc::default(),
        jiff::Timestamp::UNIX_EPOCH,
        Memory::default(),
    );
    let context = IntakeContext::new(Arc::new(Live::new(bench, Instant::now())));
    let listener = Listener::start(&context, source, method, None);
    (context, listener)
}

struct UdpSource {
    udp: Udp,
    read: ReadOptions,
}

fn on(address: &str) -> UdpSource {
    UdpSource {
        udp: Udp::on(address.parse().unwrap()),
        read: ReadOptions::default(),
    }
}

fn sender_to(address: SocketAddr) -> UdpSocket {
    let socket = UdpSocket::bind((address.ip(), 0)).unwrap();
    socket.connect(address).unwrap();
    socket
}

fn report_when(listener: &Listener, is_ready: impl Fn(&SourceReport) -> bool) -> SourceReport {
    let start = Instant::now();
    loop {
        let report = listener.started.as_ref().unwrap().intake.report();
        if is_ready(&report) {
            return report;
        }
        assert!(start.elapsed() < Duration::from_secs(60), "{report:?}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

fn value(context: &IntakeContext, name: &str) -> Option<f64> {
    context
        .live
        .read(|bench, now| bench.gauge(name, now)?.value)
}

#[test]
fn datagrams_are_read_whole_and_in_order_over_ipv4_and_ipv6() {
    for method in METHODS {
        for address in ["127.0.0.1:0", "[::1]:0"] {
            let (context, listener) = listen(&on(address), method);
            let sender = sender_to(listener.address);
            sender.send(b"").unwrap();
            sender.send("long:1\n".repeat(1300).as_bytes()).unwrap();
            for count in 1..=150 {
                sender.send(format!("count:{count}").as_bytes()).unwrap();
            }
            let report = report_when(&listener, |report| report.samples == 1450);
            assert_eq!((report.rejected, report.dropped), (0, 0));
            assert!(report.buffer_bytes.unwrap() >= 1 << 16);
            assert_eq!(value(&context, "count"), Some(150.0));
        }
    }
}

#[test]
fn a_sender_outside_allow_is_counted_and_not_read() {
    for method in METHODS {
        let mut source = on("127.0.0.1:0");
        source.udp.allow = vec!["192.0.2.0/24".parse().unwrap()];
        let (context, mut listener) = listen(&source, method);
        let sender = sender_to(listener.address);
        sender.send(b"rpm:1").unwrap();
        let report = report_when(&listener, |report| report.rejected == 1);
        assert_eq!(report.rejects[0].record, "a datagram from 127.0.0.1");
        assert_eq!(value(&context, "rpm"), None);

        source.udp.allow.push("127.0.0.1/32".parse().unwrap());
        listener.reconfigure(&context, &source);
        sender.send(b"rpm:2").unwrap();
        report_when(&listener, |report| report.samples == 1);
        assert_eq!(context.totals().rejected.count, 1);
    }
}

#[test]
fn an_ipv4_sender_to_an_ipv6_socket_keeps_its_own_address() {
    for method in METHODS {
        let mut source = on("[::ffff:127.0.0.1]:0");
        source.udp.allow = vec!["127.0.0.0/8".parse().unwrap()];
        source.read.prefix = Some("{peer}.".to_owned());
        let (context, listener) = listen(&source, method);
        let sender = sender_to((Ipv4Addr::LOCALHOST, listener.address.port()).into());
        sender.send(b"rpm:3").unwrap();
        report_when(&listener, |report| report.samples == 1);
        assert_eq!(value(&context, "127.0.0.1.rpm"), Some(3.0));
    }
}

#[cfg(target_os = "linux")]
#[test]
fn losses_at_the_end_of_a_burst_are_counted_with_their_mend() {
    for method in METHODS {
        let (context, listener) = listen(&on("127.0.0.1:0"), method);
        let sender = sender_to(listener.address);
        let datagram = format!("rpm:1\n#{}", "-".repeat(60_000));
        // While the bench is locked nothing is read, and 30 MB fit no buffer.
        context.live.update(|_, _| {
            for _ in 0..500 {
                sender.send(datagram.as_bytes()).unwrap();
            }
        });
        let report = report_when(&listener, |report| report.samples + report.dropped == 500);
        assert!(report.dropped > 0);
        assert!(report.detail.unwrap().contains("were lost"));
    }
}

#[test]
fn a_small_buffer_is_named_with_the_way_to_raise_it() {
    let advice = socket::loss_advice(425_984);
    assert!(advice.contains("416 KiB") && advice.contains("sysctl -w net.core.rmem_max="));
}

//! The addresses that a daemon prints at its start.
//!
//! Not every system can open a wildcard such as `0.0.0.0`, so that is printed as loopback and as
//! each of this computer's network addresses.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};

/// Returns the addresses of the network interfaces that are up, without loopback and link-local ones.
pub(super) fn on_networks() -> Vec<IpAddr> {
    let interfaces = if_addrs::get_if_addrs().unwrap_or_default().into_iter();
    interfaces
        .filter(|found| found.is_oper_up() && !found.is_loopback() && !found.is_link_local())
        .map(|found| found.ip())
        .collect()
}

/// Returns the lines that say where to watch and send: first from this computer, then from `networks`.
///
/// `query` is appended to each viewer address.
pub(super) fn lines(
    http: Option<SocketAddr>,
    query: &str,
    udp: &[SocketAddr],
    networks: &[IpAddr],
) -> Vec<String> {
    let viewers = http.map(|address| (address, "Watch at http", "watch at http", query));
    let senders = udp
        .iter()
        .map(|&address| (address, "Send to  udp", "send to  udp", ""));
    let (mut here, mut elsewhere) = (Vec::new(), Vec::new());
    for (address, first_words, later_words, query) in viewers.into_iter().chain(senders) {
        here.push(format!(
            "{first_words}://{}{query}",
            wildcard_to_loopback(address)
        ));
        let reach =
            |ip: &&IpAddr| address.ip().is_unspecified() && (ip.is_ipv4() || address.is_ipv6());
        for &ip in networks.iter().filter(reach) {
            let address = SocketAddr::new(ip, address.port());
            let line = format!("From another machine, {later_words}://{address}{query}");
            if !elsewhere.contains(&line) {
                elsewhere.push(line);
            }
        }
    }
    [here, elsewhere].concat()
}

fn wildcard_to_loopback(mut address: SocketAddr) -> SocketAddr {
    match address.ip() {
        IpAddr::V4(Ipv4Addr::UNSPECIFIED) => address.set_ip(Ipv4Addr::LOCALHOST.into()),
        IpAddr::V6(Ipv6Addr::UNSPECIFIED) => address.set_ip(Ipv6Addr::LOCALHOST.into()),
        _ => {}
    }
    address
}

#[cfg(test)]
mod tests {
    use super::*;

    fn printed(http: &str, udp: &str) -> Vec<String> {
        let networks = ["192.0.2.7", "2001:db8::7"].map(|ip| ip.parse().unwrap());
        let (http, udp) = (http.parse().unwrap(), udp.parse().unwrap());
        lines(Some(http), "/?token=t", &[udp], &networks)
    }

    #[test]
    fn every_printed_address_can_be_opened() {
        assert_eq!(
            printed("[::]:80", "0.0.0.0:4025"),
            [
                "Watch at http://[::1]:80/?token=t",
                "Send to  udp://127.0.0.1:4025",
                "From another machine, watch at http://192.0.2.7:80/?token=t",
                "From another machine, watch at http://[2001:db8::7]:80/?token=t",
                "From another machine, send to  udp://192.0.2.7:4025",
            ]
        );
        assert_eq!(
            printed("192.0.2.7:80", "127.0.0.1:4025"),
            [
                "Watch at http://192.0.2.7:80/?token=t",
                "Send to  udp://127.0.0.1:4025"
            ]
        );
    }
}

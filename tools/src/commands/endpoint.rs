//! `[HOST:]PORT`, as `listen` and `send` take it.

use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr, ToSocketAddrs};

use anyhow::{Context, Result, ensure};

/// A port alone is on this machine's loopback address. Of a name's addresses those of IPv4 come
/// first, as most OSC devices have no other.
pub(super) fn resolve(text: &str) -> Result<Vec<SocketAddr>> {
    if let Ok(port) = text.parse::<u16>() {
        return Ok(vec![(Ipv4Addr::LOCALHOST, port).into()]);
    }
    let mut addresses: Vec<_> =
        match text.rsplit_once(':').map(|(host, port)| (host, port.parse::<u16>())) {
            // RFC 6761 gives it both, whatever this machine's table of hosts says.
            Some((host, Ok(port))) if host.eq_ignore_ascii_case("localhost") => {
                vec![(Ipv4Addr::LOCALHOST, port).into(), (Ipv6Addr::LOCALHOST, port).into()]
            }
            _ => text
                .to_socket_addrs()
                .with_context(|| format!("cannot use {text:?} as HOST:PORT"))?
                .collect(),
        };
    ensure!(!addresses.is_empty(), "{text:?} has no address");
    addresses.sort();
    addresses.dedup();
    Ok(addresses)
}

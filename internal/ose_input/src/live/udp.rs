//! Datagrams, and those that the kernel dropped before they could be read.

use std::io::{self, ErrorKind};
use std::net::{IpAddr, Ipv4Addr, SocketAddr, UdpSocket};
use std::thread;

use ose_validate::stream::{Arrival, Damage};
use socket2::SockRef;

use super::queue::Sender;
use super::{LOOK_EVERY, Stop, is_idleness, now};
use crate::limits::RECEIVE_BUFFER_LEN;

/// A datagram that has been read into a buffer.
struct Received {
    len: usize,
    source: Option<SocketAddr>,
    /// How many the socket had dropped in all when this one came.
    dropped: u32,
}

pub(super) fn listen(address: SocketAddr, heard: Sender, stop: Stop) -> io::Result<SocketAddr> {
    let socket = UdpSocket::bind(address)?;
    // Linux cuts the size to its limit, and the BSDs refuse one that passes theirs.
    let _ = (0..8).any(|halvings| {
        SockRef::from(&socket).set_recv_buffer_size(RECEIVE_BUFFER_LEN >> halvings).is_ok()
    });
    socket.set_read_timeout(Some(LOOK_EVERY))?;
    drops::count(&socket)?;
    if address.ip().is_multicast() {
        join(&socket, address.ip(), &interfaces())?;
    }
    let address = socket.local_addr()?;
    thread::spawn(move || read(&socket, address, &heard, stop));
    Ok(address)
}

pub(super) fn read(socket: &UdpSocket, address: SocketAddr, heard: &Sender, mut stop: Stop) {
    let (mut buffer, mut reported) = (vec![0; 1 << 16], 0);
    let mut report = |dropped: u32| {
        let new = dropped.saturating_sub(reported);
        reported += new;
        let damage = Some(Damage::Dropped(new.into()));
        new == 0
            || heard.send(Ok(Arrival {
                number: 0,
                bytes: [][..].into(),
                origin: now(None, address),
                damage,
            }))
    };
    loop {
        let received = drops::receive(socket, &mut buffer);
        let is_due = stop.is_due(received.as_ref().is_err_and(is_idleness));
        let is_heard = match received {
            Ok(Received { len, source, dropped }) => {
                let (bytes, origin) = (buffer[..len].to_vec().into(), now(source, address));
                report(dropped)
                    && heard.send(Ok(Arrival { number: 0, bytes, origin, damage: None }))
            }
            // No datagram may come to tell of the last ones that were dropped.
            Err(error) if is_idleness(&error) => report(drops::so_far(socket).unwrap_or(0)),
            Err(error) => error.kind() == ErrorKind::Interrupted || heard.send(Err(error)),
        };
        if is_due || !is_heard {
            report(drops::so_far(socket).unwrap_or(0));
            return;
        }
    }
}

#[derive(Clone, Copy)]
struct NetworkCard {
    index: u32,
    address: Option<Ipv4Addr>,
}

/// The kernel's own choice, and then each that this machine has.
fn interfaces() -> Vec<NetworkCard> {
    let usual = [NetworkCard { index: 0, address: Some(Ipv4Addr::UNSPECIFIED) }].into_iter();
    #[cfg(unix)]
    let usual = usual.chain(nix::ifaddrs::getifaddrs().into_iter().flatten().filter_map(|each| {
        let index = nix::net::if_::if_nametoindex(&*each.interface_name).ok()?;
        Some(NetworkCard {
            index,
            address: each.address?.as_sockaddr_in().map(|address| address.ip()),
        })
    }));
    usual.collect()
}

/// Joins `group` wherever it can, since nothing says on which network the sender is.
fn join(socket: &UdpSocket, group: IpAddr, interfaces: &[NetworkCard]) -> io::Result<()> {
    let join_on = |interface: &NetworkCard| match group {
        IpAddr::V4(group) => Some(socket.join_multicast_v4(&group, &interface.address?)),
        IpAddr::V6(group) => Some(socket.join_multicast_v6(&group, interface.index)),
    };
    let joined = interfaces.iter().filter_map(join_on).reduce(Result::or);
    joined.unwrap_or(Err(ErrorKind::NetworkUnreachable.into()))
}

#[cfg(target_os = "linux")]
mod drops {
    use std::io::{self, IoSliceMut};
    use std::net::{SocketAddr, UdpSocket};
    use std::os::fd::AsRawFd;

    use nix::sys::socket::{
        ControlMessageOwned, MsgFlags, SockaddrStorage, recvmsg, setsockopt, sockopt,
    };

    use super::Received;

    pub fn count(socket: &UdpSocket) -> io::Result<()> {
        Ok(setsockopt(socket, sockopt::RxqOvfl, &1)?)
    }

    pub fn receive(socket: &UdpSocket, buffer: &mut [u8]) -> io::Result<Received> {
        let (mut buffers, mut control) = ([IoSliceMut::new(buffer)], nix::cmsg_space!(u32));
        let message = recvmsg::<SockaddrStorage>(
            socket.as_raw_fd(),
            &mut buffers,
            Some(&mut control),
            MsgFlags::empty(),
        )?;
        let dropped = message.cmsgs()?.find_map(|control| match control {
            ControlMessageOwned::RxqOvfl(dropped) => Some(dropped),
            _ => None,
        });
        let source = message.address.and_then(|source| {
            let v4 = source.as_sockaddr_in().map(|&v4| SocketAddr::from(v4));
            v4.or(source.as_sockaddr_in6().map(|&v6| v6.into()))
        });
        Ok(Received { len: message.bytes, source, dropped: dropped.unwrap_or(0) })
    }

    /// From the kernel's table of sockets, in which the inode is the tenth column and this the last.
    pub fn so_far(socket: &UdpSocket) -> Option<u32> {
        let inode = nix::sys::stat::fstat(socket).ok()?.st_ino.to_string();
        let table =
            if socket.local_addr().ok()?.is_ipv4() { "/proc/net/udp" } else { "/proc/net/udp6" };
        let table = std::fs::read_to_string(table).ok()?;
        let own = table.lines().find(|row| row.split_whitespace().nth(9) == Some(&inode))?;
        own.split_whitespace().last()?.parse().ok()
    }
}

/// Other kernels count drops only for the whole machine.
#[cfg(not(target_os = "linux"))]
mod drops {
    use std::io;
    use std::net::UdpSocket;

    use super::Received;

    pub fn count(_: &UdpSocket) -> io::Result<()> {
        Ok(())
    }

    pub fn receive(socket: &UdpSocket, buffer: &mut [u8]) -> io::Result<Received> {
        socket.recv_from(buffer).map(|(len, source)| Received {
            len,
            source: Some(source),
            dropped: 0,
        })
    }

    pub fn so_far(_: &UdpSocket) -> Option<u32> {
        None
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_group_that_is_joined_is_heard() {
    let (group, loopback) = (Ipv4Addr::new(239, 255, 79, 83), Ipv4Addr::LOCALHOST);
    let is_loopback = |interface: &NetworkCard| interface.address == Some(loopback);
    let listener = UdpSocket::bind((group, 0)).unwrap();
    listener.set_read_timeout(Some(100 * LOOK_EVERY)).unwrap();
    join(&listener, group.into(), &Vec::from_iter(interfaces().into_iter().filter(is_loopback)))
        .unwrap();

    let sender = UdpSocket::bind((loopback, 0)).unwrap();
    SockRef::from(&sender).set_multicast_if_v4(&loopback).unwrap();
    sender.set_multicast_ttl_v4(0).unwrap();
    sender.send_to(b"/a\0\0", listener.local_addr().unwrap()).unwrap();
    assert_eq!(listener.recv(&mut [0; 8]).unwrap(), 4);
}

//! The other end of a socket that packets are sent to.

use std::io::{self, ErrorKind, Write};
use std::net::{Ipv4Addr, Ipv6Addr, Shutdown, SocketAddr, TcpStream, UdpSocket};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use socket2::SockRef;

use super::{LOOK_EVERY, Listener, Stop, queue, tcp, udp};

/// How long a TCP peer may take to accept the connection, or more of the data.
const PATIENCE: Duration = Duration::from_secs(10);

/// How long it may take to close its end, once it has been sent all.
const CLOSING_TIME: Duration = Duration::from_secs(2);

/// How long a host may take to say that nothing listens on a UDP port.
const REFUSAL_TIME: Duration = Duration::from_millis(100);

/// No datagram is longer, and macOS sends none that passes the socket's buffer, of 9,216 bytes at first.
const SEND_BUFFER_LEN: usize = 1 << 16;

/// Whoever packets are sent to.
#[derive(Debug)]
pub struct Peer {
    /// The one of its addresses that is in use.
    pub address: SocketAddr,
    link: Channel,
    /// Ends the wait for replies.
    is_stopped: Arc<AtomicBool>,
}

#[derive(Debug)]
enum Channel {
    Udp {
        socket: UdpSocket,
        /// The name's other addresses, until the first datagram has shown which one listens.
        untried: Vec<SocketAddr>,
    },
    Tcp {
        stream: TcpStream,
        /// Tells how the peer's own stream ended.
        closed: Receiver<io::Result<()>>,
        replies: Option<queue::Receiver>,
    },
}

/// The first of `addresses` on which `attempt` succeeds, or else the first failure.
fn first_to_work<T>(
    addresses: &[SocketAddr],
    attempt: impl Fn(SocketAddr) -> io::Result<T>,
) -> io::Result<(SocketAddr, T)> {
    let mut failure = None;
    for &address in addresses {
        match attempt(address) {
            Ok(result) => return Ok((address, result)),
            Err(error) => failure = failure.or(Some(error)),
        }
    }
    Err(failure.unwrap_or(ErrorKind::AddrNotAvailable.into()))
}

fn socket_for(address: SocketAddr) -> io::Result<UdpSocket> {
    let own = match address {
        _ if address.ip().is_loopback() => address.ip(),
        SocketAddr::V4(_) => Ipv4Addr::UNSPECIFIED.into(),
        SocketAddr::V6(_) => Ipv6Addr::UNSPECIFIED.into(),
    };
    let socket = UdpSocket::bind((own, 0))?;
    socket.set_broadcast(true)?;
    if SockRef::from(&socket).send_buffer_size()? < SEND_BUFFER_LEN {
        SockRef::from(&socket).set_send_buffer_size(SEND_BUFFER_LEN)?;
    }
    Ok(socket)
}

/// Sends `packet`, and fails if the host says that nothing listens there. Only a socket that is
/// connected is told so.
fn try_on(address: SocketAddr, packet: &[u8]) -> io::Result<UdpSocket> {
    let socket = socket_for(address)?;
    socket.connect(address).and_then(|()| socket.send(packet))?;
    socket.set_read_timeout(Some(REFUSAL_TIME))?;
    match socket.peek(&mut [0]) {
        Err(error) if !super::is_idleness(&error) => Err(error),
        _ => Ok(socket),
    }
}

impl Peer {
    /// At the first of `addresses` that does not refuse the first datagram.
    pub fn udp(addresses: &[SocketAddr]) -> io::Result<Self> {
        let (address, socket) = first_to_work(addresses, socket_for)?;
        let untried = if addresses.len() > 1 { addresses.into() } else { Vec::new() };
        Ok(Self { address, link: Channel::Udp { socket, untried }, is_stopped: Arc::default() })
    }

    /// At the first of `addresses` that accepts a connection.
    pub fn tcp(addresses: &[SocketAddr], keeps_replies: bool) -> io::Result<Self> {
        let (address, stream) =
            first_to_work(addresses, |address| TcpStream::connect_timeout(&address, PATIENCE))?;
        stream.set_write_timeout(Some(PATIENCE))?;
        stream.set_nodelay(true)?;
        // Closing with replies unread would reset the connection, and the peer would lose the tail.
        let (mut incoming, own) = (stream.try_clone()?, stream.local_addr()?);
        let ((ended, closed), (heard, replies)) = (mpsc::channel(), queue::new());
        let is_stopped = Arc::<AtomicBool>::default();
        let stop = Stop::at(&is_stopped);
        thread::spawn(move || {
            ended.send(if keeps_replies {
                tcp::read(incoming, own, &heard, stop)
            } else {
                io::copy(&mut incoming, &mut io::sink()).map(drop)
            })
        });
        Ok(Self {
            address,
            link: Channel::Tcp { stream, closed, replies: Some(replies) },
            is_stopped,
        })
    }

    /// What has come back so far, and what comes within `time`.
    pub fn replies(&mut self, time: Duration) -> io::Result<Listener> {
        let (own, packets) = match &mut self.link {
            Channel::Tcp { stream, replies, .. } => {
                (stream.local_addr()?, replies.take().ok_or(ErrorKind::NotConnected)?)
            }
            Channel::Udp { socket, .. } => {
                let (socket, own, stop) =
                    (socket.try_clone()?, socket.local_addr()?, Stop::at(&self.is_stopped));
                let (heard, packets) = queue::new();
                socket.set_read_timeout(Some(LOOK_EVERY))?;
                thread::spawn(move || udp::read(&socket, own, &heard, stop));
                (own, packets)
            }
        };
        let is_stopped = Arc::clone(&self.is_stopped);
        thread::spawn(move || {
            thread::sleep(time);
            is_stopped.store(true, Ordering::Relaxed);
        });
        Ok(Listener { addresses: vec![own], packets })
    }

    /// A datagram, or the next bytes of the stream.
    pub fn send(&mut self, bytes: &[u8]) -> io::Result<()> {
        match &mut self.link {
            Channel::Tcp { stream, .. } => stream.write_all(bytes),
            Channel::Udp { socket, untried } if !untried.is_empty() => {
                (self.address, *socket) =
                    first_to_work(&std::mem::take(untried), |address| try_on(address, bytes))?;
                Ok(())
            }
            Channel::Udp { socket, .. } if socket.peer_addr().is_ok() => {
                socket.send(bytes).map(drop)
            }
            Channel::Udp { socket, .. } => socket.send_to(bytes, self.address).map(drop),
        }
    }

    /// Fails if a TCP peer has reset the connection, as it does when it closes with bytes unread.
    pub fn close(self) -> io::Result<()> {
        let Channel::Tcp { stream, closed, .. } = self.link else { return Ok(()) };
        let shut_down = stream.shutdown(Shutdown::Write);
        closed.recv_timeout(CLOSING_TIME).unwrap_or(Ok(()))?;
        stream.take_error()?.map_or(shut_down, Err)
    }
}

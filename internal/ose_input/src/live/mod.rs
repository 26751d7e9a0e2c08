//! The packets that come to a socket, and those that are sent from one.

mod peer;
mod queue;
mod tcp;
mod udp;

use std::io::{self, ErrorKind};
use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};

use ose_validate::stream::{Arrival, Origin};

pub use self::peer::Peer;

/// How soon a stop is noticed.
const LOOK_EVERY: Duration = Duration::from_millis(50);

/// How long a socket is read after a stop, if more keeps coming.
const DRAIN_TIME: Duration = Duration::from_secs(1);

/// It yields packets, which are not numbered, until it is stopped and has read what had come by then.
#[derive(Debug)]
pub struct Listener {
    /// They share one port.
    pub addresses: Vec<SocketAddr>,
    packets: queue::Receiver,
}

impl Listener {
    /// Listens on each of `addresses` that this machine has.
    pub fn bind(
        addresses: &[SocketAddr],
        is_tcp: bool,
        is_stopped: Arc<AtomicBool>,
    ) -> io::Result<Self> {
        let (heard, packets) = queue::new();
        let (mut bound, mut refusal) =
            (Vec::<SocketAddr>::new(), ErrorKind::AddrNotAvailable.into());
        for mut address in addresses.iter().copied() {
            address.set_port(bound.first().unwrap_or(&address).port());
            let (heard, stop) = (heard.clone(), Stop::at(&is_stopped));
            match if is_tcp {
                tcp::listen(address, heard, stop)
            } else {
                udp::listen(address, heard, stop)
            } {
                Ok(address) => bound.push(address),
                // Another program would get what is sent there.
                Err(error) if error.kind() == ErrorKind::AddrInUse => return Err(error),
                Err(error) => refusal = error,
            }
        }
        if bound.is_empty() { Err(refusal) } else { Ok(Self { addresses: bound, packets }) }
    }
}

impl Iterator for Listener {
    type Item = io::Result<Arrival<'static>>;

    fn next(&mut self) -> Option<Self::Item> {
        self.packets.receive()
    }
}

#[derive(Clone)]
struct Stop {
    is_asked: Arc<AtomicBool>,
    noticed: Option<Instant>,
}

impl Stop {
    fn at(is_asked: &Arc<AtomicBool>) -> Self {
        Self { is_asked: Arc::clone(is_asked), noticed: None }
    }

    /// Whether to read no more from a socket, which may just have had nothing to give.
    fn is_due(&mut self, is_idle: bool) -> bool {
        let was_noticed = self.noticed.is_some();
        if self.is_asked.load(Ordering::Relaxed) {
            self.noticed.get_or_insert_with(Instant::now);
        }
        // Idleness from before the stop says nothing of what has come since.
        was_noticed && is_idle || self.noticed.is_some_and(|then| then.elapsed() > DRAIN_TIME)
    }
}

fn is_idleness(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut)
}

fn now(source: Option<SocketAddr>, destination: SocketAddr) -> Origin {
    let time = SystemTime::now().duration_since(UNIX_EPOCH).ok();
    Origin { time, source, destination: Some(destination), ..Origin::default() }
}

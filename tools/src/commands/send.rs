//! `send`.

use std::io::{self, Write};
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr, TcpStream, UdpSocket};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use ose_ctosc::Packet;
use ose_ctosc::internal::slip_frame;

use super::endpoint;
use super::reading::{Source, Uses};
use crate::files::label;
use crate::input::{self, Form};
use crate::report::{self, Count, GREEN, Verdict, YELLOW};

/// How long a TCP peer may take to accept the connection, or more of the data.
const PATIENCE: Duration = Duration::from_secs(10);

#[derive(clap::Args)]
pub(super) struct Args {
    /// The packets, in any form that `validate` takes; malformed ones are sent as they are
    pub file: PathBuf,
    /// Where to send them; a port alone is on 127.0.0.1
    #[arg(value_name = "HOST:PORT")]
    pub address: String,
    /// Send over TCP, each packet after its size, in place of UDP
    #[arg(long)]
    pub tcp: bool,
    /// Frame the packets on TCP with SLIP, as OSC 1.1 does
    #[arg(long, requires = "tcp")]
    pub slip: bool,
    #[command(flatten)]
    pub source: Source,
}

enum Peer {
    Udp(UdpSocket, SocketAddr),
    Tcp { stream: TcpStream, uses_slip: bool },
}

pub(super) fn run(args: &Args) -> Result<Verdict> {
    let address = endpoint::resolve(&args.address)?;
    let input = input::open(&args.file, &args.source.options())?;
    Uses::of(&input).ensure(&args.source.ports, args.source.framing)?;
    // A list of sized packets is how the notation writes several.
    let is_notation = args.source.from.or(Form::of(&args.file)) == Some(Form::Ctosc);
    let input =
        if is_notation && args.source.framing.is_none() { input.cut_if_list() } else { input };

    let mut peer =
        Peer::open(address, args).with_context(|| format!("cannot connect to {address}"))?;
    let (mut sent, mut partial) = (0, 0);
    for arrival in input.into_packets() {
        let arrival = arrival?;
        if arrival.damage.is_some() {
            partial += 1;
            continue;
        }
        peer.send(&arrival.bytes)
            .with_context(|| format!("cannot send packet {} to {address}", arrival.number))?;
        sent += 1;
    }
    ensure!(sent > 0, "{} has no whole packet to send", label(&args.file));
    if partial > 0 {
        report::status(
            YELLOW,
            "warning:",
            format_args!(
                "left out {} that {} has only in part",
                Count(partial, "packet"),
                label(&args.file)
            ),
        );
    }
    report::status(GREEN, "sent", format_args!("{} to {address}", Count(sent, "packet")));
    Ok(Verdict::Pass)
}

impl Peer {
    fn open(address: SocketAddr, args: &Args) -> io::Result<Self> {
        if args.tcp {
            let stream = TcpStream::connect_timeout(&address, PATIENCE)?;
            stream.set_write_timeout(Some(PATIENCE))?;
            stream.set_nodelay(true)?;
            return Ok(Self::Tcp { stream, uses_slip: args.slip });
        }
        let own = match address {
            _ if address.ip().is_loopback() => address.ip(),
            SocketAddr::V4(_) => Ipv4Addr::UNSPECIFIED.into(),
            SocketAddr::V6(_) => Ipv6Addr::UNSPECIFIED.into(),
        };
        let socket = UdpSocket::bind((own, 0))?;
        socket.set_broadcast(true)?;
        Ok(Self::Udp(socket, address))
    }

    fn send(&mut self, packet: &[u8]) -> Result<()> {
        match self {
            Self::Udp(socket, address) => drop(socket.send_to(packet, *address)?),
            Self::Tcp { stream, uses_slip: true } => stream.write_all(&slip_frame(packet))?,
            Self::Tcp { stream, .. } => stream.write_all(&Packet::raw(packet).sized().encode()?)?,
        }
        Ok(())
    }
}

//! `send`.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use ose_ctosc::Packet;
use ose_ctosc::slip::slip_frame;
use ose_input::Form;
use ose_input::files::label;
use ose_input::live::Peer;

use super::endpoint;
use super::reading::{SourceOptions, Uses};
use crate::report::{self, Count, GREEN, RED, Verdict};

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
    pub source: SourceOptions,
}

pub(super) fn run(args: &Args) -> Result<Verdict> {
    let addresses = endpoint::resolve(&args.address)?;
    let input = ose_input::open(&args.file, &args.source.options())?;
    Uses::of(&input).ensure(&args.source.ports, args.source.framing)?;
    // A list of sized packets is how the notation writes several.
    let is_notation = args.source.from.or(Form::of(&args.file)) == Some(Form::Ctosc);
    let input =
        if is_notation && args.source.framing.is_none() { input.cut_if_list() } else { input };

    let peer = if args.tcp { Peer::tcp(&addresses) } else { Peer::udp(&addresses) };
    let mut peer = peer.with_context(|| format!("cannot connect to {}", addresses[0]))?;
    let (mut sent, mut partial) = (0, 0);
    for arrival in input.into_packets() {
        let arrival = arrival?;
        if arrival.damage.is_some() {
            partial += 1;
            continue;
        }
        let framed = match (args.tcp, args.slip) {
            (false, _) => arrival.bytes,
            (true, false) => Packet::raw(&arrival.bytes).sized().encode()?.into(),
            (true, true) => slip_frame(&arrival.bytes).into(),
        };
        peer.send(&framed).with_context(|| {
            format!("cannot send packet {} to {}", arrival.number, peer.address)
        })?;
        sent += 1;
    }
    ensure!(sent > 0, "{} has no whole packet to send", label(&args.file));
    let address = peer.address;
    peer.close().with_context(|| format!("{address} did not take all that was sent"))?;
    report::status(GREEN, "sent", format_args!("{} to {address}", Count(sent, "packet")));
    if partial > 0 {
        let (partial, file) = (Count(partial, "packet"), label(&args.file));
        report::status(
            RED,
            "FAILED:",
            format_args!("left out {partial} that {file} has only in part"),
        );
    }
    Ok(Verdict::of(partial == 0))
}

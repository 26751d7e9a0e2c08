//! `send`.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use ose_ctosc::Packet;
use ose_ctosc::slip::slip_frame;
use ose_input::files::label;
use ose_input::live::Peer;
use ose_input::{Form, Input};
use ose_validate::{Dialect, hint_at_text};

use super::endpoint;
use super::options::seconds;
use super::reading::{SourceOptions, Uses};
use crate::report::watch::Watch;
use crate::report::{self, CYAN, Count, GREEN, RED, Verdict};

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
    /// Print the replies that come within this time, as `listen` does
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    pub wait: Option<Duration>,

    #[command(flatten)]
    pub source: SourceOptions,
}

pub(super) fn run(args: &Args) -> Result<Verdict> {
    let addresses = endpoint::resolve(&args.address)?;
    let input = ose_input::open(&args.file, &args.source.options())?;
    Uses::of(&input).ensure(&args.source.ports, args.source.framing)?;
    let form = args.source.from.or(Form::of(&args.file));
    // A list of sized packets is how the notation writes several.
    let is_notation = form == Some(Form::Ctosc);
    let input =
        if is_notation && args.source.framing.is_none() { input.cut_if_list() } else { input };

    if let (Input::One(only), None) = (&input, form)
        && let Some(hint) = hint_at_text(&only.bytes)
    {
        bail!("{}: {hint}, or send it as it is with `--from raw`", label(&args.file));
    }

    let peer =
        if args.tcp { Peer::tcp(&addresses, args.wait.is_some()) } else { Peer::udp(&addresses) };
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
    let watch = Watch { dialect: Dialect::Osc, allowed: &[], is_strict: false, is_json: false };
    let replies = args.wait.map(|time| watch.print(peer.replies(time)?, None)).transpose()?;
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
    let verdict = match replies {
        Some(replies) if replies.is_nothing() => {
            report::status(
                CYAN,
                "note:",
                "no reply came; if the device answers to a port of its own, use `listen`",
            );
            Verdict::Pass
        }
        Some(replies) => replies.sum_up(),
        None => Verdict::Pass,
    };
    Ok(if partial == 0 { verdict } else { Verdict::of(false) })
}

//! `listen`.

use std::num::NonZeroUsize;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use anyhow::{Context, Result, bail, ensure};
use ose_input::live::Listener;
use ose_validate::stream::{Arrival, Damage};
use ose_validate::{Report, Rule, Severity, show};
use signal_hook::consts::{SIGINT, SIGTERM};

use super::endpoint;
use super::reading::Dialect;
use crate::report::{self, CYAN, Count, GREEN, RED, Verdict, arrivals};

#[derive(clap::Args)]
pub(super) struct Args {
    /// Where to listen; a port alone is on 127.0.0.1, and 0.0.0.0:PORT hears other machines too
    #[arg(value_name = "[HOST:]PORT")]
    pub address: String,
    /// Accept TCP connections, with either framing, in place of UDP
    #[arg(long)]
    pub tcp: bool,
    /// Stop after this many packets [default: at Ctrl-C]
    #[arg(long, value_name = "N")]
    pub count: Option<NonZeroUsize>,
    /// Which packets are well-formed
    #[arg(long, default_value = "osc", ignore_case = true)]
    pub dialect: Dialect,
    /// Let the findings of this rule pass
    #[arg(long, value_name = "RULE", value_delimiter = ',')]
    pub allow: Vec<Rule>,
    /// Fail on warnings too
    #[arg(long)]
    pub strict: bool,
    /// Print a line of JSON for each packet
    #[arg(long)]
    pub json: bool,
}

pub(super) fn run(args: &Args) -> Result<Verdict> {
    let is_stopped = Arc::new(AtomicBool::new(false));
    for signal in [SIGINT, SIGTERM] {
        signal_hook::flag::register(signal, is_stopped.clone())?;
    }
    let addresses = endpoint::resolve(&args.address)?;
    let listener = Listener::bind(&addresses, args.tcp, is_stopped)
        .with_context(|| format!("cannot listen on {}", addresses[0]))?;
    let address = listener.addresses[0];
    let others: String =
        listener.addresses[1..].iter().map(|other| format!(" and {other}")).collect();
    report::status(
        CYAN,
        "listening",
        format_args!(
            "on {address}{others} ({}); Ctrl-C stops",
            if args.tcp { "TCP" } else { "UDP" }
        ),
    );

    let (mut all, mut count, mut faulty) = (Report::default(), 0, 0);
    for arrival in listener {
        let mut arrival = arrival.with_context(|| format!("cannot receive on {address}"))?;
        let packets = match arrival.damage {
            Some(Damage::Dropped(dropped)) => dropped as usize,
            _ => arrival.packet_number().into_iter().count(),
        };
        count += packets;
        arrival.number = count;
        let findings = arrivals::findings_on(&arrival, args.dialect.into()).allow_all(&args.allow);
        if !findings.is_clean() {
            all.check(&arrival, args.dialect.into());
            faulty += if args.strict || !findings.is_ok() { packets.max(1) } else { 0 };
        }
        print(&arrival, &findings, &address.to_string(), args.json)?;
        if args.count.is_some_and(|wanted| count >= wanted.get()) {
            break;
        }
    }
    if let Some(wanted) = args.count.filter(|wanted| faulty == 0 && count < wanted.get()) {
        bail!("stopped after {count} of {}", Count(wanted.get(), "packet"));
    }
    ensure!(count + faulty > 0, "stopped before any packet came, so nothing was checked");
    sum_up(&all.allow_all(&args.allow), count, faulty);
    Ok(Verdict::of(faulty == 0))
}

fn print(arrival: &Arrival<'_>, findings: &Report, address: &str, is_json: bool) -> Result<()> {
    if !is_json {
        let is_a_loss = matches!(arrival.damage, Some(Damage::Dropped(_)));
        let notation =
            if is_a_loss { String::new() } else { format!("{}\n", show(&arrival.bytes)) };
        return report::coloured(format_args!(
            "{}\n{notation}{findings:#}",
            arrivals::heading(arrival)
        ));
    }
    let line = report::json::Versioned::new(arrivals::json(arrival, findings, address));
    report::data(|out| report::json::write(out, &line).and_then(|()| writeln!(out)))
}

fn sum_up(all: &Report, count: usize, faulty: usize) {
    let packets = Count(count, "packet");
    if !all.is_clean() && count > 1 {
        report::say(format_args!("\nin sum:\n{all:#}"));
    }
    match (faulty, all.count(Severity::Warning)) {
        (0, 0) => report::status(GREEN, "ok:", packets),
        (0, warnings) => report::status(
            GREEN,
            "ok:",
            format_args!("{packets}, with {}", Count(warnings, "warning")),
        ),
        _ => report::status(RED, "FAILED:", format_args!("findings in {faulty} of {packets}")),
    }
}

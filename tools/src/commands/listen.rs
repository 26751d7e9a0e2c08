//! `listen`.

use std::num::NonZeroUsize;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use anyhow::{Context, Result, bail};
use ose_validate::internal::Arrival;
use ose_validate::{Report, Rule, Severity, show};
use signal_hook::consts::{SIGINT, SIGTERM};

use super::endpoint;
use super::reading::Dialect;
use crate::input::live::Listener;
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
    let address = endpoint::resolve(&args.address)?;
    let listener = Listener::bind(address, args.tcp, is_stopped)
        .with_context(|| format!("cannot listen on {address}"))?;
    let address = listener.address;
    report::status(
        CYAN,
        "listening",
        format_args!("on {address} ({}); Ctrl-C stops", if args.tcp { "TCP" } else { "UDP" }),
    );

    let (mut all, mut count, mut faulty) = (Report::default(), 0, 0);
    for arrival in listener {
        let mut arrival = arrival.with_context(|| format!("cannot receive on {address}"))?;
        count += usize::from(arrival.packet_number().is_some());
        (arrival.number, arrival.origin.destination) = (count, Some(address));
        let findings = arrivals::findings_on(&arrival, args.dialect.into()).allow_all(&args.allow);
        if !findings.is_clean() {
            all.check(&arrival, args.dialect.into());
            faulty += usize::from(args.strict || !findings.is_ok());
        }
        print(&arrival, &findings, &address.to_string(), args.json)?;
        if args.count.is_some_and(|wanted| count >= wanted.get()) {
            break;
        }
    }
    if let Some(wanted) = args.count.filter(|wanted| faulty == 0 && count < wanted.get()) {
        bail!("stopped after {count} of {}", Count(wanted.get(), "packet"));
    }
    sum_up(&all.allow_all(&args.allow), count, faulty);
    Ok(Verdict::of(faulty == 0))
}

fn print(arrival: &Arrival<'_>, findings: &Report, address: &str, is_json: bool) -> Result<()> {
    if !is_json {
        return report::coloured(format_args!(
            "{}\n{}\n{findings:#}",
            arrivals::heading(arrival),
            show(&arrival.bytes)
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

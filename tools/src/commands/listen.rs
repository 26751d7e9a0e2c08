//! `listen`.

use std::num::NonZeroUsize;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use anyhow::{Context, Result, bail, ensure};
use ose_input::live::Listener;
use ose_validate::Rule;
use signal_hook::consts::{SIGINT, SIGTERM};

use super::endpoint;
use super::reading::Dialect;
use crate::report::watch::Watch;
use crate::report::{self, CYAN, Count, Verdict};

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

    let watch = Watch {
        dialect: args.dialect.into(),
        allowed: &args.allow,
        is_strict: args.strict,
        is_json: args.json,
    };
    let heard = watch.print(listener, args.count)?;
    if let Some(wanted) =
        args.count.filter(|wanted| heard.faulty == 0 && heard.count < wanted.get())
    {
        bail!("stopped after {} of {}", heard.count, Count(wanted.get(), "packet"));
    }
    ensure!(!heard.is_nothing(), "stopped before any packet came, so nothing was checked");
    Ok(heard.sum_up())
}

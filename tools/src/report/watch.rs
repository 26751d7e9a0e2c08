//! Packets from a socket, each with its findings as it comes.

use std::num::NonZeroUsize;

use anyhow::{Context, Result};
use ose_input::live::Listener;
use ose_validate::stream::{Arrival, Damage};
use ose_validate::{Dialect, Report, Rule, Severity, show};

use super::{Count, GREEN, RED, Verdict, arrivals, coloured, data, json, say, status};

pub(crate) struct Watch<'a> {
    pub dialect: Dialect,
    pub allowed: &'a [Rule],
    pub is_strict: bool,
    pub is_json: bool,
}

pub(crate) struct Heard {
    pub count: usize,
    pub faulty: usize,
    findings: Report,
}

impl Watch<'_> {
    /// Until `listener` ends, or has given `most` packets.
    pub fn print(&self, listener: Listener, most: Option<NonZeroUsize>) -> Result<Heard> {
        let (address, mut all) = (listener.addresses[0].to_string(), Report::default());
        let (mut count, mut faulty) = (0, 0);
        for arrival in listener {
            let mut arrival = arrival.with_context(|| format!("cannot receive on {address}"))?;
            let packets = match arrival.damage {
                Some(Damage::Dropped(dropped)) => dropped as usize,
                _ => arrival.packet_number().into_iter().count(),
            };
            count += packets;
            arrival.number = count;
            let findings = arrivals::findings_on(&arrival, self.dialect).allow_all(self.allowed);
            if !findings.is_clean() {
                all.check(&arrival, self.dialect);
                faulty += if self.is_strict || !findings.is_ok() { packets.max(1) } else { 0 };
            }
            self.print_one(&arrival, &findings, &address)?;
            if most.is_some_and(|most| count >= most.get()) {
                break;
            }
        }
        Ok(Heard { count, faulty, findings: all.allow_all(self.allowed) })
    }

    fn print_one(&self, arrival: &Arrival<'_>, findings: &Report, address: &str) -> Result<()> {
        if !self.is_json {
            let is_a_loss = matches!(arrival.damage, Some(Damage::Dropped(_)));
            let notation =
                if is_a_loss { String::new() } else { format!("{}\n", show(&arrival.bytes)) };
            return coloured(format_args!(
                "{}\n{notation}{findings:#}",
                arrivals::heading(arrival)
            ));
        }
        let line = json::Versioned::new(arrivals::json(arrival, findings, address));
        data(|out| json::write(out, &line).and_then(|()| writeln!(out)))
    }
}

impl Heard {
    pub fn is_nothing(&self) -> bool {
        self.count + self.faulty == 0
    }

    pub fn sum_up(&self) -> Verdict {
        let packets = Count(self.count, "packet");
        if !self.findings.is_clean() && self.count > 1 {
            say(format_args!("\nin sum:\n{:#}", self.findings));
        }
        match (self.faulty, self.findings.count(Severity::Warning)) {
            (0, 0) => status(GREEN, "ok:", packets),
            (0, warnings) => {
                status(GREEN, "ok:", format_args!("{packets}, with {}", Count(warnings, "warning")))
            }
            (faulty, _) => {
                status(RED, "FAILED:", format_args!("findings in {faulty} of {packets}"))
            }
        }
        Verdict::of(self.faulty == 0)
    }
}

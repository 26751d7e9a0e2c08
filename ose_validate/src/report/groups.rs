//! Which findings are spelt out, and which are only counted beside them.

use alloc::collections::BTreeSet;
use alloc::vec::Vec;

use super::{Cause, Finding, Report, Rule, Severity, Sharing};
use crate::limits::MAX_LISTED;

/// Findings of which only one is spelt out.
pub(super) struct FindingGroup<'a> {
    pub lead: &'a Finding,
    pub cause: Option<&'a Cause>,
    /// The others that have the lead's cause.
    pub followers: Vec<&'a Finding>,
    /// How often the lead comes again.
    pub repeats: usize,
    /// How many findings it stands for.
    pub len: usize,
}

impl Report {
    pub(super) fn total(&self) -> usize {
        self.count(Severity::Error) + self.count(Severity::Warning)
    }

    /// Up to 100 findings, in order. A fault that is repeated cannot crowd out one that is not.
    pub fn selection(&self) -> Vec<&Finding> {
        let (mut rules, mut places) = (BTreeSet::new(), BTreeSet::new());
        let mut ranked = Vec::new();
        for (index, finding) in self.findings().iter().enumerate() {
            let rule = finding.rule.id();
            ranked.push((!rules.insert(rule), !places.insert((rule, &finding.address)), index));
        }
        ranked.sort_unstable();
        let chosen: BTreeSet<_> =
            ranked.iter().take(MAX_LISTED).map(|&(_, _, index)| index).collect();
        chosen.into_iter().filter_map(|index| self.findings().get(index)).collect()
    }

    /// Up to 100 groups, in order, with one for each rule at least.
    pub(super) fn groups(&self) -> Vec<FindingGroup<'_>> {
        let is_crowded = self.total() > MAX_LISTED;
        let mut groups: Vec<FindingGroup<'_>> = Vec::new();
        for next in self.findings().iter().filter_map(|finding| self.led_by(finding)) {
            match groups.iter_mut().find(|group| group.is_repeated_by(&next, is_crowded)) {
                Some(group) => {
                    (group.repeats, group.len) = (group.repeats + 1, group.len + next.len);
                    if next.lead.sharing == Sharing::SharedAndTelling {
                        group.lead = next.lead;
                    }
                }
                None => groups.push(next),
            }
        }

        let mut counted = BTreeSet::new();
        for group in &mut groups {
            let mut unlisted = |finding: &Finding| {
                let is_new = counted.insert((finding.rule.id(), finding.address.clone()));
                if is_new { self.unlisted(finding.rule, &finding.address) } else { 0 }
            };
            let repeats = unlisted(group.lead);
            group.repeats += repeats;
            group.len += repeats + group.followers.iter().copied().map(unlisted).sum::<usize>();
        }

        let all_rules: BTreeSet<_> = groups.iter().map(|group| group.lead.rule.id()).collect();
        let (mut rules, mut room) = (BTreeSet::new(), MAX_LISTED - all_rules.len());
        groups.retain(|group| {
            rules.insert(group.lead.rule.id())
                || room.checked_sub(1).map(|left| room = left).is_some()
        });
        groups
    }

    /// What to say of `finding`: its cause, unless the finding is alone and says as much itself.
    pub fn headline<'a>(&'a self, finding: &'a Finding) -> &'a str {
        let is_alone =
            self.findings().iter().filter(|other| other.cause == finding.cause).nth(1).is_none();
        let cause =
            self.cause_of(finding).filter(|cause| !(is_alone && cause.mistake.is_self_evident()));
        cause.map_or(&finding.message, |cause| &cause.message)
    }

    fn unlisted(&self, rule: Rule, address: &[u8]) -> usize {
        let count = || self.0.as_ref()?.by_rule.get(rule as usize)?.unlisted.get(address).copied();
        count().unwrap_or(0)
    }

    /// `None` if another finding with its cause lies nearer to the mistake.
    fn led_by<'a>(&'a self, lead: &'a Finding) -> Option<FindingGroup<'a>> {
        let (cause, mut followers) = (self.cause_of(lead), Vec::new());
        if let Some(cause) = cause {
            followers.extend(self.findings().iter().filter(|other| other.cause == lead.cause));
            // Any mistake can change the length, so that rule says least.
            let nearest = followers.iter().copied().min_by_key(|finding| {
                let distance = finding
                    .offset
                    .zip(cause.place.as_ref())
                    .map(|(offset, (mistake, _))| offset.abs_diff(*mistake));
                (finding.severity != Severity::Error, finding.rule == Rule::PacketSize, distance)
            });
            nearest.filter(|&nearest| core::ptr::eq(nearest, lead))?;
            followers.retain(|&other| !core::ptr::eq(other, lead));
        }
        Some(FindingGroup { lead, cause, len: 1 + followers.len(), followers, repeats: 0 })
    }
}

impl FindingGroup<'_> {
    /// Within one packet each place is worth naming, until there are too many.
    fn is_repeated_by(&self, next: &Self, is_crowded: bool) -> bool {
        let (first, second) = (self.lead, next.lead);
        let is_shared = first.sharing != Sharing::Own && second.sharing != Sharing::Own;
        // A sender may take a new port for each packet.
        let host = |finding: &Finding| finding.sender.map(|sender| sender.ip());
        let is_alike = first.address == second.address
            && host(first) == host(second)
            && self.cause.map(|cause| cause.mistake) == next.cause.map(|cause| cause.mistake)
            && (first.packet != second.packet || (is_crowded && first.offset.is_some()));
        first.rule == second.rule && (is_shared || is_alike)
    }
}

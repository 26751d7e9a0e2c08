//! The inputs that every run tries first, since chance would miss them: the smallest, long ones,
//! and each way to break a packet or a pattern with one fault.

use std::collections::VecDeque;

use super::random::string;
use super::{Domain, Generator, distinct_bytes};
use crate::names::Kind;
use crate::tree::{Bytes, Item};
use crate::variants::FaultyPart;
use crate::{Arg, Bundle, Message, Packet};

/// The usual sizes of a buffer, which each lack room for the NUL, and nearly the longest datagram.
const LENGTHS: [usize; 6] = [256, 512, 1024, 2048, 4096, 65_000];

/// A string or a blob that a case hands to a function comes from the library's user, and not from the
/// network. A library may trust it to be shorter than a page.
const LONGEST_VALUE: usize = 2048;

/// An image needs room for several copies. The first is for a pattern too.
const MODEST_LENGTHS: [usize; 2] = [1024, 4096];

/// More than a byte can count.
const MANY: usize = 300;
const DEPTH: usize = 100;

const UNCLOSED_PATTERNS: [&str; 10] =
    ["/[", "/{", "/[a", "/{a", "/[!", "/[a-", "/{a,", "/{a,b", "/*[a", "/*{a"];

/// The first inputs for some domains. In each, one value is a seed, and the others are drawn.
#[derive(Debug)]
pub struct Seeds {
    domains: Vec<Domain>,
    /// Each with the index of its domain. The domains take turns.
    waiting: VecDeque<(usize, Item)>,
}

impl Seeds {
    /// `is_for_libose` is as for a [`Generator`].
    pub fn new(domains: &[Domain], is_for_libose: bool) -> Self {
        let lengths = if is_for_libose { &MODEST_LENGTHS[..] } else { &LENGTHS };
        let mut ranked = Vec::new();
        for (index, &domain) in domains.iter().enumerate() {
            ranked.extend(
                of(domain, lengths).into_iter().enumerate().map(|(rank, it)| (rank, index, it)),
            );
        }
        ranked.sort_by_key(|&(rank, ..)| rank);
        let waiting = ranked.into_iter().map(|(_, index, seed)| (index, seed)).collect();
        Self { domains: domains.into(), waiting }
    }

    /// A value of each domain, until the seeds are used up.
    pub fn next(&mut self, generator: &mut Generator) -> Option<Vec<Item>> {
        let (index, seed) = self.waiting.pop_front()?;
        let mut values = generator.draw(&self.domains);
        values[index] = seed;
        Some(values)
    }
}

fn of(domain: Domain, lengths: &[usize]) -> Vec<Item> {
    fn each<T>(values: impl IntoIterator<Item = T>, wrap: fn(T) -> Item) -> Vec<Item> {
        values.into_iter().map(wrap).collect()
    }
    let of_values = || lengths.iter().copied().filter(|&len| len <= LONGEST_VALUE);
    let strings = || of_values().map(|len| string(name(len)));
    let blobs = || of_values().map(|len| Arg::blob(distinct_bytes(len, 0)));
    let messages = || long_messages(lengths);
    let bundles = || messages().map(|message| bundle_of([message])).chain(crowded_bundles());
    match domain {
        Domain::Of(Kind::Scalar(_)) | Domain::Ints(..) | Domain::Register => Vec::new(),
        Domain::Of(Kind::String) => each(strings(), Item::Argument),
        Domain::Of(Kind::Blob) => each(blobs(), Item::Argument),
        Domain::Of(Kind::Address) => {
            each(of_values().map(|len| string(address(len))), Item::Argument)
        }
        Domain::Of(Kind::Argument) => each(strings().chain(blobs()), Item::Argument),
        Domain::Of(Kind::Arguments) => each(long_arguments(lengths), Item::Arguments),
        Domain::Of(Kind::Message) => each(messages(), Item::Packet),
        Domain::Of(Kind::Bundle) => each(bundles(), Item::Packet),
        Domain::Of(Kind::Element) | Domain::Packet => each(long_packets(lengths), Item::Packet),
        Domain::Of(Kind::Elements) => {
            each(long_packets(lengths).map(|it| vec![it]), Item::Elements)
        }
        Domain::Stack => {
            let long = messages().map(|it| bundle_of([it.clone(), it]));
            each(smallest_stacks().chain(long), Item::Packet)
        }
        Domain::Pattern => each(patterns().map(string), Item::Argument),
        Domain::Bytes => each(packets_of_any_kind(lengths).into_iter().map(as_bytes), Item::Packet),
    }
}

fn name(len: usize) -> Vec<u8> {
    (b'a'..=b'z').cycle().take(len).collect()
}

fn address(len: usize) -> Vec<u8> {
    [b"/", &name(len - 1)[..]].concat()
}

fn bundle_of(elements: impl IntoIterator<Item = Packet>) -> Packet {
    Bundle::new().elements(elements).into()
}

/// Each smallest element of a kind, alone and twice.
fn smallest_stacks() -> impl Iterator<Item = Packet> {
    let values = [0.into(), 0.0_f32.into(), Arg::string(""), Arg::blob([])];
    let messages = [Message::new(""), Message::new("/a")]
        .into_iter()
        .chain(values.map(|it| Message::new("").arg(it)));
    let elements = messages.map(Packet::from).chain([bundle_of([])]);
    let stacks = elements.flat_map(|it| [bundle_of([it.clone()]), bundle_of([it.clone(), it])]);
    [bundle_of([])].into_iter().chain(stacks)
}

fn long_arguments(lengths: &[usize]) -> impl Iterator<Item = Vec<Arg>> {
    let of_length = |&len: &usize| [string(name(len)), Arg::blob(distinct_bytes(len, 0))];
    let many = (0..MANY as i32).map(Arg::from).collect();
    lengths.iter().flat_map(of_length).map(|arg| vec![arg]).chain([many])
}

fn long_messages(lengths: &[usize]) -> impl Iterator<Item = Packet> {
    let by_address = lengths.iter().map(|&len| Message::new(address(len)));
    let by_arguments = long_arguments(lengths).map(|args| Message::new("/a").args(args));
    by_address.chain(by_arguments).map(Packet::from)
}

fn crowded_bundles() -> [Packet; 2] {
    let message = Packet::from(Message::new("/a"));
    let deep = (0..DEPTH).fold(message.clone(), |inner, _| bundle_of([inner]));
    [bundle_of(vec![message; MANY]), deep]
}

fn long_packets(lengths: &[usize]) -> impl Iterator<Item = Packet> {
    long_messages(lengths).chain(crowded_bundles())
}

fn patterns() -> impl Iterator<Item = Vec<u8>> {
    let long = |len| {
        let within = |open: &[u8], close: &[u8]| [open, &name(len), close].concat();
        [address(len), within(b"/{", b"}"), within(b"/[", b"]")]
    };
    UNCLOSED_PATTERNS.map(Vec::from).into_iter().chain(long(MODEST_LENGTHS[0]))
}

/// Those that break most decoders come first, for a short run.
fn packets_of_any_kind(lengths: &[usize]) -> Vec<Packet> {
    let with = |arg: Arg| Packet::from(Message::new("/a").arg(arg));
    let message = Packet::from(Message::new("/a").arg(1).arg("two").arg(b"3"));
    let nested = bundle_of([with(1.into()), bundle_of([with(2.into())])]);
    let mut all = variants(&nested, &[FaultyPart::ElementSize, FaultyPart::BundleHeader]);
    all.extend(long_packets(lengths));
    all.extend(variants(&message, &[]));
    all.extend(UNCLOSED_PATTERNS.map(|pattern| Message::new(pattern).into()));
    let others = [0.5_f32.into(), 1_i64.into(), 0.5_f64.into(), Arg::time(1, 2), Arg::symbol("a")];
    for last in others.into_iter().chain([Arg::midi(1, 2, 3, 4), Arg::rgba(1, 2, 3, 4)]) {
        all.extend(variants(&with(last), &[FaultyPart::Argument]));
    }
    all.extend(variants(&bundle_of([message]), &[]));
    all.extend(long_messages(lengths).map(|message| bundle_of([message])));
    all
}

/// With a fault in one of `parts`, or with no parts in any.
fn variants(packet: &Packet, parts: &[FaultyPart]) -> Vec<Packet> {
    let all = packet.variants().into_iter().flatten();
    let wanted = all.filter(|variant| parts.is_empty() || parts.contains(&variant.fault.part()));
    wanted.map(|variant| variant.packet().clone()).collect()
}

/// So that it is changed and shrunk byte by byte.
fn as_bytes(packet: Packet) -> Packet {
    Packet::verbatim(Bytes::Literal(packet.encode().unwrap_or_default()))
}

#[test]
fn every_seed_is_of_its_domain_and_the_domains_take_turns() {
    let mut generator = Generator::new(0, false);
    for (_, domain) in Domain::named() {
        let mut seeds = Seeds::new(&[domain], false);
        while let Some(values) = seeds.next(&mut generator) {
            assert!(domain.has(&values[0]), "{}", values[0]);
        }
    }
    let mut seeds = Seeds::new(&[Domain::Pattern, Domain::Of(Kind::Address)], false);
    assert_eq!(seeds.next(&mut generator).unwrap()[0].to_string(), r#""/[""#);
    assert_eq!(seeds.next(&mut generator).unwrap()[1].to_string().len(), 256 + 2);
}

#[test]
fn a_short_run_has_a_size_of_minus_four_and_the_longest_packet() {
    let first = Vec::from_iter(
        packets_of_any_kind(&LENGTHS).iter().take(100).map(|packet| packet.encode().unwrap()),
    );
    assert!(first.iter().any(|bytes| bytes.get(16..20) == Some(&[0xff, 0xff, 0xff, 0xfc])));
    assert!(first.iter().any(|bytes| bytes.len() > 65_000));
}

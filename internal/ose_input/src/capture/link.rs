//! From a frame to what IP carries in it.

use std::net::IpAddr;

use etherparse::err::ip::LaxHeaderSliceError;
use etherparse::{
    EtherType, IpFragOffset, IpNumber, Ipv4HeaderSlice, Ipv6ExtensionSlice, LaxIpSlice,
    LaxIpv6Slice, LaxSlicedPacket, LenSource, SingleVlanSlice,
};
use ose_validate::stream::Obstacle;
use pcap_parser::Linktype;

use super::wifi;

const VLAN_TAGS: [EtherType; 3] = [
    EtherType::VLAN_TAGGED_FRAME,
    EtherType::PROVIDER_BRIDGING,
    EtherType::VLAN_DOUBLE_TAGGED_FRAME,
];

/// The header before IP's.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Link {
    /// With any VLAN tags.
    Ethernet,
    RawIp,
    LinuxCooked,
    LinuxCooked2,
    /// BSD's, and Npcap's.
    Loopback,
    Wifi,
    /// Wi-Fi after a header that tells of the radio.
    Radiotap,
    /// macOS's, which names the link that follows it.
    Pktap,
    Unknown(u16),
}

/// Why a frame has no payload to give.
pub(super) enum NoPayload {
    NotIp,
    /// It ends within its headers.
    Short,
    /// An earlier frame gave it.
    Repeat,
    Behind(Obstacle),
}

pub(super) struct Payload<'a> {
    pub source: IpAddr,
    pub destination: IpAddr,
    pub protocol: IpNumber,
    pub bytes: &'a [u8],
    /// How many more the sender sent, which the capture cut off.
    pub missing: usize,
    pub fragment: Option<Fragment>,
}

#[derive(Clone, Copy)]
pub(super) struct Fragment {
    pub id: u32,
    pub offset: IpFragOffset,
    pub is_last: bool,
}

impl Link {
    /// Those that a dump's frames can have.
    const DUMPED: [Self; 5] =
        [Self::Ethernet, Self::RawIp, Self::LinuxCooked, Self::LinuxCooked2, Self::Loopback];

    pub(super) fn of(linktype: Linktype) -> Self {
        // The upper bits of a pcap file's link type tell of check sequences.
        match Linktype(linktype.0 & 0xffff) {
            Linktype::ETHERNET => Self::Ethernet,
            Linktype::RAW | Linktype::IPV4 | Linktype::IPV6 | Linktype(12 | 14) => Self::RawIp,
            Linktype::LINUX_SLL => Self::LinuxCooked,
            Linktype::LINUX_SLL2 => Self::LinuxCooked2,
            Linktype::NULL | Linktype::LOOP => Self::Loopback,
            Linktype(105) => Self::Wifi,
            Linktype(127) => Self::Radiotap,
            Linktype(149 | 258) => Self::Pktap,
            Linktype(other) => Self::Unknown(other as u16),
        }
    }

    /// The link of a frame that came as a dump, if it is plainly UDP or TCP.
    pub fn guess(frame: &[u8]) -> Option<Self> {
        Self::DUMPED.into_iter().find(|link| {
            let is_plain = |ip_packet| {
                let packet = LaxSlicedPacket::from_ip(ip_packet).ok()?;
                let payload = packet.ip_payload()?;
                let has_length = payload.len_source != LenSource::Slice
                    || (payload.incomplete && packet.transport.is_some());
                Some(has_length && [IpNumber::UDP, IpNumber::TCP].contains(&payload.ip_number))
            };
            let is_family = !matches!(link, Self::Loopback)
                || matches!(frame, [1..=255, 0, 0, 0, ..] | [0, 0, 0, 1..=255, ..]);
            is_family && link.ip_packet(frame).ok().and_then(is_plain) == Some(true)
        })
    }

    /// Where IP's packet ends in such a frame, of which `start` may be only the start.
    pub fn end_of_guessed(start: &[u8]) -> Option<usize> {
        let payload = Self::guess(start)?.payload(start).ok()?;
        Some(payload.bytes.as_ptr_range().end.addr() - start.as_ptr().addr() + payload.missing)
    }

    /// The frame behind the headers that only tell how it was captured, and its own link.
    pub(super) fn innermost(self, frame: &[u8]) -> Result<(Self, &[u8]), NoPayload> {
        match self {
            Self::Radiotap => Ok((Self::Wifi, wifi::after_radiotap(frame)?)),
            Self::Pktap => {
                let linktype = i32::from_le_bytes(field(frame, 8)?);
                let rest = frame.get(u32::from_le_bytes(field(frame, 0)?) as usize..);
                match Self::of(Linktype(linktype)) {
                    Self::Pktap | Self::Unknown(_) => Ok((Self::Unknown(linktype as u16), frame)),
                    link => link.innermost(rest.ok_or(NoPayload::Short)?),
                }
            }
            _ => Ok((self, frame)),
        }
    }

    /// What follows the link's headers, if it is IP.
    fn ip_packet(self, frame: &[u8]) -> Result<&[u8], NoPayload> {
        let after = |len: usize| frame.get(len..).ok_or(NoPayload::Short);
        let (type_at, header_len) = match self {
            Self::Ethernet => (12, 14),
            Self::LinuxCooked => (14, 16),
            Self::LinuxCooked2 => (0, 20),
            Self::Wifi => wifi::type_offset(frame).map(|at| (at, at + 2))?,
            Self::RawIp => return Ok(frame),
            Self::Loopback => return after(4),
            Self::Radiotap | Self::Pktap => {
                return self.innermost(frame).and_then(|(link, frame)| link.ip_packet(frame));
            }
            Self::Unknown(number) => return Err(NoPayload::Behind(Obstacle::LinkType(number))),
        };
        let (mut ether_type, mut rest) =
            (EtherType(u16::from_be_bytes(field(frame, type_at)?)), after(header_len)?);
        while VLAN_TAGS.contains(&ether_type) {
            let tag = SingleVlanSlice::from_slice(rest).map_err(|_| NoPayload::Short)?;
            (ether_type, rest) = (tag.ether_type(), tag.payload_slice());
        }
        let is_ip = [EtherType::IPV4, EtherType::IPV6].contains(&ether_type);
        if is_ip { Ok(rest) } else { Err(NoPayload::NotIp) }
    }

    pub(super) fn payload(self, frame: &[u8]) -> Result<Payload<'_>, NoPayload> {
        let net = match LaxIpSlice::from_slice(self.ip_packet(frame)?) {
            Ok((_, Some(_))) | Err(LaxHeaderSliceError::Len(_)) => return Err(NoPayload::Short),
            Ok((net, None)) => net,
            Err(_) => return Err(NoPayload::NotIp),
        };
        let payload = net.payload();
        let (sent, fragment) = match &net {
            LaxIpSlice::Ipv4(ip) => of_ipv4(ip.header()),
            LaxIpSlice::Ipv6(ip) => of_ipv6(ip),
        };
        let lost = sent.saturating_sub(payload.payload.len());
        Ok(Payload {
            source: net.source_addr(),
            destination: net.destination_addr(),
            protocol: payload.ip_number,
            bytes: payload.payload,
            missing: if payload.incomplete { lost } else { 0 },
            fragment: fragment.filter(|_| payload.fragmented),
        })
    }
}

/// Each of these gives the length of the payload as it was sent, and its place among fragments.
fn of_ipv4(header: Ipv4HeaderSlice<'_>) -> (usize, Option<Fragment>) {
    let (id, offset) = (header.identification().into(), header.fragments_offset());
    let fragment = Fragment { id, offset, is_last: !header.more_fragments() };
    (header.payload_len().unwrap_or(0).into(), Some(fragment))
}

fn of_ipv6(ip: &LaxIpv6Slice<'_>) -> (usize, Option<Fragment>) {
    let fragment = ip.extensions().clone().into_iter().find_map(|extension| {
        let Ipv6ExtensionSlice::Fragment(header) = extension else { return None };
        let (id, offset) = (header.identification(), header.fragment_offset());
        Some(Fragment { id, offset, is_last: !header.more_fragments() })
    });
    let with_extensions = usize::from(ip.header().payload_length());
    (with_extensions.saturating_sub(ip.extensions().slice().len()), fragment)
}

/// The `N` bytes at `offset` of a header.
pub(super) fn field<const N: usize>(frame: &[u8], offset: usize) -> Result<[u8; N], NoPayload> {
    frame.get(offset..).and_then(<[u8]>::first_chunk).copied().ok_or(NoPayload::Short)
}

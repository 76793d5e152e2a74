//! Addresses and routes from the kernel, as `rtnetlink(7)` describes. Asking for a route sends no packet.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};
use std::os::fd::OwnedFd;

use churten_os::numbers::{
    IFA_ADDRESS, IFA_BROADCAST, IFA_F_SECONDARY, IFA_LABEL, IFA_LOCAL, NLM_F_DUMP, NLM_F_REQUEST, NLMSG_MIN_TYPE,
    RT_TABLE_LOCAL, RTA_DST, RTA_GATEWAY, RTA_OIF, RTA_PREFSRC, RTM_GETADDR, RTM_GETROUTE, RTN_LOCAL,
};
use rustix::net::{RecvFlags, SendFlags};

const HEADER: usize = 16;
const ADDRESS_HEADER: usize = 8;
const ROUTE_HEADER: usize = 12;
/// The route metric of an address.
const IFA_RT_PRIORITY: u16 = 9;

pub struct Netlink(OwnedFd);

pub struct Address {
    pub interface: u32,
    pub local: IpAddr,
    pub prefix: u8,
    pub scope: u8,
    /// For IPv6, it is a temporary address.
    pub is_secondary: bool,
    pub has_peer: bool,
    pub has_metric: bool,
    pub broadcast: Option<IpAddr>,
    pub label: Option<String>,
}

pub struct Route {
    pub interface: Option<u32>,
    pub source: Option<IpAddr>,
    pub gateway: Option<IpAddr>,
}

impl Netlink {
    pub fn open() -> Option<Self> {
        churten_os::route_socket().map(Netlink)
    }

    pub fn addresses(&self) -> Vec<Address> {
        let parse = |message: &Vec<u8>| {
            let ([_, prefix, flags, scope, index @ ..], rest) = message.split_first_chunk::<ADDRESS_HEADER>()?;
            let [local, remote] = [IFA_LOCAL, IFA_ADDRESS].map(|kind| attribute(rest, kind).and_then(ip));
            let label = attribute(rest, IFA_LABEL).map(String::from_utf8_lossy);
            Some(Address {
                interface: u32::from_ne_bytes(*index),
                local: local.or(remote)?,
                prefix: *prefix,
                scope: *scope,
                is_secondary: u32::from(*flags) & IFA_F_SECONDARY != 0,
                has_peer: local.zip(remote).is_some_and(|(local, remote)| local != remote),
                has_metric: attribute(rest, IFA_RT_PRIORITY).is_some(),
                broadcast: attribute(rest, IFA_BROADCAST).and_then(ip),
                label: label.map(|label| label.trim_end_matches('\0').to_owned()),
            })
        };
        self.ask(RTM_GETADDR, NLM_F_DUMP, &[0; ADDRESS_HEADER]).iter().filter_map(parse).collect()
    }

    /// The route that a packet to `destination` would take.
    pub fn route_to(&self, destination: IpAddr) -> Option<Route> {
        let (family, octets) = match destination {
            IpAddr::V4(address) => (libc::AF_INET, address.octets().to_vec()),
            IpAddr::V6(address) => (libc::AF_INET6, address.octets().to_vec()),
        };
        let mut request = vec![family as u8, octets.len() as u8 * 8];
        request.resize(ROUTE_HEADER, 0);
        request.extend([4 + octets.len() as u16, RTA_DST].map(u16::to_ne_bytes).as_flattened());
        request.extend(octets);
        let answers = self.ask(RTM_GETROUTE, 0, &request);
        let attributes = answers.first()?.get(ROUTE_HEADER..)?;
        Some(Route {
            interface: attribute(attributes, RTA_OIF).and_then(|index| index.try_into().ok()).map(u32::from_ne_bytes),
            source: attribute(attributes, RTA_PREFSRC).and_then(ip),
            gateway: attribute(attributes, RTA_GATEWAY).and_then(ip),
        })
    }

    /// The addresses and networks that the host takes as its own, written as `ip route` does.
    pub fn local_destinations(&self, family: libc::c_int) -> Vec<String> {
        let mut request = [0; ROUTE_HEADER];
        (request[0], request[4]) = (family as u8, RT_TABLE_LOCAL);
        let parse = |message: &Vec<u8>| {
            let ([found, prefix, _, _, table, _, _, kind, ..], rest) = message.split_first_chunk::<ROUTE_HEADER>()?;
            let destination = attribute(rest, RTA_DST)?;
            let is_single = usize::from(*prefix) == destination.len() * 8;
            let text = if is_single { ip(destination)?.to_string() } else { format!("{}/{prefix}", ip(destination)?) };
            (*found == family as u8 && *table == RT_TABLE_LOCAL && *kind == RTN_LOCAL).then_some(text)
        };
        self.ask(RTM_GETROUTE, NLM_F_DUMP, &request).iter().filter_map(parse).collect()
    }

    /// The body of each answer; none if the kernel refuses.
    fn ask(&self, kind: u16, flags: u16, body: &[u8]) -> Vec<Vec<u8>> {
        let mut request = ((HEADER + body.len()) as u32).to_ne_bytes().to_vec();
        request.extend([kind, flags | NLM_F_REQUEST].map(u16::to_ne_bytes).as_flattened());
        request.resize(HEADER, 0);
        request.extend(body);
        let (mut answers, mut buffer) = (Vec::new(), vec![0; 32 * 1024]);
        if rustix::net::send(&self.0, &request, SendFlags::empty()).is_err() {
            return answers;
        }
        while let Ok((received, _)) =
            rustix::io::retry_on_intr(|| rustix::net::recv(&self.0, &mut buffer[..], RecvFlags::empty()))
        {
            let mut rest = &buffer[..received];
            while let Some(([a, b, c, d, low, high, ..], _)) = rest.split_first_chunk::<HEADER>() {
                let length = u32::from_ne_bytes([*a, *b, *c, *d]) as usize;
                let is_data = u16::from_ne_bytes([*low, *high]) >= NLMSG_MIN_TYPE;
                let Some(body) = rest.get(HEADER..length).filter(|_| is_data) else { return answers };
                answers.push(body.to_vec());
                rest = rest.get(length.next_multiple_of(4)..).unwrap_or_default();
            }
            if flags != NLM_F_DUMP {
                break;
            }
        }
        answers
    }
}

fn attribute(mut attributes: &[u8], wanted: u16) -> Option<&[u8]> {
    loop {
        let ([a, b, c, d], _) = attributes.split_first_chunk()?;
        let length = usize::from(u16::from_ne_bytes([*a, *b]));
        let value = attributes.get(4..length)?;
        if u16::from_ne_bytes([*c, *d]) == wanted {
            return Some(value);
        }
        attributes = attributes.get(length.next_multiple_of(4)..)?;
    }
}

fn ip(octets: &[u8]) -> Option<IpAddr> {
    let v4 = <[u8; 4]>::try_from(octets).map(|octets| Ipv4Addr::from(octets).into());
    v4.or(<[u8; 16]>::try_from(octets).map(|octets| Ipv6Addr::from(octets).into())).ok()
}

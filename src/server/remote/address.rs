//! The addresses of other servers. They are https, except on loopback.

use std::fmt;
use std::str::FromStr;

use rjudge_base::shorten;
use serde::{Deserialize, Serialize};
use url::{Host, Url};

use crate::error::{Error, Result};

const MAX_ADDRESS_BYTES: usize = 2000;
const MAX_SITES: usize = 20;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Address(Url);

fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}

impl Address {
    pub fn url(&self) -> &Url {
        &self.0
    }

    pub fn is_loopback(&self) -> bool {
        is_loopback(&self.0)
    }

    /// Returns the scheme, the host and the port. Messages name only these, because the rest of an
    /// address may hold a secret.
    pub fn site(&self) -> String {
        self.0.origin().ascii_serialization()
    }

    /// Adds `segments` to the path, and keeps the query after them.
    pub fn with_segments(&self, segments: &[&str]) -> Self {
        let mut url = self.0.clone();
        if let Ok(mut path) = url.path_segments_mut() {
            path.pop_if_empty().extend(segments);
        }
        Self(url)
    }

    pub fn with_query(&self, pairs: &[(&str, &str)]) -> Self {
        let mut url = self.0.clone();
        url.query_pairs_mut().extend_pairs(pairs);
        Self(url)
    }
}

impl FromStr for Address {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let refused = |why: &str| Err(Error::Invalid(why.to_owned()));
        if text.len() > MAX_ADDRESS_BYTES {
            return refused(&format!(
                "an address may have at most {MAX_ADDRESS_BYTES} bytes"
            ));
        }
        let url = Url::parse(text.trim()).ok();
        let Some(mut url) = url.filter(|url| matches!(url.scheme(), "http" | "https")) else {
            return refused("write a whole address, like https://lms.example.edu/path");
        };
        if !url.username().is_empty() || url.password().is_some() {
            return refused("an address must not hold a name or a password");
        }
        if url.scheme() == "http" && !is_loopback(&url) {
            return refused(&format!(
                "{} has no TLS; an outside address must be https, except on loopback",
                shorten(&url.origin().ascii_serialization(), 100)
            ));
        }
        url.set_fragment(None);
        Ok(Self(url))
    }
}

impl TryFrom<String> for Address {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        text.parse()
    }
}

impl From<Address> for String {
    fn from(address: Address) -> Self {
        address.0.into()
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// A set of sites, each a scheme, a host and a port. As text, it has spaces between them.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Sites(Vec<String>);

impl Sites {
    pub fn with<'a>(mut self, addresses: impl IntoIterator<Item = &'a Address>) -> Self {
        self.0.extend(addresses.into_iter().map(Address::site));
        self.0.sort();
        self.0.dedup();
        self
    }

    pub fn of<'a>(addresses: impl IntoIterator<Item = &'a Address>) -> Self {
        Self::default().with(addresses)
    }

    pub fn contains(&self, address: &Address) -> bool {
        self.0.contains(&address.site())
    }
}

impl FromStr for Sites {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let words = text.split(|letter: char| letter == ',' || letter.is_whitespace());
        let addresses = words.filter(|word| !word.is_empty()).map(str::parse);
        let sites = Self::of(&addresses.collect::<Result<Vec<Address>>>()?);
        if sites.0.len() > MAX_SITES {
            return Err(Error::Invalid(format!("name at most {MAX_SITES} sites")));
        }
        Ok(sites)
    }
}

impl TryFrom<String> for Sites {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        text.parse()
    }
}

impl From<Sites> for String {
    fn from(sites: Sites) -> Self {
        sites.to_string()
    }
}

impl fmt::Display for Sites {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.join(" "))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn address(text: &str) -> Address {
        text.parse().unwrap()
    }

    #[test]
    fn only_loopback_may_go_without_tls() {
        for good in [
            " https://lms.example.edu/a?b=c ",
            "http://localhost:81",
            "http://127.0.0.2",
            "http://[::1]:81/",
        ] {
            assert!(good.parse::<Address>().is_ok(), "{good}");
        }
        for bad in [
            "http://lms.example.edu",
            "http://localhost.example.edu",
            "http://127.0.0.1@lms.example.edu",
            "https://name:word@lms.example.edu",
            "lms.example.edu",
            "javascript:alert(1)",
            "",
        ] {
            assert!(bad.parse::<Address>().is_err(), "{bad}");
        }
    }

    #[test]
    fn a_site_is_its_scheme_host_and_port() {
        let sites: Sites = "https://LMS.example.edu/path, http://localhost:81"
            .parse()
            .unwrap();
        assert!(sites.contains(&address("https://lms.example.edu:443/other")));
        for other in [
            "https://lms.example.edu:444",
            "https://a.lms.example.edu",
            "https://localhost:81",
            "http://localhost:82",
        ] {
            assert!(!sites.contains(&address(other)), "{other}");
        }
    }

    #[test]
    fn segments_go_before_the_query() {
        for item in [
            "https://a.example/7?type_id=1",
            "https://a.example/7/?type_id=1",
        ] {
            assert_eq!(
                address(item).with_segments(&["scores"]).to_string(),
                "https://a.example/7/scores?type_id=1"
            );
        }
    }
}

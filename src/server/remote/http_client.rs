//! Calls to other servers. Each has a time limit and a size limit, and follows no redirect.

use std::sync::{Arc, LazyLock};
use std::time::Duration;

use rjudge_base::{Bytes, shorten};
use serde::de::DeserializeOwned;
use ureq::http::header::{ACCEPT, AUTHORIZATION, CONTENT_TYPE, RETRY_AFTER};
use ureq::http::{Method, Request, Response, StatusCode, request};
use ureq::tls::{RootCerts, TlsConfig};

use super::address::{Address, Sites};
use crate::common::secret::Secret;
use crate::error::Error;

const CALL_TIME: Duration = Duration::from_secs(15);
/// This fits a roster of about 10,000 people on one page, which is how Moodle sends it.
const MAX_ANSWER: Bytes = Bytes::mib(8);
const MAX_REASON_CHARS: usize = 200;

pub const JSON: &str = "application/json";

static DIRECT: LazyLock<ureq::Agent> = LazyLock::new(|| agent(true, CALL_TIME));
static PROXIED: LazyLock<ureq::Agent> = LazyLock::new(|| agent(false, CALL_TIME));

/// Makes an HTTP client. Unless it is for loopback, it uses the proxy that the environment names.
pub fn agent(is_for_loopback: bool, time_limit: Duration) -> ureq::Agent {
    #[allow(
        deprecated,
        reason = "the other provider is a large C library, and the broker's client has this one"
    )]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let tls = TlsConfig::builder()
        .root_certs(RootCerts::PlatformVerifier)
        .unversioned_rustls_crypto_provider(provider);
    // A redirect would take a password, a token or a solution somewhere else.
    let config = ureq::Agent::config_builder()
        .tls_config(tls.build())
        .max_redirects(0)
        .http_status_as_error(false);
    let config = if is_for_loopback {
        config.proxy(None)
    } else {
        config
    };
    config.timeout_global(Some(time_limit)).build().into()
}

/// Why a call gave no useful answer. No message holds a secret.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Failure {
    #[error("{site} is not a registered address, so the judge does not call it")]
    Unregistered { site: String },
    #[error("cannot reach {site}: {why}")]
    Unreachable { site: String, why: String },
    #[error("{site} answered {status}{}{reason}", if reason.is_empty() { "" } else { ": " })]
    Refused {
        site: String,
        status: StatusCode,
        reason: String,
        retry_after: Option<Duration>,
    },
    #[error("cannot use the answer of {site}: {why}")]
    Malformed { site: String, why: String },
}

impl Failure {
    pub fn malformed(address: &Address, why: impl ToString) -> Self {
        Self::Malformed {
            site: address.site(),
            why: shorten(&why.to_string(), MAX_REASON_CHARS),
        }
    }
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        Self::Outside(failure.to_string())
    }
}

/// A request that is not yet sent.
pub struct Call {
    address: Address,
    request: request::Builder,
    body: Option<Vec<u8>>,
    /// The other server may quote these in a refusal, from which they are removed.
    secrets: Vec<String>,
}

impl Call {
    pub fn get(address: &Address) -> Self {
        Self {
            address: address.clone(),
            request: Request::builder().header(ACCEPT, JSON),
            body: None,
            secrets: Vec::new(),
        }
    }

    pub fn post(address: &Address, content_type: &str, body: impl Into<Vec<u8>>) -> Self {
        let mut call = Self::get(address);
        call.request = call
            .request
            .method(Method::POST)
            .header(CONTENT_TYPE, content_type);
        call.body = Some(body.into());
        call
    }

    pub fn accepting(mut self, media_type: &'static str) -> Self {
        if let Some(headers) = self.request.headers_mut() {
            headers.insert(ACCEPT, ureq::http::HeaderValue::from_static(media_type));
        }
        self
    }

    pub fn bearing(mut self, token: &Secret) -> Self {
        let bearer = format!("Bearer {}", token.expose());
        self.request = self.request.header(AUTHORIZATION, bearer);
        self.hiding(token.expose())
    }

    pub fn hiding(mut self, secret: &str) -> Self {
        self.secrets.push(secret.to_owned());
        self
    }

    /// Sends the request if its address is among `sites`. Any status but a success is a failure.
    pub async fn send(self, sites: &Sites) -> Result<Response<Vec<u8>>, Failure> {
        let site = self.address.site();
        let request = self.request.body(self.body.unwrap_or_default());
        let request = request.map_err(|error| Failure::malformed(&self.address, error))?;
        let response = exchange(&self.address, request, sites).await?;
        if response.status().is_success() {
            return Ok(response);
        }
        let mut text = String::from_utf8_lossy(response.body()).into_owned();
        for secret in self.secrets.iter().filter(|secret| !secret.is_empty()) {
            text = text.replace(secret, "…");
        }
        // The start of an error page is markup that explains nothing.
        if text.trim_start().starts_with('<') {
            text.clear();
        }
        let words: Vec<&str> = text.split_whitespace().take(MAX_REASON_CHARS).collect();
        let seconds = response.headers().get(RETRY_AFTER);
        let seconds = seconds.and_then(|value| value.to_str().ok()?.parse().ok());
        Err(Failure::Refused {
            site,
            status: response.status(),
            reason: shorten(&words.join(" "), MAX_REASON_CHARS),
            retry_after: seconds.map(Duration::from_secs),
        })
    }

    pub async fn json<T: DeserializeOwned>(self, sites: &Sites) -> Result<T, Failure> {
        let address = self.address.clone();
        parse(&address, self.send(sites).await?.body())
    }
}

/// Reads the answer from `address`. The error gives only a place, as the parser's own message may
/// quote a token.
pub fn parse<T: DeserializeOwned>(address: &Address, body: &[u8]) -> Result<T, Failure> {
    serde_json::from_slice(body).map_err(|error| {
        let fault = if error.is_data() {
            "a field is missing or wrong"
        } else {
            "it is not JSON"
        };
        let place = format!("line {}, column {}", error.line(), error.column());
        Failure::malformed(address, format!("{fault}, at {place}"))
    })
}

/// Sends `request` to `address` if that is among `sites`, and returns the answer of any status.
pub async fn exchange(
    address: &Address,
    mut request: Request<Vec<u8>>,
    sites: &Sites,
) -> Result<Response<Vec<u8>>, Failure> {
    let site = address.site();
    if !sites.contains(address) {
        return Err(Failure::Unregistered { site });
    }
    let uri = address.url().as_str().parse();
    *request.uri_mut() = uri.map_err(|error| Failure::malformed(address, error))?;
    let agent = if address.is_loopback() {
        &DIRECT
    } else {
        &PROXIED
    };
    let call = move || {
        let response = if request.method() == Method::GET {
            agent.run(request.map(drop))?
        } else {
            agent.run(request)?
        };
        let (parts, mut body) = response.into_parts();
        let body = body.with_config().limit(MAX_ANSWER.0).read_to_vec()?;
        Ok(Response::from_parts(parts, body))
    };
    let answer = tokio::task::spawn_blocking(call)
        .await
        .unwrap_or_else(|error| Err(ureq::Error::Io(error.into())));
    answer.map_err(|error| match error {
        ureq::Error::BodyExceedsLimit(_) => {
            Failure::malformed(address, format!("it is larger than {MAX_ANSWER}"))
        }
        error => Failure::Unreachable {
            site,
            why: error.to_string(),
        },
    })
}

#[cfg(test)]
mod tests {
    use std::io::{BufRead, BufReader, Write};
    use std::net::TcpListener;

    use super::*;

    /// Calls a server on loopback that answers once with `head`, and then `size` bytes.
    async fn call_answered_with(head: &'static str, size: u64) -> Result<usize, Failure> {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = format!("http://{}/", listener.local_addr().unwrap());
        let address: Address = address.parse().unwrap();
        std::thread::spawn(move || {
            let (mut stream, _) = listener.accept().unwrap();
            let mut lines = BufReader::new(&stream).lines();
            lines.find(|line| line.as_ref().unwrap().is_empty());
            write!(stream, "HTTP/1.1 {head}\r\nContent-Length: {size}\r\n\r\n")?;
            stream.write_all(&vec![b' '; size as usize])
        });
        let unregistered = Call::get(&address).send(&Sites::default()).await;
        assert!(matches!(unregistered, Err(Failure::Unregistered { .. })));
        let response = Call::get(&address).send(&Sites::of([&address])).await?;
        Ok(response.body().len())
    }

    #[tokio::test]
    async fn a_call_is_limited_in_size_and_follows_no_redirect() {
        assert_eq!(call_answered_with("200 OK", 1000).await.unwrap(), 1000);
        let large = call_answered_with("200 OK", MAX_ANSWER.0 + 1).await;
        assert!(matches!(large, Err(Failure::Malformed { .. })), "{large:?}");
        let moved = call_answered_with("302 Found\r\nLocation: /elsewhere", 0).await;
        assert!(
            matches!(moved, Err(Failure::Refused { status, .. }) if status == StatusCode::FOUND),
            "{moved:?}"
        );
    }
}

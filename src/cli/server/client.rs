//! Talks to a server's API.

use std::time::Duration;

use rjudge_base::Bytes;
use rjudge_server::messages::Refusal;
use serde::Serialize;
use serde::de::DeserializeOwned;
use ureq::http::{Method, Request, StatusCode};

use super::address::{is_loopback, site_url};
use super::saved_login::Login;
use crate::cli::common::Failed;

const REQUEST_TIME: Duration = Duration::from_secs(60);
const MAX_ANSWER: Bytes = Bytes::mib(64);

pub enum RequestError {
    /// The server refused, with this status and this reason.
    Refused(StatusCode, String),
    /// The server gave no answer, or failed. A later try may succeed.
    Unreachable(String),
}

impl From<RequestError> for Failed {
    fn from(trouble: RequestError) -> Self {
        match trouble {
            RequestError::Refused(StatusCode::TOO_MANY_REQUESTS, why)
            | RequestError::Unreachable(why) => Self::Host(why),
            RequestError::Refused(_, why) => Self::Usage(why),
        }
    }
}

#[derive(Clone)]
pub struct Client {
    pub server: String,
    token: Option<String>,
    agent: ureq::Agent,
}

impl Client {
    pub fn new(server: &str, token: Option<&str>) -> Self {
        Self::with_time_limit(server, token, REQUEST_TIME)
    }

    /// A client for `server` with `token`. The saved login gives whichever is missing, and without
    /// a login that fits there is no client.
    pub fn of_login(server: Option<&str>, token: Option<&str>) -> Result<Option<Self>, Failed> {
        let token = token.filter(|token| !token.trim().is_empty());
        if let (Some(server), Some(_)) = (server, token) {
            return Ok(Some(Self::new(server, token)));
        }
        // A saved token goes only to the server that issued it.
        let login = Login::saved()?.filter(|login| server.is_none_or(|it| it == login.server));
        Ok(login.map(|login| Self::new(&login.server, token.or(Some(&login.token)))))
    }

    /// The same, with the server and the token that the environment names.
    pub fn from_environment() -> Result<Option<Self>, Failed> {
        let variable = |name| std::env::var(name).ok().filter(|it| !it.is_empty());
        let server = variable("RJUDGE_SERVER").map(|text| site_url(&text));
        let server = server
            .transpose()
            .map_err(|cure| Failed::Usage(format!("RJUDGE_SERVER is not usable; {cure}")))?;
        Self::of_login(server.as_deref(), variable("RJUDGE_TOKEN").as_deref())
    }

    /// The same client, giving each request only `time`.
    pub fn within(&self, time: Duration) -> Self {
        Self::with_time_limit(&self.server, self.token.as_deref(), time)
    }

    fn with_time_limit(server: &str, token: Option<&str>, time: Duration) -> Self {
        let agent = rjudge_server::agent(is_loopback(server), time);
        Self {
            server: server.to_owned(),
            token: token.map(|token| token.trim().to_owned()),
            agent,
        }
    }

    pub async fn get<T: DeserializeOwned>(&self, path: &str) -> Result<T, RequestError> {
        self.call(Method::GET, path, None).await
    }

    pub async fn post<T: DeserializeOwned>(
        &self,
        path: &str,
        body: &impl Serialize,
    ) -> Result<T, RequestError> {
        self.call(Method::POST, path, serde_json::to_vec(body).ok())
            .await
    }

    pub async fn delete(&self, path: &str) -> Result<(), RequestError> {
        self.call(Method::DELETE, path, None).await
    }

    async fn call<T: DeserializeOwned>(
        &self,
        method: Method,
        path: &str,
        body: Option<Vec<u8>>,
    ) -> Result<T, RequestError> {
        let server = &self.server;
        let agent = self.agent.clone();
        let mut request = Request::builder()
            .method(method)
            .uri(format!("{server}/api/v1/{path}"));
        if let Some(token) = &self.token {
            request = request.header("authorization", format!("Bearer {token}"));
        }
        let request = request
            .header("content-type", "application/json")
            .body(())
            .map_err(|_| {
                RequestError::Refused(
                    StatusCode::UNAUTHORIZED,
                    "the token has characters that no token has; copy it again".into(),
                )
            })?;
        let exchange = move || {
            let mut response = match body {
                Some(body) => agent.run(request.map(|()| body))?,
                None => agent.run(request)?,
            };
            let status = response.status();
            let body = response.body_mut().with_config().limit(MAX_ANSWER.0);
            Ok((status, body.read_to_vec()?))
        };
        let answer = tokio::task::spawn_blocking(exchange)
            .await
            .unwrap_or_else(|error| Err(ureq::Error::Io(error.into())));
        let (status, bytes) = answer.map_err(|error| {
            RequestError::Unreachable(format!("cannot reach {server}: {error}"))
        })?;
        let foreign =
            || format!("{server} answered {status}, and not as rjudge does; check the address");
        if status.is_success() {
            let json = if bytes.is_empty() {
                b"null"
            } else {
                &bytes[..]
            };
            return serde_json::from_slice(json)
                .map_err(|_| RequestError::Refused(status, foreign()));
        }
        let why = serde_json::from_slice(&bytes)
            .map_or_else(|_| foreign(), |refusal: Refusal| refusal.error);
        Err(if status.is_server_error() {
            RequestError::Unreachable(why)
        } else {
            RequestError::Refused(status, why)
        })
    }
}

//! The address, the cookie and the user behind a request.

use std::net::{IpAddr, SocketAddr};

use axum::extract::ConnectInfo;
use axum::http::header::{AUTHORIZATION, HOST, SET_COOKIE};
use axum::http::{HeaderMap, HeaderName, request};

use super::App;
use super::headers::{cookie_in, header, site_cookie};
use super::locale::Locale;
use crate::common::secret::Secret;
use crate::error::{Error, Result};
use crate::language::{self, Language, Phrase};
use crate::store::{CredentialKind, User};

#[derive(Clone, Copy)]
pub struct Peer {
    pub address: IpAddr,
    /// Whether the request comes from this machine, and not through a proxy.
    pub is_local: bool,
}

/// Someone who uses a browser. After they log in, the cookie identifies their session. Before that,
/// it only protects forms from forgery.
#[derive(Clone)]
pub struct Visitor {
    pub cookie: Secret,
    pub has_new_cookie: bool,
    pub frame: Frame,
    /// The site's address, for links that are passed on to other people.
    pub site: String,
}

/// The data that the layout around every page needs.
#[derive(Clone, Default)]
pub struct Frame {
    pub user: Option<User>,
    pub form_token: String,
    /// Tells this page's forms from those of any other, so that each acts once.
    pub once: String,
    pub style_nonce: String,
    pub locale: Locale,
    /// The path of the page, so that the navigation can mark it.
    pub path: String,
    pub query: String,
    /// Whether an LMS may show the page in a frame. Such a page has no user and no form token.
    pub is_embeddable: bool,
}

/// Another site that the forms of a page may be sent to.
#[derive(Clone)]
pub struct FormTarget(pub String);

impl Frame {
    /// The message `key`, for a template.
    pub fn say(&self, key: &'static str) -> Phrase {
        language::say(key)
    }

    /// The link that shows this same page in `language`.
    pub fn link_to(&self, language: &Language) -> String {
        let others = self.query.split('&');
        let others = others.filter(|pair| !pair.is_empty() && !pair.starts_with("lang="));
        // This would put an old submission back into the editor, over newer work.
        let others = others.filter(|pair| !pair.starts_with("from="));
        let others: String = others.map(|pair| format!("{pair}&")).collect();
        format!("?{others}lang={}", language.code())
    }
}

impl Peer {
    /// Finds the client's address. Only a proxy on this machine is trusted, and only for the
    /// address that it added itself.
    pub fn of(request: &request::Parts) -> Self {
        let socket = request.extensions.get::<ConnectInfo<SocketAddr>>();
        let direct = socket.map_or(IpAddr::from([0; 4]), |socket| socket.ip().to_canonical());
        let forwarded = request
            .headers
            .get_all("x-forwarded-for")
            .iter()
            .next_back()
            .filter(|_| direct.is_loopback());
        let added =
            forwarded.and_then(|list| list.to_str().ok()?.rsplit(',').next()?.trim().parse().ok());
        Self {
            address: added.unwrap_or(direct),
            is_local: direct.is_loopback() && forwarded.is_none(),
        }
    }
}

pub fn token_in(headers: &HeaderMap) -> Option<Secret> {
    let (scheme, token) = header(headers, AUTHORIZATION)?.split_once(' ')?;
    scheme
        .eq_ignore_ascii_case("bearer")
        .then(|| Secret::presented(token))
}

impl Visitor {
    /// Removes all that a page in another site's frame must not show or act with.
    pub fn embedded(mut self) -> Self {
        self.frame.user = None;
        self.frame.form_token.clear();
        self.frame.query.clear();
        self.frame.is_embeddable = true;
        self
    }
}

impl App {
    pub(super) async fn token_holder(&self, headers: &HeaderMap) -> Result<User> {
        let refused = |why: &str| {
            Error::Unauthorized(format!(
                "{why}; get one with `rjudge login`, or on your account page"
            ))
        };
        let token =
            token_in(headers).ok_or_else(|| refused("this needs `Authorization: Bearer TOKEN`"))?;
        self.store
            .bearer(&token, CredentialKind::Token)
            .await?
            .ok_or_else(|| refused("the token is wrong or revoked"))
    }

    /// Over HTTPS the name has a prefix, which stops a neighbouring subdomain from setting the
    /// cookie.
    pub(super) fn cookie_name(&self) -> &'static str {
        if self.is_https() {
            "__Host-rjudge"
        } else {
            "rjudge"
        }
    }

    pub(super) fn set_cookie(&self, secret: &Secret) -> [(HeaderName, String); 1] {
        let lifetime = CredentialKind::Session.lifetime().unwrap_or_default();
        let cookie = site_cookie(
            self.cookie_name(),
            secret.expose(),
            lifetime,
            self.is_https(),
        );
        [(SET_COOKIE, cookie)]
    }

    pub(super) async fn visitor(&self, request: &request::Parts) -> Result<Visitor> {
        let known =
            cookie_in(&request.headers, self.cookie_name()).map(|it| Secret::presented(&it));
        let user = match &known {
            Some(cookie) => self.store.bearer(cookie, CredentialKind::Session).await?,
            None => None,
        };
        let has_new_cookie = known.is_none();
        let cookie = known.map_or_else(Secret::generate, Ok)?;
        let frame = Frame {
            user,
            form_token: cookie.form_token().to_string(),
            style_nonce: Secret::generate()?.expose()[..32].to_owned(),
            once: Secret::generate()?.expose()[..32].to_owned(),
            locale: Locale::of(request),
            path: request.uri.path().to_owned(),
            query: request.uri.query().unwrap_or_default().to_owned(),
            is_embeddable: false,
        };
        let from_host = || {
            format!(
                "http://{}",
                header(&request.headers, HOST).unwrap_or("localhost")
            )
        };
        Ok(Visitor {
            cookie,
            has_new_cookie,
            frame,
            site: self.public_url.clone().unwrap_or_else(from_host),
        })
    }
}

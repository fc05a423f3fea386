//! Makes a form act once, however often a double click, a reload or a retry sends it.
//!
//! Each page gives its forms a random field, `once`. When the same fields come to the same address
//! again, the first reply is sent again. A form without that field acts every time.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::body::{self, Body};
use axum::extract::{FromRequest, Multipart, Request};
use axum::http::header::{CONTENT_TYPE, SET_COOKIE};
use axum::http::{request, response};
use axum::response::{IntoResponse, Response};
use cookie::Cookie;
use rjudge_base::Bytes;
use tokio::sync::OnceCell;

use super::headers::header;
use crate::common::locked::Locked;
use crate::common::secret::Secret;
use crate::error::Context;

const FIELD: &str = "once";
/// A reply may hold a new token, so it stays in memory only, and not for long.
const KEPT_FOR: Duration = Duration::from_secs(30 * 60);
const MAX_REPLIES: usize = 5000;
const MAX_KEPT: Bytes = Bytes::mib(32);

/// A hash of a form's address and fields.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct FormKey(blake3::Hash);

struct Reply {
    head: response::Parts,
    body: body::Bytes,
    /// The hashes of the cookie that sent the form, and of any that the reply gave in its place.
    cookies: Vec<String>,
}

struct SeenForm {
    key: FormKey,
    sent: Instant,
    reply: Arc<OnceCell<Reply>>,
}

/// The replies to the latest forms that succeeded, with the oldest first.
#[derive(Default)]
pub struct Replies(Locked<VecDeque<SeenForm>>);

impl FormKey {
    /// Returns `None` for a request that is not a form with the field.
    pub async fn of(request: &request::Parts, bytes: &body::Bytes) -> Option<Self> {
        let mut hasher = blake3::Hasher::new();
        let mut add = |part: &[u8]| {
            hasher.update(blake3::hash(part).as_bytes());
        };
        add(request.uri.to_string().as_bytes());
        let mut has_field = false;
        if header(&request.headers, CONTENT_TYPE)?.starts_with("multipart/") {
            // The boundary between the fields is new each time, so it must not be hashed.
            let copy = Request::from_parts(request.clone(), Body::from(bytes.clone()));
            let mut fields = Multipart::from_request(copy, &()).await.ok()?;
            while let Some(field) = fields.next_field().await.ok()? {
                has_field |= field.name() == Some(FIELD);
                add(field.name().unwrap_or_default().as_bytes());
                add(field.file_name().unwrap_or_default().as_bytes());
                add(&field.bytes().await.ok()?);
            }
        } else {
            let start = format!("{FIELD}=");
            let mut pairs = bytes.split(|byte| *byte == b'&');
            has_field = pairs.any(|pair| pair.starts_with(start.as_bytes()));
            add(bytes);
        }
        has_field.then(|| Self(hasher.finalize()))
    }
}

impl Reply {
    /// A refusal is not kept, so that the form can be tried again.
    async fn keep(response: Response, cookie: &Secret) -> Result<Self, Response> {
        if response.status().as_u16() >= 400 {
            return Err(response);
        }
        let (head, body) = response.into_parts();
        let body = body::to_bytes(body, usize::MAX).await;
        let given = header(&head.headers, SET_COOKIE)
            .and_then(|line| Cookie::parse(line).ok())
            .map(|it| Secret::presented(it.value()).hash());
        Ok(Self {
            body: body
                .doing("keep a reply")
                .map_err(|it| it.into_response())?,
            cookies: given.into_iter().chain([cookie.hash()]).collect(),
            head,
        })
    }
}

impl Replies {
    fn place_for(&self, key: FormKey) -> Arc<OnceCell<Reply>> {
        let mut entries = self.0.lock();
        let size_of = |entry: &SeenForm| entry.reply.get().map_or(0, |it| it.body.len() as u64);
        // An entry with no reply and no request at work is that of a refusal.
        entries.retain(|it| it.reply.initialized() || Arc::strong_count(&it.reply) > 1);
        let mut size: u64 = entries.iter().map(size_of).sum();
        while let Some(oldest) = entries.front()
            && (oldest.sent.elapsed() > KEPT_FOR
                || entries.len() > MAX_REPLIES
                || size > MAX_KEPT.0)
        {
            size = size.saturating_sub(size_of(oldest));
            entries.pop_front();
        }
        if let Some(known) = entries.iter().find(|entry| entry.key == key) {
            return known.reply.clone();
        }
        let reply = Arc::<OnceCell<Reply>>::default();
        entries.push_back(SeenForm {
            key,
            sent: Instant::now(),
            reply: reply.clone(),
        });
        reply
    }

    /// Runs `act`, unless this form has succeeded before. A copy that comes meanwhile waits for the
    /// first. Returns `None` if the first came from another session, whose reply must stay its own.
    pub async fn act_once(
        &self,
        key: FormKey,
        cookie: &Secret,
        act: impl Future<Output = Response>,
    ) -> Option<Response> {
        let place = self.place_for(key);
        let first = async { Reply::keep(act.await, cookie).await };
        match place.get_or_try_init(|| first).await {
            Ok(reply) => reply
                .cookies
                .contains(&cookie.hash())
                .then(|| Response::from_parts(reply.head.clone(), reply.body.clone().into())),
            Err(refusal) => Some(refusal),
        }
    }
}

//! The registered LMSs, and the one course that each may launch from.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{CourseRequestId, PlatformId, Store, User};
use crate::common::moment::{DAY, Moment};
use crate::common::secret::Secret;
use crate::error::{Error, Result};
use crate::jobs::job::is_unprintable;
use crate::remote::address::{Address, Sites};

const MAX_PLATFORMS: u32 = 20;
const MAX_COURSE_REQUESTS: u32 = 20;
/// LTI and OpenID Connect both limit their ids to this length.
const MAX_ID_BYTES: usize = 255;

/// What an LMS's administrator tells the judge.
#[derive(Clone, sqlx::FromRow)]
pub struct Registration {
    /// This is compared letter by letter with the issuer of a launch.
    pub issuer: String,
    pub client_id: String,
    pub auth_url: Address,
    pub token_url: Address,
    pub jwks_url: Address,
    pub service_urls: Sites,
    pub deployment_id: Option<String>,
    /// Without it, no launch works until an instructor of the judge has accepted a course.
    pub context_id: Option<String>,
}

#[derive(Clone, sqlx::FromRow)]
pub struct Platform {
    pub id: PlatformId,
    #[sqlx(flatten)]
    pub registration: Registration,
    pub context_title: String,
    pub members_url: Option<Address>,
    pub columns_url: Option<Address>,
    last_sync: Option<String>,
}

/// The course that a launch comes from. The id is empty if the LMS names none.
#[derive(sqlx::FromRow)]
pub struct Course {
    pub deployment_id: String,
    pub context_id: String,
    pub context_title: String,
}

#[derive(sqlx::FromRow)]
pub struct CourseRequest {
    pub id: CourseRequestId,
    #[sqlx(flatten)]
    pub course: Course,
    pub asked_by: String,
}

/// What one reading of an LMS's roster changed. The lists hold the names of accounts.
#[derive(Default, Serialize, Deserialize)]
pub struct RosterChanges {
    pub at: jiff::Timestamp,
    pub members: usize,
    pub created: Vec<String>,
    pub joined: Vec<String>,
    pub new_roles: Vec<String>,
    pub left: Vec<String>,
    /// The staff whom Moodle's roster calls learners.
    #[serde(default)]
    pub kept_roles: Vec<String>,
    /// The student ids that fit several accounts, or one that has another login.
    #[serde(default)]
    pub unclear: Vec<String>,
}

/// Checks an id that another server has chosen. `what` names it in the error.
pub fn check_outside_id(what: &str, id: &str) -> Result<()> {
    if id.is_empty() || id.len() > MAX_ID_BYTES || id.contains(is_unprintable) {
        return Err(Error::Invalid(format!(
            "the {what} must be one line of 1 to {MAX_ID_BYTES} bytes"
        )));
    }
    Ok(())
}

impl Registration {
    /// Returns the only sites that the server may call for this LMS.
    pub fn sites(&self) -> Sites {
        let issuer = self.issuer.parse().ok();
        let endpoints = [&self.auth_url, &self.token_url, &self.jwks_url];
        self.service_urls
            .clone()
            .with(endpoints.into_iter().chain(&issuer))
    }

    fn check(&self) -> Result<()> {
        check_outside_id("issuer", &self.issuer)?;
        self.issuer
            .parse::<Address>()
            .map_err(|error| Error::Invalid(format!("the issuer: {error}")))?;
        check_outside_id("client id", &self.client_id)?;
        if let Some(id) = &self.deployment_id {
            check_outside_id("deployment id", id)?;
        }
        if let Some(id) = &self.context_id {
            check_outside_id("course id", id)?;
        }
        Ok(())
    }
}

impl Platform {
    /// Returns the course's title, or the issuer while that is not known.
    pub fn name(&self) -> &str {
        if self.context_title.is_empty() {
            &self.registration.issuer
        } else {
            &self.context_title
        }
    }

    fn settings(&self) -> Vec<(&'static str, String)> {
        let known = &self.registration;
        vec![
            ("client id", known.client_id.clone()),
            ("authorisation URL", known.auth_url.to_string()),
            ("token URL", known.token_url.to_string()),
            ("key set URL", known.jwks_url.to_string()),
            ("other addresses", known.service_urls.to_string()),
            (
                "deployment",
                known.deployment_id.clone().unwrap_or_default(),
            ),
            ("course", known.context_id.clone().unwrap_or_default()),
        ]
    }

    pub fn last_sync(&self) -> Option<RosterChanges> {
        serde_json::from_str(self.last_sync.as_deref()?).ok()
    }
}

fn spent_link() -> Error {
    Error::NotFound(
        "this link has been used or has expired; make a new one on the judge's LMS page".into(),
    )
}

impl Store {
    /// Logs how the platforms differ from `before`.
    async fn log_platforms(&self, author: Option<&User>, before: Vec<Platform>) -> Result<()> {
        let after = self.platforms().await?;
        let all: BTreeMap<PlatformId, &Platform> =
            before.iter().chain(&after).map(|it| (it.id, it)).collect();
        for (id, platform) in all {
            let [old, new] = [&before, &after].map(|list| {
                list.iter()
                    .find(|it| it.id == id)
                    .map(Platform::settings)
                    .unwrap_or_default()
            });
            self.log_settings(
                author,
                &format!("the LMS {}", platform.registration.issuer),
                old,
                new,
            )
            .await?;
        }
        Ok(())
    }

    /// Adds a platform, or updates the one with this issuer and client id. What the server has
    /// learnt of its course is kept, unless the registration names another course.
    pub async fn register_platform(
        &self,
        author: Option<&User>,
        registration: &Registration,
    ) -> Result<Platform> {
        registration.check()?;
        let before = self.platforms().await?;
        let mut transaction = self.begin().await?;
        sqlx::query("DELETE FROM platforms WHERE issuer = ? AND client_id = ? AND context_id <> ?")
            .bind(&registration.issuer)
            .bind(&registration.client_id)
            .bind(&registration.context_id)
            .execute(&mut *transaction)
            .await?;
        let platform = sqlx::query_as(
            "INSERT INTO platforms (issuer, client_id, auth_url, token_url, jwks_url, service_urls,
                                    deployment_id, context_id)
             VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8)
             ON CONFLICT DO UPDATE SET auth_url = ?3, token_url = ?4, jwks_url = ?5,
                 service_urls = iif(?6 = '', service_urls, ?6),
                 deployment_id = coalesce(?7, deployment_id), context_id = coalesce(?8, context_id)
             RETURNING *",
        )
        .bind(&registration.issuer)
        .bind(&registration.client_id)
        .bind(&registration.auth_url)
        .bind(&registration.token_url)
        .bind(&registration.jwks_url)
        .bind(&registration.service_urls)
        .bind(&registration.deployment_id)
        .bind(&registration.context_id)
        .fetch_one(&mut *transaction)
        .await?;
        let count: u32 = sqlx::query_scalar("SELECT count(*) FROM platforms")
            .fetch_one(&mut *transaction)
            .await?;
        if count > MAX_PLATFORMS {
            return Err(Error::Invalid(format!(
                "a judge may have {MAX_PLATFORMS} platforms; remove one first"
            )));
        }
        transaction.commit().await?;
        self.log_platforms(author, before).await?;
        Ok(platform)
    }

    pub async fn platforms(&self) -> Result<Vec<Platform>> {
        let query = sqlx::query_as("SELECT * FROM platforms ORDER BY id");
        Ok(query.fetch_all(&self.readers).await?)
    }

    pub async fn platform(&self, id: PlatformId) -> Result<Platform> {
        sqlx::query_as("SELECT * FROM platforms WHERE id = ?")
            .bind(id)
            .fetch_optional(&self.readers)
            .await?
            .ok_or_else(|| Error::NotFound(format!("there is no platform {id}")))
    }

    /// Accounts and their identities stay, so that a new registration finds them again.
    pub async fn remove_platform(&self, author: Option<&User>, id: PlatformId) -> Result<()> {
        let before = self.platforms().await?;
        sqlx::query("DELETE FROM platforms WHERE id = ?")
            .bind(id)
            .execute(&self.writer)
            .await?;
        self.log_platforms(author, before).await
    }

    pub async fn set_service_urls(
        &self,
        author: &User,
        id: PlatformId,
        sites: &Sites,
    ) -> Result<()> {
        let before = self.platforms().await?;
        sqlx::query("UPDATE platforms SET service_urls = ? WHERE id = ?")
            .bind(sites)
            .bind(id)
            .execute(&self.writer)
            .await?;
        self.log_platforms(Some(author), before).await
    }

    /// Ties the platform to `course`. Returns false if it belongs to another course or deployment.
    pub async fn bind_course(
        &self,
        author: Option<&User>,
        id: PlatformId,
        course: &Course,
    ) -> Result<bool> {
        let before = self.platforms().await?;
        let update = sqlx::query(
            "UPDATE platforms SET deployment_id = ?1, context_id = ?2, context_title = ?3
             WHERE id = ?4 AND coalesce(deployment_id, ?1) = ?1 AND coalesce(context_id, ?2) = ?2",
        )
        .bind(&course.deployment_id)
        .bind(&course.context_id)
        .bind(&course.context_title)
        .bind(id);
        let is_bound = update.execute(&self.writer).await?.rows_affected() > 0;
        self.log_platforms(author, before).await?;
        Ok(is_bound)
    }

    /// Keeps the addresses of the course's services. One that is `None` stays as it was.
    pub async fn note_services(
        &self,
        id: PlatformId,
        members_url: Option<&Address>,
        columns_url: Option<&Address>,
    ) -> Result<()> {
        sqlx::query(
            "UPDATE platforms
             SET members_url = coalesce(?1, members_url), columns_url = coalesce(?2, columns_url)
             WHERE id = ?3 AND (members_url IS NOT coalesce(?1, members_url)
                                OR columns_url IS NOT coalesce(?2, columns_url))",
        )
        .bind(members_url)
        .bind(columns_url)
        .bind(id)
        .execute(&self.writer)
        .await?;
        Ok(())
    }

    /// Only the newest requests are kept.
    pub async fn request_course(&self, id: PlatformId, course: &Course, by: &str) -> Result<()> {
        let mut transaction = self.begin().await?;
        sqlx::query(
            "INSERT INTO course_requests
             (platform_id, deployment_id, context_id, context_title, asked_by)
             VALUES (?, ?, ?, ?, ?) ON CONFLICT DO NOTHING",
        )
        .bind(id)
        .bind(&course.deployment_id)
        .bind(&course.context_id)
        .bind(&course.context_title)
        .bind(by)
        .execute(&mut *transaction)
        .await?;
        sqlx::query(
            "DELETE FROM course_requests WHERE id IN
             (SELECT id FROM course_requests WHERE platform_id = ? ORDER BY id DESC LIMIT -1 OFFSET ?)",
        )
        .bind(id)
        .bind(MAX_COURSE_REQUESTS)
        .execute(&mut *transaction)
        .await?;
        Ok(transaction.commit().await?)
    }

    pub async fn course_requests(&self, id: PlatformId) -> Result<Vec<CourseRequest>> {
        let query =
            sqlx::query_as("SELECT * FROM course_requests WHERE platform_id = ? ORDER BY id");
        Ok(query.bind(id).fetch_all(&self.readers).await?)
    }

    /// Makes a link with which the LMS at `site` can register itself once, within a week.
    pub async fn issue_registration_link(&self, site: &Address) -> Result<Secret> {
        let secret = Secret::generate()?;
        let mut transaction = self.begin().await?;
        sqlx::query("DELETE FROM registration_links WHERE expires < ?")
            .bind(Moment::now())
            .execute(&mut *transaction)
            .await?;
        sqlx::query("INSERT INTO registration_links (hash, site, expires) VALUES (?, ?, ?)")
            .bind(secret.hash())
            .bind(site)
            .bind(Moment::now() + 7 * DAY)
            .execute(&mut *transaction)
            .await?;
        transaction.commit().await?;
        Ok(secret)
    }

    /// Returns the LMS that may use the link.
    pub async fn site_of_registration_link(&self, link: &Secret) -> Result<Address> {
        sqlx::query_scalar("SELECT site FROM registration_links WHERE hash = ? AND expires > ?")
            .bind(link.hash())
            .bind(Moment::now())
            .fetch_optional(&self.readers)
            .await?
            .ok_or_else(spent_link)
    }

    pub async fn spend_registration_link(&self, link: &Secret) -> Result<()> {
        let delete = sqlx::query("DELETE FROM registration_links WHERE hash = ?").bind(link.hash());
        if delete.execute(&self.writer).await?.rows_affected() == 0 {
            return Err(spent_link());
        }
        Ok(())
    }
}

//! The settings for signing in: the judge's own key, the provider, and students' passwords.

use serde::{Deserialize, Serialize};

use super::{Role, Store, User};
use crate::error::{Error, Result};
use crate::language::say;

/// A university's OpenID Connect provider. It has no `Debug`, because it holds a secret.
#[derive(Clone, Serialize, Deserialize)]
pub struct Provider {
    /// What the login page calls it.
    pub label: String,
    pub issuer: String,
    pub client_id: String,
    pub client_secret: Option<String>,
    /// The claim whose value is a student's id on the roster.
    pub id_claim: Option<String>,
    /// Whoever has a verified email in one of these domains gets an account without a roster.
    pub domains: Vec<String>,
}

impl Provider {
    /// The secret is only said to be there, or to be another than that of `earlier`.
    fn settings(&self, earlier: Option<&Self>) -> Vec<(&'static str, String)> {
        let secret = match &self.client_secret {
            None => "",
            Some(_) if earlier.is_some_and(|it| it.client_secret != self.client_secret) => {
                "a new one"
            }
            Some(_) => "set",
        };
        vec![
            ("name", self.label.clone()),
            ("issuer", self.issuer.clone()),
            ("client id", self.client_id.clone()),
            ("client secret", secret.to_owned()),
            ("id claim", self.id_claim.clone().unwrap_or_default()),
            ("domains", self.domains.join(" ")),
        ]
    }
}

/// What the login page offers.
pub struct WaysIn {
    /// The provider's label.
    pub provider: Option<String>,
    pub has_platform: bool,
    pub has_student_passwords: bool,
}

impl Store {
    pub async fn ways_in(&self) -> Result<WaysIn> {
        Ok(WaysIn {
            provider: self.provider().await?.map(|provider| provider.label),
            has_platform: !self.platforms().await?.is_empty(),
            has_student_passwords: self.has_student_passwords().await?,
        })
    }

    /// Fails if people with this role may not use a password, or a link that sets one.
    pub async fn check_passwords_allowed(&self, role: Role) -> Result<()> {
        if role == Role::Student && !self.has_student_passwords().await? {
            return Err(Error::Forbidden(say("error-no-passwords").into()));
        }
        Ok(())
    }

    pub async fn tool_key(&self) -> Result<Option<Vec<u8>>> {
        let query = sqlx::query_scalar("SELECT tool_key FROM sign_in_settings");
        Ok(query.fetch_one(&self.readers).await?)
    }

    /// Stores `key` unless another process has stored one first, and returns the one that counts.
    pub async fn keep_tool_key(&self, key: &[u8]) -> Result<Vec<u8>> {
        let mut transaction = self.begin().await?;
        let kept = sqlx::query_scalar(
            "UPDATE sign_in_settings SET tool_key = coalesce(tool_key, ?) RETURNING tool_key",
        )
        .bind(key)
        .fetch_one(&mut *transaction)
        .await?;
        transaction.commit().await?;
        Ok(kept)
    }

    pub async fn provider(&self) -> Result<Option<Provider>> {
        let json: Option<String> = sqlx::query_scalar("SELECT provider FROM sign_in_settings")
            .fetch_one(&self.readers)
            .await?;
        Ok(json.as_deref().map(serde_json::from_str).transpose()?)
    }

    pub async fn set_provider(
        &self,
        author: Option<&User>,
        provider: Option<&Provider>,
    ) -> Result<()> {
        let earlier = self.provider().await?;
        sqlx::query("UPDATE sign_in_settings SET provider = ?")
            .bind(provider.map(serde_json::to_string).transpose()?)
            .execute(&self.writer)
            .await?;
        let before = earlier
            .as_ref()
            .map(|it| it.settings(None))
            .unwrap_or_default();
        let after = provider
            .map(|it| it.settings(earlier.as_ref()))
            .unwrap_or_default();
        self.log_settings(author, "single sign-on", before, after)
            .await
    }

    async fn has_student_passwords(&self) -> Result<bool> {
        let query = sqlx::query_scalar("SELECT has_student_passwords FROM sign_in_settings");
        Ok(query.fetch_one(&self.readers).await?)
    }

    pub async fn set_student_passwords(&self, author: Option<&User>, are_on: bool) -> Result<()> {
        let [before, after] = [self.has_student_passwords().await?, are_on].map(|are_on| {
            vec![(
                "students' passwords",
                if are_on { "on" } else { "off" }.to_owned(),
            )]
        });
        sqlx::query("UPDATE sign_in_settings SET has_student_passwords = ?")
            .bind(are_on)
            .execute(&self.writer)
            .await?;
        self.log_settings(author, "signing in", before, after).await
    }
}

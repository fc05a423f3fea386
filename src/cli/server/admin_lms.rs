//! The actions of `rjudge admin` for an LMS and for single sign-on.

use std::path::{Path, PathBuf};

use rjudge_base::{Bytes, counted, text};
use rjudge_engine::report::terminal::{inert_line, table};
use rjudge_server::{
    Address, DataFolder, Platform, Provider, Registration, Services, Sites, Store, oidc,
    sync_roster,
};
use serde_json::{Value, json};

use crate::cli::common::Failed;
use crate::cli::output;

const MAX_SECRET_FILE: Bytes = Bytes::kib(16);

/// The result for a person, and for a program.
pub type Answer = (String, Value);

#[derive(clap::Subcommand)]
pub enum Action {
    /// Register an LMS for LTI 1.3, or update its registration
    AddPlatform(Box<PlatformArgs>),
    /// List the registered LMSs
    Platforms,
    /// Forget an LMS; accounts and work are kept
    RemovePlatform {
        /// Its number in `admin platforms`
        number: String,
    },
    /// Create accounts and update roles from each LMS's course
    SyncRoster,
    /// Let people sign in through an OpenID Connect provider
    SetProvider(ProviderArgs),
    /// Turn OpenID Connect off
    RemoveProvider,
    /// Allow or refuse students' passwords
    StudentPasswords {
        #[arg(ignore_case = true)]
        switch: Switch,
    },
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Switch {
    On,
    Off,
}

#[derive(clap::Args)]
pub struct PlatformArgs {
    /// The `iss` of the LMS's launches, letter by letter
    #[arg(long, value_name = "URL")]
    issuer: String,
    /// The id that the LMS has given the judge
    #[arg(long, value_name = "ID")]
    client_id: String,
    /// Where the LMS authorises a launch
    #[arg(long, value_name = "URL")]
    auth_url: Address,
    /// Where the LMS gives out access tokens
    #[arg(long, value_name = "URL")]
    token_url: Address,
    /// Where the LMS publishes its keys
    #[arg(long, value_name = "URL")]
    jwks_url: Address,
    /// Another site of the LMS that takes grades, such as a school's own Canvas; may be repeated
    #[arg(long, value_name = "URL")]
    service_url: Vec<Address>,
    /// The only deployment that may launch; by default that which an instructor accepts on the LMS page
    #[arg(long, value_name = "ID")]
    deployment_id: Option<String>,
    /// The only course that may launch; by default that which an instructor accepts on the LMS page
    #[arg(long, value_name = "ID")]
    context: Option<String>,
}

#[derive(clap::Args)]
pub struct ProviderArgs {
    /// The provider's address, from which its settings are discovered
    #[arg(long, value_name = "URL")]
    issuer: String,
    /// The id that the provider has given the judge
    #[arg(long, value_name = "ID")]
    client_id: String,
    /// A file that holds the client secret, if there is one
    #[arg(long, value_name = "FILE")]
    client_secret_file: Option<PathBuf>,
    /// What the login page calls the provider
    #[arg(long, value_name = "TEXT", default_value = "single sign-on")]
    label: String,
    /// The claim that holds a student's id on the roster. Users must not be able to edit it
    #[arg(long, value_name = "NAME")]
    id_claim: Option<String>,
    /// Also let in everyone with a verified email in this domain; may be repeated
    #[arg(long, value_name = "DOMAIN")]
    domain: Vec<String>,
}

impl PlatformArgs {
    fn registration(&self) -> Registration {
        Registration {
            issuer: self.issuer.trim().to_owned(),
            client_id: self.client_id.trim().to_owned(),
            auth_url: self.auth_url.clone(),
            token_url: self.token_url.clone(),
            jwks_url: self.jwks_url.clone(),
            service_urls: Sites::of(&self.service_url),
            deployment_id: self.deployment_id.clone(),
            context_id: self.context.clone(),
        }
    }
}

impl ProviderArgs {
    fn provider(&self) -> Result<Provider, Failed> {
        let read = |file: &PathBuf| {
            text::read_file(file, MAX_SECRET_FILE)
                .map(|secret| secret.trim().to_owned())
                .map_err(|error| Failed::Usage(format!("cannot read {}: {error}", file.display())))
        };
        Ok(Provider {
            label: self.label.clone(),
            issuer: self.issuer.clone(),
            client_id: self.client_id.trim().to_owned(),
            client_secret: self.client_secret_file.as_ref().map(read).transpose()?,
            id_claim: self.id_claim.clone(),
            domains: oidc::parse_domains(&self.domain.join(" "))?,
        })
    }
}

fn record(platform: &Platform) -> Value {
    let known = &platform.registration;
    json!({
        "number": platform.id,
        "issuer": known.issuer,
        "client_id": known.client_id,
        "deployment_id": known.deployment_id,
        "context": known.context_id,
    })
}

async fn add_platform(store: &Store, args: &PlatformArgs) -> Result<Answer, Failed> {
    let platform = store.register_platform(None, &args.registration()).await?;
    if platform.registration.context_id.is_none() {
        output::note(
            "No course is connected yet. Launch from yours, and accept it on the judge's LMS page, \
             or name it with --context.",
        );
    }
    let text = format!(
        "Registered {}. Give it these paths on the judge's address:\n  \
         login   /lti/login\n  launch  /lti/launch\n  keys    /lti/jwks\n",
        inert_line(&platform.registration.issuer)
    );
    Ok((text, record(&platform)))
}

async fn list(store: &Store) -> Result<Answer, Failed> {
    let platforms = store.platforms().await?;
    let row = |platform: &Platform| {
        let known = &platform.registration;
        let course = known.context_id.as_deref().unwrap_or("no course yet");
        let number = platform.id.to_string();
        let title = &platform.context_title;
        [&number, &known.issuer, &known.client_id, course, title]
            .map(inert_line)
            .to_vec()
    };
    let rows: Vec<_> = platforms.iter().map(row).collect();
    Ok((table(&rows), platforms.iter().map(record).collect()))
}

async fn remove_platform(store: &Store, number: &str) -> Result<Answer, Failed> {
    let platforms = store.platforms().await?;
    let platform = platforms.iter().find(|it| it.id.to_string() == number);
    let platform = platform.ok_or_else(|| {
        Failed::Usage(format!(
            "there is no platform `{number}`; `rjudge admin platforms` lists them"
        ))
    })?;
    store.remove_platform(None, platform.id).await?;
    let text = format!("Removed {}\n", inert_line(platform.name()));
    Ok((text, record(platform)))
}

async fn sync(store: &Store) -> Result<Answer, Failed> {
    let mut platforms = store.platforms().await?;
    platforms.retain(|platform| platform.members_url.is_some());
    if platforms.is_empty() {
        return Err(Failed::Usage(
            "no LMS has offered its roster; open the judge from the course first".into(),
        ));
    }
    let services = Services::new(store.clone());
    let mut text = String::new();
    let mut records = Vec::new();
    for platform in &platforms {
        let changes = sync_roster(store, &services, platform, None).await?;
        text += &format!(
            "{} has {}: {}, {} found on the roster, {}, {} left\n",
            inert_line(platform.name()),
            counted(changes.members, "member"),
            counted(changes.created.len(), "new account"),
            changes.joined.len(),
            counted(changes.new_roles.len(), "changed role"),
            changes.left.len(),
        );
        if !changes.unclear.is_empty() {
            let ids = inert_line(&changes.unclear.join(", "));
            text += &format!(
                "Left out, as their student id has another login or several accounts: {ids}\n"
            );
        }
        records.push(json!(changes));
    }
    Ok((text, records.into()))
}

impl Action {
    pub async fn answer(&self, data: &Path) -> Result<Answer, Failed> {
        let open = async || DataFolder::existing(data)?.store().await;
        let create = async || DataFolder::create(data)?.store().await;
        match self {
            Self::AddPlatform(args) => add_platform(&create().await?, args).await,
            Self::Platforms => list(&open().await?).await,
            Self::RemovePlatform { number } => remove_platform(&open().await?, number).await,
            Self::SyncRoster => sync(&open().await?).await,
            Self::SetProvider(args) => {
                let provider = args.provider()?;
                oidc::register(&create().await?, None, provider).await?;
                let path = oidc::CALLBACK_PATH;
                let text = format!("Single sign-on is on. Its redirect path is {path}\n");
                Ok((text, json!({ "redirect_path": path })))
            }
            Self::RemoveProvider => {
                open().await?.set_provider(None, None).await?;
                Ok(("Single sign-on is off\n".into(), json!({})))
            }
            Self::StudentPasswords { switch } => {
                let are_on = *switch == Switch::On;
                open().await?.set_student_passwords(None, are_on).await?;
                let word = if are_on { "on" } else { "off" };
                let text = format!("Students' passwords are {word}\n");
                Ok((text, json!({ "student_passwords": are_on })))
            }
        }
    }
}

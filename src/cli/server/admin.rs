//! `rjudge admin`

use std::path::PathBuf;

use encoding_rs::Encoding;
use rjudge_base::counted;
use rjudge_course::roster::Roster;
use rjudge_engine::report::json;
use rjudge_engine::report::terminal::{inert_line, table};
use rjudge_server::{CredentialKind, DataFolder, Role, Store, User, UserName, enrol};
use serde_json::json;

use super::address::site_url;
use super::admin_lms::{self, Answer};
use super::daemon::DEFAULT_DATA;
use crate::cli::common::{Common, Failed, Format, Status};
use crate::cli::course::parse_encoding;
use crate::cli::output;

const DEFAULT_URL: &str = "http://127.0.0.1:8080";
const EXAMPLES: &str = "\
Examples:
  rjudge admin add-user student-1 --role student
  rjudge admin roster class.csv --public-url https://judge.example.edu > links.csv
  rjudge admin reset-password instructor-1 --public-url https://judge.example.edu
  rjudge admin --data /var/lib/rjudge backup monday.db";

/// Manage a server's accounts, backups and LMS, while it runs or not
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The server's data folder
    #[arg(long, global = true, value_name = "DIR", default_value = DEFAULT_DATA)]
    data: PathBuf,
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Create an account, and print an API token for it
    AddUser {
        name: String,
        #[arg(long, default_value = "student", ignore_case = true)]
        role: Role,
    },
    /// Create and update accounts from a roster, and print a CSV of links for choosing passwords
    Roster {
        file: PathBuf,
        /// The server's address, for the start of each link
        #[arg(long, value_name = "URL", value_parser = site_url, default_value = DEFAULT_URL)]
        public_url: String,
        /// Mark the students who are no longer on the roster as having left
        #[arg(long)]
        mark_leavers: bool,
        /// The file's encoding, if it is not UTF-8 or UTF-16
        #[arg(long, value_name = "NAME", value_parser = parse_encoding)]
        encoding: Option<&'static Encoding>,
    },
    /// List the accounts
    Users,
    /// Print a link with which a user chooses a password
    ResetPassword {
        name: String,
        /// The server's address, for the start of the link
        #[arg(long, value_name = "URL", value_parser = site_url, default_value = DEFAULT_URL)]
        public_url: String,
    },
    /// Print another API token for an account
    AddToken { name: String },
    /// Revoke all API tokens of an account
    RevokeTokens { name: String },
    /// Set how many slip days each student has for the term
    SlipDays { days: u32 },
    /// Copy everything into one new file
    Backup { file: PathBuf },
    /// Fill a new data folder from a backup
    Restore { file: PathBuf },
    /// Cut an account's ties to every LMS and provider, and log it out
    Disconnect { name: String },
    #[command(flatten)]
    Lms(admin_lms::Action),
}

async fn named(store: &Store, name: &str) -> Result<User, Failed> {
    let missing = || {
        Failed::Usage(format!(
            "there is no account `{name}`; `rjudge admin users` lists them"
        ))
    };
    store.user_named(name).await?.ok_or_else(missing)
}

async fn new_token(store: &Store, user: &User) -> Result<Answer, Failed> {
    let token = store
        .issue(user.id, CredentialKind::Token, "rjudge admin")
        .await?;
    output::note(&format!(
        "An API token for the {} {}; it is not shown again:",
        user.role,
        inert_line(&user.name)
    ));
    Ok((
        format!("{}\n", token.expose()),
        json!({ "name": user.name, "role": user.role, "token": token.expose() }),
    ))
}

async fn list(store: &Store) -> Result<Answer, Failed> {
    let users = store.users(&Default::default(), None).await?;
    let row = |user: &User| {
        let state = if user.is_disabled { "disabled" } else { "" };
        [&user.name, &user.role.to_string(), &user.full_name, state]
            .map(inert_line)
            .to_vec()
    };
    let record =
        |user: &User| json!({ "name": user.name, "role": user.role, "disabled": user.is_disabled });
    Ok((
        table(&users.iter().map(row).collect::<Vec<_>>()),
        users.iter().map(record).collect(),
    ))
}

impl Args {
    pub async fn perform(self, common: &Common) -> Result<Status, Failed> {
        let (text, record) = self.answer().await?;
        output::print(&if common.format == Format::Json {
            json::render(&record)
        } else {
            text
        })?;
        Ok(Status::Fine)
    }

    async fn answer(&self) -> Result<Answer, Failed> {
        let open = async || DataFolder::existing(&self.data)?.store().await;
        let wrote = |path: &PathBuf| {
            (
                format!("Wrote {}\n", inert_line(&path.to_string_lossy())),
                json!({ "wrote": path.to_string_lossy() }),
            )
        };
        match &self.action {
            Action::AddUser { name, role } => {
                let name = UserName::new(name, "")?;
                let store = DataFolder::create(&self.data)?.store().await?;
                new_token(&store, &store.add_user(&name, *role).await?).await
            }
            Action::Roster {
                file,
                public_url,
                mark_leavers,
                encoding,
            } => {
                let roster = Roster::read(file, *encoding)?;
                for row in &roster.strays {
                    let (line, id) = (row.line, inert_line(&row.student.id.0));
                    output::note(&format!(
                        "Line {line} is left out, as `{id}` does not look like a student."
                    ));
                }
                let store = DataFolder::create(&self.data)?.store().await?;
                let enrolled = enrol(&store, None, &roster, *mark_leavers).await?;
                let records = enrolled.students(public_url).map(|(student, link)| {
    json!({ "student": student.id, "name": student.name, "email": student.email, "link": link })
});
                Ok((enrolled.links_file(public_url), records.collect()))
            }
            Action::Users => list(&open().await?).await,
            Action::ResetPassword { name, public_url } => {
                let store = open().await?;
                let user = named(&store, name).await?;
                let secret = store
                    .issue(user.id, CredentialKind::PasswordLink, "")
                    .await?;
                let link = format!("{public_url}/reset/{}", secret.expose());
                Ok((format!("{link}\n"), json!({ "link": link })))
            }
            Action::AddToken { name } => {
                let store = open().await?;
                new_token(&store, &named(&store, name).await?).await
            }
            Action::RevokeTokens { name } => {
                let store = open().await?;
                let count = store
                    .revoke_tokens(named(&store, name).await?.id, None)
                    .await?;
                Ok((
                    format!("Revoked {}\n", counted(count as usize, "token")),
                    json!({ "revoked": count }),
                ))
            }
            Action::SlipDays { days } => {
                let store = DataFolder::create(&self.data)?.store().await?;
                store.set_slip_days(None, *days).await?;
                let text = format!(
                    "Each student has {} for the term\n",
                    counted(*days as usize, "slip day")
                );
                Ok((text, json!({ "slip_days": days })))
            }
            Action::Disconnect { name } => {
                let store = open().await?;
                let count = store.disconnect(named(&store, name).await?.id).await?;
                Ok((
                    format!("Removed {}\n", counted(count as usize, "connection")),
                    json!({ "removed": count }),
                ))
            }
            Action::Lms(action) => action.answer(&self.data).await,
            Action::Backup { file } => {
                DataFolder::existing(&self.data)?.back_up(file).await?;
                Ok(wrote(file))
            }
            Action::Restore { file } => {
                DataFolder::create(&self.data)?.restore(file).await?;
                Ok(wrote(&self.data))
            }
        }
    }
}

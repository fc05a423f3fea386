//! `rjudge login` and `rjudge logout`

use std::io::{self, BufRead, IsTerminal, Read, Write};

use super::client::site_url;
use super::client::{Client, Login, Trouble, is_loopback};
use crate::cli::common::{Failed, Status};
use crate::cli::output;
use crate::report::terminal::inert_line;
use crate::server::messages::{Account, NewToken, Token};

const MAX_LINE_BYTES: u64 = 4096;

const EXAMPLES: &str = "\
Examples:
  rjudge login https://judge.example.edu
  rjudge login https://judge.example.edu --name student-1 < password.txt

CI needs no login: set RJUDGE_SERVER and RJUDGE_TOKEN for `rjudge submit`.";

/// Log in to an online judge, for `submit`
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The judge's address
    #[arg(value_name = "URL", env = "RJUDGE_SERVER", value_parser = site_url)]
    server: String,
    /// Your account's name. The password is asked for, or read from stdin
    #[arg(long)]
    name: Option<String>,
    /// Use a token from your account page instead; `-` reads it from stdin
    #[arg(long, conflicts_with = "name")]
    token: Option<String>,
}

/// Revoke and forget the token of `login`
#[derive(clap::Args)]
pub struct LogoutArgs {}

async fn ask(what: &'static str, is_secret: bool) -> Result<String, Failed> {
    let read = move || {
        if io::stdin().is_terminal() && is_secret {
            return rpassword::prompt_password(format!("{what}: "));
        }
        if io::stdin().is_terminal() {
            write!(io::stderr(), "{what}: ")?;
        }
        let mut line = String::new();
        io::stdin()
            .lock()
            .take(MAX_LINE_BYTES)
            .read_line(&mut line)
            .map(|_| line)
    };
    let line = tokio::task::spawn_blocking(read)
        .await
        .map_err(io::Error::other)?;
    let missing = || {
        Failed::Usage(format!(
            "no {} was given; type it, or pipe it in",
            what.to_lowercase()
        ))
    };
    let line = line.ok().map(|line| {
        line.trim_start_matches('\u{feff}')
            .trim_end_matches(['\r', '\n'])
            .to_owned()
    });
    line.filter(|line| !line.is_empty()).ok_or_else(missing)
}

impl Args {
    pub async fn perform(self) -> Result<Status, Failed> {
        let server = self.server;
        if server.starts_with("http://") && !is_loopback(&server) {
            output::note(
                "This address has no TLS, so others on the network can read what you send.",
            );
        }
        let token = match (self.token, self.name) {
            (Some(token), _) if token == "-" => ask("Token", true).await?,
            (Some(token), _) => token,
            (None, name) => {
                let name = if let Some(name) = name {
                    name
                } else {
                    ask("Name", false).await?
                };
                let new = NewToken {
                    name,
                    password: ask("Password", true).await?,
                    label: "rjudge login".into(),
                };
                Client::new(&server, None)
                    .post::<Token>("tokens", &new)
                    .await?
                    .token
            }
        };
        let account: Account = Client::new(&server, Some(&token)).get("me").await?;
        let greeting = format!("Logged in to {server} as {}.\n", inert_line(&account.name));
        Login {
            server,
            token: token.trim().to_owned(),
        }
        .save()?;
        output::print(&greeting).map(|()| Status::Fine)
    }
}

impl LogoutArgs {
    pub async fn perform(self) -> Result<Status, Failed> {
        let Some(login) = Login::saved()? else {
            return output::print("You are not logged in.\n").map(|()| Status::Fine);
        };
        if let Err(Trouble::Unreachable(why)) = Client::new(&login.server, Some(&login.token))
            .delete("tokens/current")
            .await
        {
            output::note(&format!(
                "{}. The token still works; revoke it on your account page.",
                inert_line(&why)
            ));
        }
        std::fs::remove_file(Login::file()?)?;
        output::print(&format!("Logged out of {}.\n", inert_line(&login.server)))
            .map(|()| Status::Fine)
    }
}

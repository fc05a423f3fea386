//! `rjudge login` and `rjudge logout`

use std::io::{self, BufRead, IsTerminal, Read, Write};
use std::time::Duration;

use rjudge_engine::report::terminal::inert_line;
use rjudge_server::messages::{Account, BrowserLogin, NewToken, Token};

use super::address::{is_loopback, site_url};
use super::client::{Client, RequestError};
use super::saved_login::Login;
use crate::cli::common::{Failed, Status};
use crate::cli::output;

const MAX_LINE_BYTES: u64 = 4096;
const POLL_INTERVAL: Duration = Duration::from_secs(1);
/// Waiting for the browser survives this many failed requests in a row.
const MAX_FAILED_POLLS: u32 = 10;

const EXAMPLES: &str = "\
Examples:
  rjudge login https://judge.example.edu
  rjudge login https://judge.example.edu --browser      (if you have no password)
  rjudge login https://judge.example.edu --name student-1 < password.txt

CI needs no login: set RJUDGE_SERVER and RJUDGE_TOKEN for `rjudge submit`.";

/// Log in to an online judge, for `list`, `show`, `start` and `submit`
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
    /// Approve the login in a browser instead, if you sign in through an LMS or your university
    #[arg(long, conflicts_with_all = ["name", "token"])]
    browser: bool,
}

/// Revoke and forget the token of `login`
#[derive(clap::Args)]
pub struct LogoutArgs {}

/// Returns `None` for an empty answer.
async fn ask(what: &'static str, is_secret: bool) -> Result<Option<String>, Failed> {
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
    let line = line.ok().map(|line| {
        line.trim_start_matches('\u{feff}')
            .trim_end_matches(['\r', '\n'])
            .to_owned()
    });
    Ok(line.filter(|line| !line.is_empty()))
}

async fn demand(what: &'static str, is_secret: bool) -> Result<String, Failed> {
    ask(what, is_secret).await?.ok_or_else(|| {
        Failed::Usage(format!(
            "no {} was given; type it, pipe it in, or use --browser",
            what.to_lowercase()
        ))
    })
}

async fn token_by_password(server: &str, name: String) -> Result<String, Failed> {
    let new = NewToken {
        name,
        password: demand("Password", true).await?,
        label: "rjudge login".into(),
    };
    let Token { token } = Client::new(server, None).post("tokens", &new).await?;
    Ok(token)
}

async fn token_by_browser(server: &str) -> Result<String, Failed> {
    let login: BrowserLogin = Client::new(server, None).post("logins", &()).await?;
    output::note(&format!(
        "Open {server}/terminal in a browser, and type this code: {}",
        inert_line(&login.code)
    ));
    let client = Client::new(server, Some(&login.secret));
    let mut failures = 0;
    loop {
        tokio::time::sleep(POLL_INTERVAL).await;
        match client.post("logins/token", &()).await {
            Ok(Some(Token { token })) => return Ok(token),
            Ok(None) => failures = 0,
            Err(RequestError::Unreachable(_)) if failures < MAX_FAILED_POLLS => failures += 1,
            Err(trouble) => return Err(trouble.into()),
        }
    }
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
            (Some(token), _) if token == "-" => demand("Token", true).await?,
            (Some(token), _) => token,
            (None, Some(name)) => token_by_password(&server, name).await?,
            (None, None) if self.browser => token_by_browser(&server).await?,
            (None, None) if io::stdin().is_terminal() => {
                match ask("Name (or Enter, to log in through a browser)", false).await? {
                    Some(name) => token_by_password(&server, name).await?,
                    None => token_by_browser(&server).await?,
                }
            }
            (None, None) => token_by_password(&server, demand("Name", false).await?).await?,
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
        if let Err(RequestError::Unreachable(why)) = Client::new(&login.server, Some(&login.token))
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

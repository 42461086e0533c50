//! An interview in the terminal, through the same API as the page.

mod choose;
mod client;
mod grade;
mod input;
mod layout;
mod owner;
mod refusal;
mod screen;
mod sitting;
mod talk;
mod views;
mod waiting;
mod wish;

use std::io::IsTerminal;
use std::sync::Arc;

use anyhow::ensure;
use url::Url;

use self::client::Client;
use self::input::Input;
pub use self::owner::Installation;
use self::refusal::Refusal;
use self::screen::Screen;
use self::sitting::Sitting;
pub use self::wish::Wish;
use crate::llm;
use crate::store::members::Member;

const TOKEN_VARIABLE: &str = "VIVA_ACCESS_TOKEN";

pub enum Server {
    Hosted(Url),
    Owners(Arc<dyn Installation>),
}

pub fn run(wish: &Wish, server: Server) -> anyhow::Result<()> {
    let screen = Screen::new(wish.language());
    let mut input = Input::new(screen)?;
    let token = crate::flags::variable(TOKEN_VARIABLE);
    // In this order, the client signs out before the server stops.
    let (_server, client) = match server {
        Server::Hosted(url) => (None, hosted(url, token, screen, &mut input)?),
        Server::Owners(installation) => owner::connect(installation, token, screen)?,
    };
    let Member { name, .. } = client.call("GET /v1/me")?;
    screen.note(&(screen.words().signed_in_as)(&name));
    match choose::interview(wish, &client, screen, &mut input)? {
        Some(interview) => Sitting::new(client, input, interview, wish.write).run(),
        None => Ok(()),
    }
}

fn hosted(url: Url, token: Option<String>, screen: Screen, input: &mut Input) -> anyhow::Result<Client> {
    if url.scheme() == "http" && !llm::is_loopback(&url) {
        screen.warn(screen.words().not_https);
    }
    let client = Client::reach(url, screen)?;
    if let Some(token) = token {
        return client.with_token(token);
    }
    let has_terminal = std::io::stdin().is_terminal() && std::io::stderr().is_terminal();
    ensure!(has_terminal, (screen.words().needs_token)(TOKEN_VARIABLE));
    let name = input.line(screen.words().name_prompt)?.unwrap_or_default();
    let terminal = console::Term::stderr();
    terminal.write_str(screen.words().password_prompt)?;
    client.sign_in(name, terminal.read_secure_line()?).inspect_err(|error| {
        if error.downcast_ref::<Refusal>().is_some_and(|refusal| refusal.status == 401) {
            screen.note(screen.words().lost_password);
        }
    })
}

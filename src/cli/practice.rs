//! `viva practice`: its arguments, and the server that they name.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::bail;
use url::Url;

use super::{admin, stores};
use crate::flags::web_url;
use crate::terminal::{self, Installation, Server, Wish};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    wish: Wish,
    /// A hosted server. It asks for your name and password, unless VIVA_ACCESS_TOKEN is set [default: this machine's]
    #[arg(long, env = "VIVA_URL", value_parser = site)]
    url: Option<Url>,
    #[command(flatten)]
    stores: stores::Settings,
}

pub fn run(Args { wish, url, stores }: Args) -> anyhow::Result<()> {
    let server = match url {
        Some(url) => Server::Hosted(url),
        None if stores.is_private() || stores.public_url.is_some() => Server::Owners(Arc::new(stores)),
        None => {
            bail!("with DATABASE_URL, say where its server is: give --public-url to practise as the owner, or --url")
        }
    };
    terminal::run(&wish, server)
}

/// Any of the page's addresses will do.
fn site(text: &str) -> Result<Url, &'static str> {
    web_url(text)
        .and_then(|url| url.origin().ascii_serialization().parse().ok())
        .ok_or("expected a URL, such as https://viva.example")
}

impl Installation for stores::Settings {
    fn private_dir(&self) -> anyhow::Result<Option<PathBuf>> {
        self.is_private().then(|| self.data_dir()).transpose()
    }

    fn url(&self) -> Url {
        self.site_url()
    }

    fn restore_url(&self, url: &Url) -> anyhow::Result<()> {
        self.remember_url(url)
    }

    fn sign_owner_in(&self) -> anyhow::Result<String> {
        admin::with(self, |admin| Ok(admin.accounts.open_session(admin.accounts.owner()?.id)?.token))
    }
}

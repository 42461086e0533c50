//! `viva admin`: the owner's commands. They work on the database, so they need no running server.

use anyhow::bail;

use super::{leading, print, questions, stores};
use crate::accounts::{Accounts, Invitation, OWNER_NAME, login_of};
use crate::bank::LiveBank;
use crate::group::Group;
use crate::store::members::{self, Member};
use crate::store::{Db, Target};
use crate::text;

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    stores: stores::Settings,
    #[command(flatten)]
    questions: questions::Settings,
}

#[derive(clap::Subcommand)]
enum Command {
    /// List the members and their balances
    Members,
    /// Print a link through which people join
    Invite(Invitation),
    /// Close one invitation, or every open one
    CancelInvites {
        /// From `viva admin invites`
        id: Option<String>,
    },
    /// Make a member for a program, and print its access token
    Add {
        name: String,
        /// The tokens that it starts with
        #[arg(long, default_value_t = 20)]
        tokens: i64,
    },
    /// Print a new access token for a member, for curl or a program
    AccessToken {
        /// A name, an id, or `owner`
        #[arg(default_value = OWNER_NAME)]
        member: String,
    },
    /// Add to a member's tokens
    Grant {
        /// A name, an id, or `owner`
        member: String,
        tokens: i64,
        /// Grant only once under this label, however often the command is run
        #[arg(long)]
        reference: Option<String>,
    },
    /// End a member's password, sessions and keys, and print a link to choose a new password
    ResetPassword {
        /// A name, an id, or `owner`
        member: String,
    },
    /// Print a link that signs a member in, once
    SignIn {
        /// A name, an id, or `owner`
        #[arg(default_value = OWNER_NAME)]
        member: String,
    },
    /// Print the key for the admin API
    Key,
    /// Write everything to one file, even while the server runs
    Backup { file: std::path::PathBuf },
    /// Load a backup into a store that has no data
    Restore { file: std::path::PathBuf },
    #[command(flatten)]
    Leading(leading::Command),
}

pub fn run(Args { command, stores, questions }: Args) -> anyhow::Result<()> {
    if !matches!(command, Command::Restore { .. }) {
        stores.require_data()?;
    }
    let line = match command {
        Command::Key => stores.admin_key()?,
        Command::Backup { file } => return super::backup::backup(&file, &stores, &questions),
        Command::Restore { file } => return super::backup::restore(&file, &stores, &questions),
        Command::Members => return with(&stores, |admin| admin.list()),
        Command::Leading(command) => {
            let bank = LiveBank::new(questions.bank(&stores)?).into();
            return with(&stores, |admin| {
                leading::run(command, admin, &Group::open(admin.db.clone(), admin.database.clone(), bank)?)
            });
        }
        Command::Invite(terms) => with(&stores, |admin| Ok(admin.accounts.invite(&stores.site_url(), &terms)?))?,
        Command::Add { name, tokens } => with(&stores, |admin| Ok(admin.accounts.enrol(&name, tokens)?.token))?,
        Command::CancelInvites { id } => with(&stores, |admin| {
            Ok(format!("invitations closed: {}", admin.accounts.cancel_invitations(id.as_deref())?))
        })?,
        Command::AccessToken { member } => {
            with(&stores, |admin| Ok(admin.accounts.add_key(admin.find(&member)?.id)?.token))?
        }
        Command::Grant { member, tokens, reference } => with(&stores, |admin| {
            let member = admin.find(&member)?;
            let balance = admin.accounts.grant(member.id, tokens, reference.as_deref())?;
            Ok(format!("{} has {balance} tokens", text::printable(&member.name)))
        })?,
        Command::ResetPassword { member } => {
            with(&stores, |admin| Ok(admin.accounts.reset_password(&stores.site_url(), admin.find(&member)?.id)?))?
        }
        Command::SignIn { member } => {
            with(&stores, |admin| Ok(admin.accounts.sign_in_link(&stores.site_url(), admin.find(&member)?.id)?))?
        }
    };
    print(&format!("{line}\n"));
    Ok(())
}

pub(super) struct Admin {
    pub accounts: Accounts,
    pub db: Db,
    database: Target,
}

pub(super) fn with<T>(stores: &stores::Settings, work: impl FnOnce(&Admin) -> anyhow::Result<T>) -> anyhow::Result<T> {
    let open = stores.attach(false)?;
    let db = Db::open(&open.database, 1)?;
    work(&Admin { accounts: Accounts::new(db.clone(), None), db, database: open.database.clone() })
}

impl Admin {
    fn list(&self) -> anyhow::Result<()> {
        print(&format!("{:36}  {:>10}  NAME\n", "ID", "TOKENS"));
        for member in self.db.all(members::list(None, i64::MAX))? {
            print(&format!("{}  {:10}  {}\n", member.id, member.tokens, text::printable(&member.name)));
        }
        Ok(())
    }

    pub fn find(&self, typed: &str) -> anyhow::Result<Member> {
        let login = login_of(typed);
        if login == OWNER_NAME {
            return Ok(self.accounts.owner()?);
        }
        if let Ok(id) = login.parse() {
            return Ok(self.accounts.member(id)?);
        }
        let mut named = self.db.all(members::perhaps_named(&login))?;
        named.retain(|member| login_of(&member.name) == login);
        match named.as_slice() {
            [member] => Ok(member.clone()),
            [] => bail!("no member is named `{typed}`; `viva admin members` lists them"),
            _ => bail!("several members are named `{typed}`; give an id from `viva admin members`"),
        }
    }
}

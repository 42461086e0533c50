//! Twitch: IRC over a WebSocket, anonymous unless the bot is on.

mod irc;

use std::sync::Arc;
use std::time::Duration;

use anyhow::{anyhow, bail, ensure};
pub use irc::{Frame, decode, decode_with};
use url::Url;

use super::follower::Follower;
use super::socket::{self, Hopeless, Link, Protocol};
use crate::chat::rate_limit::RateLimit;
use crate::chat::stop::TICK;

/// Twitch allows 20 logins and 20 joins in 10 s.
static LOGINS: RateLimit = RateLimit::new(20, Duration::from_secs(11));

const BAD_LOGIN: [&str; 5] = [
    "Login authentication failed",
    "Improperly formatted auth",
    "Login unsuccessful",
    "Error logging in",
    "Invalid NICK",
];

struct Twitch {
    follower: Arc<Follower>,
    /// This connection's token. None while reading anonymously.
    token: Option<String>,
    /// Logins refused in a row.
    refusals: u8,
    nick: String,
    /// Twitch sends a banned account no chat.
    banned: bool,
}

pub(super) fn follow(follower: &Arc<Follower>) {
    let twitch = Twitch { follower: follower.clone(), token: None, refusals: 0, nick: String::new(), banned: false };
    socket::follow(follower, twitch);
}

impl Twitch {
    /// A bot that cannot log in still reads.
    fn log_in(&mut self) -> Option<(String, String)> {
        let account = self.follower.account.as_ref().filter(|_| !self.banned)?;
        let refused = self.token.take().filter(|_| self.refusals > 0);
        let token = match self.refusals {
            0 | 1 => account.token(refused.as_deref()),
            _ => Err(Hopeless("Twitch refuses the bot's tokens: run `viva chat login twitch`").into()),
        };
        let token =
            token.inspect_err(|error| log::error!("{}: reading without the bot: {error:#}", self.follower.source));
        self.token = token.ok();
        Some((account.name.clone(), format!("oauth:{}", self.token.as_ref()?)))
    }

    /// Twitch leaves the socket open and silent, so it is up to us to end the connection.
    fn put_out(&mut self) -> anyhow::Error {
        if self.token.take().is_none() {
            return anyhow!("Twitch put viva out of the chat");
        }
        self.banned = true;
        log::error!("{}: reading without the bot: it is banned here", self.follower.source);
        anyhow!("the bot was banned")
    }
}

impl Protocol for Twitch {
    const PING: &str = "PING :tmi.twitch.tv\r\n";

    fn prepare(&mut self) -> anyhow::Result<(Url, Vec<String>)> {
        while LOGINS.take().is_none() {
            ensure!(self.follower.stop.pause(TICK), "stopped before connecting");
        }
        let anonymous = || (format!("justinfan{}", fastrand::u32(10_000..100_000)), "anonymous".into());
        let (nick, password) = self.log_in().unwrap_or_else(anonymous);
        self.follower.listener.mute_bot(self.follower.account.is_some() && self.token.is_none());
        let greeting = vec![
            "CAP REQ :twitch.tv/tags twitch.tv/commands\r\n".into(),
            format!("PASS {password}\r\n"),
            format!("NICK {nick}\r\n"),
        ];
        self.nick = nick;
        Ok((self.follower.settings.twitch_url.clone(), greeting))
    }

    fn read(&mut self, text: &str, link: &mut Link) -> anyhow::Result<()> {
        let mut moving = false;
        for line in text.lines().filter(|line| !line.is_empty()) {
            match decode(line) {
                Frame::Event(event) => link.hand_over(event),
                Frame::Ping(token) => link.send(format!("PONG {token}\r\n"))?,
                Frame::Welcome => {
                    if self.token.is_some() {
                        self.refusals = 0;
                    }
                    link.send(format!("JOIN #{}\r\n", self.follower.source.id))?;
                }
                Frame::Joined => link.mark_joined(),
                Frame::Parted(login) if login.eq_ignore_ascii_case(&self.nick) => return Err(self.put_out()),
                Frame::Notice { id: "msg_banned", .. } => return Err(self.put_out()),
                Frame::Reconnect => moving = true,
                Frame::Notice { id: "msg_channel_suspended", .. } => bail!(Hopeless("the channel is suspended")),
                Frame::Notice { text, .. } if BAD_LOGIN.iter().any(|bad| text.starts_with(bad)) => {
                    self.refusals = self.refusals.saturating_add(1);
                    bail!("Twitch refused the login");
                }
                Frame::Notice { id, text } if id.starts_with("msg_") => {
                    log::warn!("{}: Twitch refused the bot's line ({id}): {text}", self.follower.source);
                }
                Frame::Notice { .. } | Frame::Parted(_) | Frame::Other => {}
            }
        }
        ensure!(!moving, "Twitch asked for a new connection");
        Ok(())
    }

    fn tick(&mut self, link: &mut Link) -> anyhow::Result<()> {
        let may_send = link.joined && self.token.is_some();
        let Some(reply) = may_send.then(|| self.follower.listener.next_reply()).flatten() else { return Ok(()) };
        let sent = link.send(format!("PRIVMSG #{} :{}\r\n", self.follower.source.id, reply.text));
        self.follower.listener.replied(reply, sent.is_ok());
        sent
    }
}

//! CHZZK: two HTTP look-ups lead to a socket. The bot sends through the Open API.

mod frames;

use std::sync::{Arc, Weak};
use std::time::Instant;

use anyhow::{Context, bail};
pub use frames::{Frame, decode};
use parking_lot::Mutex;
use serde_json::{Value, json};
use url::Url;

use super::account::Account;
use super::follower::Follower;
use super::socket::{self, Hopeless, Link, Protocol};
use super::web::{Response, Web};
use crate::chat::stop::{TICK, spawn};
use crate::flags;

struct Chzzk {
    lookup: Arc<Lookup>,
    chat_id: String,
    /// When a look-up last gave `chat_id`.
    confirmed: Instant,
    attempts: usize,
}

struct Lookup {
    follower: Arc<Follower>,
    web: Web,
    cookie: Option<String>,
    /// The chat id as last seen, and when. Each broadcast has a new one, and the old socket just falls silent.
    latest: Mutex<Option<(String, Instant)>>,
}

pub(super) fn follow(follower: &Arc<Follower>) {
    let web = Web::new(follower.settings.services.server_timeout);
    let cookie =
        flags::variable("VIVA_CHZZK_COOKIE").map(|it| flags::unquoted(&it).to_owned()).filter(|it| !it.is_empty());
    let lookup = Arc::new(Lookup { follower: follower.clone(), web, cookie, latest: Mutex::new(None) });
    match start_side_threads(follower, Arc::downgrade(&lookup)) {
        Ok(()) => {
            socket::follow(follower, Chzzk { lookup, chat_id: String::new(), confirmed: Instant::now(), attempts: 0 })
        }
        Err(error) => log::error!("{}: cannot start a thread: {error}", follower.source),
    }
}

/// HTTP can be slow, so while connected it is never the IO thread that makes a request.
fn start_side_threads(follower: &Arc<Follower>, lookup: Weak<Lookup>) -> std::io::Result<()> {
    let (stop, period) = (follower.stop.clone(), follower.settings.chzzk_poll);
    spawn("chzzk-status", move || {
        while stop.pause(period)
            && let Some(lookup) = lookup.upgrade()
        {
            if let Err(error) = lookup.chat_id() {
                lookup.follower.complain(&error);
            }
        }
    })?;
    match follower.account.clone() {
        Some(account) if account.id == follower.source.id => {
            let follower = follower.clone();
            spawn("chzzk-send", move || send_replies(&follower, &account))?;
        }
        Some(account) => {
            log::warn!(
                "{}: the bot is silent here, as CHZZK lets it write only in chzzk:{}",
                follower.source,
                account.id
            );
        }
        None => {}
    }
    Ok(())
}

fn send_replies(follower: &Follower, account: &Account) {
    let url = follower.settings.services.chzzk_url("openapi.chzzk.naver.com", "/open/v1/chats/send");
    while follower.stop.pause(TICK) {
        let Some(reply) = follower.listener.next_reply() else { continue };
        let body = json!({"message": reply.text});
        let sent = account.authorised(|web, token| web.post_json(&url, Some(token), &body));
        let sent = sent.inspect_err(|error| log::warn!("{}: cannot send the answer: {error:#}", follower.source));
        follower.listener.replied(reply, sent.is_ok());
    }
}

impl Lookup {
    fn get(&self, host: &str, path: &str) -> anyhow::Result<Response> {
        let header = self.cookie.as_deref().map(|cookie| ("Cookie", cookie));
        self.web.get(&self.follower.settings.services.chzzk_url(host, path), header)
    }

    /// Whose cookie it is. A token that was given to a user goes with that user's id.
    fn user_id(&self) -> anyhow::Result<Option<String>> {
        if self.cookie.is_none() {
            return Ok(None);
        }
        let response = self.get("comm-api.game.naver.com", "/nng_main/v1/user/getUserStatus")?;
        let id = response.json["content"]["userIdHash"].as_str().map(str::to_owned);
        if id.is_none() {
            log::warn!("{}: CHZZK does not know VIVA_CHZZK_COOKIE, which may have expired", self.follower.source);
        }
        Ok(id)
    }

    fn chat_id(&self) -> anyhow::Result<String> {
        let id = &self.follower.source.id;
        let ask = |version| self.get("api.chzzk.naver.com", &format!("/polling/{version}/channels/{id}/live-status"));
        // Libraries use v2 and the site uses v3.1. Either may be retired.
        let mut response = ask("v2")?;
        if response.status != 200 {
            let newer = ask("v3.1")?;
            if newer.status != 404 {
                response = newer;
            }
        }
        // Only CHZZK's own 404, not a proxy's, and not for a channel that was there a moment ago.
        if response.json["code"] == 404 && self.latest.lock().is_none() {
            bail!(Hopeless("CHZZK has no such channel"));
        }
        let status = &response.accepted().context("cannot look up the channel")?["content"];
        let chat_id = status["chatChannelId"].as_str().filter(|id| !id.is_empty()).context(why_no_chat(status))?;
        *self.latest.lock() = Some((chat_id.into(), Instant::now()));
        Ok(chat_id.into())
    }
}

fn why_no_chat(status: &Value) -> &'static str {
    if status["status"] != "OPEN" {
        "the channel is offline"
    } else if status["adult"] == true {
        "the broadcast is for adults only, so it needs an age-verified account's VIVA_CHZZK_COOKIE"
    } else if status["krOnlyViewing"] == true {
        "the broadcast can be seen only from Korea"
    } else {
        "the broadcast has no chat"
    }
}

impl Protocol for Chzzk {
    const PING: &str = r#"{"ver":"2","cmd":0}"#;

    fn prepare(&mut self) -> anyhow::Result<(Url, Vec<String>)> {
        self.chat_id = self.lookup.chat_id()?;
        self.confirmed = Instant::now();
        let id: String = form_urlencoded::byte_serialize(self.chat_id.as_bytes()).collect();
        let path = format!("/nng_main/v1/chats/access-token?channelId={id}&chatType=STREAMING");
        let response =
            self.lookup.get("comm-api.game.naver.com", &path)?.accepted().context("cannot get a chat token")?;
        let user = self.lookup.user_id()?;
        let auth = if user.is_some() { "SEND" } else { "READ" };
        let body = json!({"uid": user, "devType": 2001, "accTkn": response["content"]["accessToken"], "auth": auth});
        let join = json!({"ver": "2", "cmd": 100, "svcid": "game", "cid": self.chat_id, "tid": 1, "bdy": body});
        // Any of the hosts serves any chat, so each attempt takes the next.
        self.attempts += 1;
        let host = (self.chat_id.bytes().map(usize::from).sum::<usize>() + self.attempts) % 5 + 1;
        let url = match &self.lookup.follower.settings.chzzk_chat_url {
            Some(url) => url.clone(),
            None => format!("wss://kr-ss{host}.chat.naver.com/chat").parse()?,
        };
        Ok((url, vec![join.to_string()]))
    }

    fn read(&mut self, text: &str, link: &mut Link) -> anyhow::Result<()> {
        match decode(text) {
            Frame::Events(events) => events.into_iter().for_each(|event| link.hand_over(event)),
            Frame::Ping => link.send(r#"{"ver":"2","cmd":10000}"#)?,
            Frame::Joined => link.mark_joined(),
            Frame::Refused(code) => bail!("CHZZK refused the join with code {code}"),
            Frame::Ended => bail!("CHZZK ended the connection"),
            Frame::Other => {}
        }
        Ok(())
    }

    fn tick(&mut self, link: &mut Link) -> anyhow::Result<()> {
        match &*self.lookup.latest.lock() {
            Some((chat_id, seen)) if *chat_id == self.chat_id => self.confirmed = *seen,
            _ => {
                // The old socket still answers pings, but chat may have been missed since that look-up.
                link.last_heard = link.last_heard.min(self.confirmed);
                bail!("a new broadcast began");
            }
        }
        Ok(())
    }
}

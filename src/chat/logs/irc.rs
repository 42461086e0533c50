//! Twitch's IRC lines as they were received, which justlog and rustlog export as raw.

use anyhow::{Context, bail};
use jiff::Timestamp;

use super::Log;
use crate::chat::event::Event;
use crate::chat::platform::twitch::{Frame, decode_with};

pub fn time(line: &str) -> Option<i64> {
    let mut time = None;
    decode_with(line, |millis| (time = millis, Timestamp::UNIX_EPOCH).1);
    time
}

pub fn line(log: &mut Log, line: &str) -> anyhow::Result<()> {
    let mut sent = None;
    let (channel, frame) = decode_with(line, |millis| {
        sent = millis.and_then(|millis| Timestamp::from_millisecond(millis).ok());
        sent.unwrap_or(log.latest)
    });
    match frame {
        Frame::Event(Event::Unreadable) => bail!("it is not a whole line of IRC"),
        Frame::Event(event) => {
            if matches!(event, Event::Line(_)) {
                sent.context("it has no tmi-sent-ts")?;
            }
            log.name_channel(channel.strip_prefix('#').context("it names no channel")?);
            log.play(event);
        }
        // The rest of a session, such as USERSTATE and the numbered replies, has a prefix.
        Frame::Other if !line.starts_with(':') && !line.contains(" :tmi.twitch.tv ") && !is_clients(line) => {
            bail!("it is not a line of IRC")
        }
        _ => {}
    }
    Ok(())
}

fn is_clients(line: &str) -> bool {
    ["PONG", "CAP ", "PASS ", "NICK "].iter().any(|command| line.starts_with(command))
}

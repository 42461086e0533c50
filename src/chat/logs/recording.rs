//! viva's own: a recording, or saved `--json` output.

use std::borrow::Cow;

use anyhow::bail;
use serde::Deserialize;

use super::Log;
use crate::chat::event::Event;

#[derive(Deserialize)]
#[serde(expecting = "a JSON object")]
struct Head<'a> {
    #[serde(borrow)]
    event: Cow<'a, str>,
    #[serde(borrow)]
    channel: Cow<'a, str>,
}

pub fn line(log: &mut Log, line: &str) -> anyhow::Result<()> {
    let head: Head = serde_json::from_str(line)?;
    let event = match &*head.event {
        "message" => Event::Line(serde_json::from_str(line)?),
        "deletion" => Event::Deletion(serde_json::from_str(line)?),
        "gap" => Event::Gap(serde_json::from_str(line)?),
        "analysis" | "highlight" | "ranking" | "reply" | "dropped" => return Ok(()),
        other => bail!("{other:?} is not an event"),
    };
    if !matches!(&*head.channel, "twitch" | "youtube") && log.channel != head.channel {
        head.channel.parse::<crate::chat::source::Source>().map_err(anyhow::Error::msg)?;
    }
    (*head.channel).clone_into(&mut log.channel);
    log.play(event);
    Ok(())
}

//! Remarks, and questions that the model writes.

use console::Style;

use super::{Client, Screen, waiting};
use crate::api::bodies::NewRemark;
use crate::interview::{AnswerState, Aside, Interview};

/// Sends a remark on `turn`, and shows the reply.
pub fn remark(client: &Client, interview: &str, turn: i32, text: String) -> anyhow::Result<()> {
    let Interview { remarks, .. } = client.call(&format!("GET {interview}"))?;
    let n = remarks.last().map_or(1, |last| last.n + i32::from(last.state != AnswerState::Failed));
    let path = format!("{interview}/remarks/{n}");
    let pending = client.send(&format!("PUT {path}"), &NewRemark { turn, text, stream: waiting::streams() })?;
    if has_worked(client, waiting::wait(client, &path, pending, client.screen.words().replying)?) {
        reply(client.screen, &client.call(&format!("GET {path}"))?);
    }
    Ok(())
}

pub fn reply(screen: Screen, remark: &Aside) {
    remark.reply.iter().for_each(|reply| screen.render(screen.words().reply_lead, reply, Style::new().cyan()));
}

/// Has the model write the question of turn `n`.
pub fn write(client: &Client, interview: &str, n: i32) -> anyhow::Result<bool> {
    let path = format!("{interview}/questions/{n}");
    let pending = client.call(&format!("PUT {path}"))?;
    Ok(has_worked(client, waiting::wait(client, &path, pending, client.screen.words().writing)?))
}

fn has_worked(client: &Client, failure: Option<String>) -> bool {
    failure.inspect(|cause| client.screen.warn(&format!("{cause} {}", client.screen.words().cost_nothing))).is_none()
}

//! Takes a viewer's question to the bot, and its answer back to the queue.

use super::{Channel, Parts};
use crate::chat::bot::question_in;
use crate::chat::event::{Line, Loss};

impl Channel {
    pub(super) fn consider_question(&self, parts: &mut Parts, line: &Line) {
        let (Some(bot), Some(model), Some(source)) = (&self.run.bot, &self.run.model, &self.source) else { return };
        // A question from a partner's room is for the bot of that room.
        let Some(question) = question_in(&line.text).filter(|_| !line.relayed) else { return };
        if bot.account(source.platform).is_some_and(|account| account.ignores(source, line)) {
            return;
        }
        let may_ask = !parts.is_bot_muted && parts.asks.may_ask(line) && !bot.guard.blocks(question);
        let Some(place) = may_ask.then(|| bot.reserve(model)).flatten() else {
            return parts.outbox.lose(Loss::Question, 1);
        };
        let number = parts.asks.push(line, question);
        self.call(place, move |channel| channel.answer(number));
    }

    fn answer(&self, number: u64) {
        let (Some(bot), Some(model), Some(source)) = (&self.run.bot, &self.run.model, &self.source) else { return };
        let Some(question) = self.parts.lock().asks.question(number) else { return };
        let answer = bot.answer(model, source.platform, &question);
        let parts = &mut *self.parts.lock();
        if let Err(why) = parts.asks.settle(number, answer) {
            log::warn!("{source}: {why}");
            parts.outbox.lose(Loss::Question, 1);
        }
    }
}

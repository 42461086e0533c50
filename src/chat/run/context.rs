//! What every channel of one run shares.

use std::sync::Arc;

use crate::chat::Settings;
use crate::chat::bot::Bot;
use crate::chat::model::Model;
use crate::chat::output::{Printer, export};
use crate::chat::phrases::Phrases;
use crate::chat::platform::Account;
use crate::chat::source::Platform;
use crate::chat::stop::Stop;
use crate::pool::Place;

/// As many as Twitch lets one account join.
pub const MOST_CHANNELS: usize = 100;

pub struct Run {
    pub settings: Arc<Settings>,
    pub model: Option<Model>,
    pub bot: Option<Bot>,
    /// The words of `--find`.
    pub sought: Option<Phrases>,
    pub printer: Arc<Printer>,
    pub stop: Stop,
}

impl Run {
    pub fn start(settings: Settings) -> anyhow::Result<Self> {
        let model = Model::new(&settings)?;
        let bot = Bot::new(&settings, model.as_ref())?;
        export::check_paths(&settings)?;
        let printer = Arc::new(Printer::open(&settings)?);
        let sought = Some(Phrases::new(settings.find.iter().map(String::as_str))).filter(|it| !it.is_empty());
        Ok(Self { settings: Arc::new(settings), model, bot, sought, printer, stop: Stop::on_signals()? })
    }

    pub fn account(&self, platform: Platform) -> Option<&Arc<Account>> {
        self.bot.as_ref()?.account(platform)
    }

    /// How many of a window's lines go to the model. None are kept for a call that will not be made.
    pub fn sample_size(&self) -> usize {
        if self.model.is_some() && self.settings.replay.is_none() { self.settings.sample.into() } else { 0 }
    }

    /// Room for a window's call, or why there is none.
    pub fn reserve_analysis(&self) -> Result<Place, &'static str> {
        match &self.model {
            None => Err("--llm is offline"),
            Some(_) if self.settings.replay.is_some() => Err("a replay spends its calls on the highlights"),
            Some(model) if model.is_full() => Err("the queue of calls was full"),
            Some(model) => model.reserve().ok_or("the cap on calls a minute was reached"),
        }
    }
}

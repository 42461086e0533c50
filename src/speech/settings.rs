//! The `--speech…` flags.

use anyhow::bail;

use crate::flags::filled;
use crate::weights::{WHISPER_BASE, WHISPER_SMALL, WHISPER_TURBO, Weights};

#[derive(Clone, Debug, clap::Args)]
#[group(id = "speech")]
pub struct Settings {
    #[command(flatten)]
    pub model: ModelName,
    /// An OpenAI-compatible transcription server, such as http://127.0.0.1:8000/v1. Its key goes in VIVA_SPEECH_KEY
    #[arg(long, env = "VIVA_SPEECH_URL", hide_env_values = true, value_name = "URL")]
    pub speech_url: Option<String>,
    /// The minutes of speech that a member may send to --speech-url in a UTC day
    #[arg(long, env = "VIVA_SPEECH_MINUTES", default_value_t = 60, value_name = "N", value_parser = 1..=1440)]
    pub speech_minutes: i64,
}

#[derive(Clone, Debug, clap::Args)]
pub struct ModelName {
    /// Whisper's size: base, small or turbo. With --speech-url, the model's name there [default: base]
    #[arg(long, env = "VIVA_SPEECH_MODEL", value_name = "NAME")]
    pub speech_model: Option<String>,
}

impl ModelName {
    pub fn weights(&self) -> anyhow::Result<Weights<'static>> {
        Ok(match filled(&self.speech_model).map(str::to_lowercase).as_deref() {
            None | Some("base") => WHISPER_BASE,
            Some("small") => WHISPER_SMALL,
            Some("turbo") => WHISPER_TURBO,
            Some(_) => bail!("--speech-model must be base, small or turbo, unless it names a model at --speech-url"),
        })
    }
}

//! The flags of `viva chat`.

use std::path::PathBuf;
use std::time::Duration;

use clap::builder::BoolishValueParser;
use clap::value_parser;
use jiff::Timestamp;
use url::Url;

use super::phrases::Phrases;
use super::source::Source;
use super::video::FrameRate;
use crate::{flags, llm};

#[derive(clap::Args)]
#[group(id = "chat")]
pub struct Settings {
    /// twitch:NAME, chzzk:ID or a channel's URL. With --replay, the channels to keep
    #[arg(env = "VIVA_CHANNELS", value_delimiter = ',', required_unless_present = "replay")]
    pub channels: Vec<Source>,
    /// Stop after this long [default: at Ctrl-C]
    #[arg(long, env = "VIVA_DURATION", value_parser = flags::at_least::<50>)]
    pub duration: Option<Duration>,
    /// Print one JSON object a line
    #[arg(long, env = "VIVA_JSON", value_parser = BoolishValueParser::new())]
    pub json: bool,
    /// Print the results, but not the chat itself
    #[arg(long, env = "VIVA_QUIET", value_parser = BoolishValueParser::new())]
    pub quiet: bool,
    /// Append the chat to this file, for --replay
    #[arg(long, env = "VIVA_RECORD", value_name = "FILE", conflicts_with = "replay")]
    pub record: Option<PathBuf>,
    /// Read past chat instead of connecting: a recording, or a log from TwitchDownloader, chat-downloader,
    /// Chatterino, IRC or yt-dlp
    #[arg(long, env = "VIVA_REPLAY", value_name = "FILE")]
    pub replay: Option<PathBuf>,
    /// Write one HTML page with the activity plotted
    #[arg(long, env = "VIVA_REPORT", value_name = "FILE")]
    pub report: Option<PathBuf>,
    /// Write the highlights: .json, .csv, .txt (YouTube chapters), .edl (Resolve), .xml (Premiere) or .llc.csv
    /// (LosslessCut). May be repeated
    #[arg(long, env = "VIVA_HIGHLIGHTS", value_name = "FILE")]
    pub highlights: Vec<PathBuf>,
    /// How many highlights to keep for each channel
    #[arg(long, env = "VIVA_TOP", default_value_t = 20, value_parser = value_parser!(u16).range(1..=500))]
    pub top: u16,
    /// When the video began, such as 2027-01-02T20:00:00+09:00. For chat that has no positions in the video
    #[arg(long, env = "VIVA_STREAM_START", value_name = "TIME", value_parser = instant)]
    pub stream_start: Option<Timestamp>,
    /// The video's address, to link each highlight to its time
    #[arg(long, env = "VIVA_VIDEO_URL", value_name = "URL", value_parser = video_url)]
    pub video_url: Option<Url>,
    /// The frame rate of the editor's timeline, for .edl and .xml: such as 30, 60 or 59.94
    #[arg(long, env = "VIVA_FPS", default_value = "60")]
    pub fps: FrameRate,
    /// Rank the moments when chat said all these words. Commas separate alternatives. May be repeated
    #[arg(long, env = "VIVA_FIND", value_name = "WORDS", value_parser = words)]
    pub find: Vec<String>,

    /// How much chat one analysis covers
    #[arg(long, env = "VIVA_WINDOW", default_value = "30s", value_parser = flags::at_least::<50>, help_heading = "Analysis")]
    pub window: Duration,
    /// The most lines of one window that the model sees
    #[arg(long, env = "VIVA_SAMPLE", default_value_t = 150, value_parser = value_parser!(u16).range(1..=2000))]
    #[arg(help_heading = "Analysis")]
    pub sample: u16,
    /// The most model calls a minute, over all channels. A replay makes at most this many in all
    #[arg(long, env = "VIVA_CALLS_PER_MINUTE", default_value_t = 20, help_heading = "Analysis")]
    pub calls_per_minute: u16,
    /// How long the last calls may take after Ctrl-C
    #[arg(long, env = "VIVA_GRACE", default_value = "10s", value_parser = flags::duration, help_heading = "Analysis")]
    pub grace: Duration,

    /// Answer `!ask …` in chat. Needs a model and `viva chat login`
    #[arg(long, env = "VIVA_BOT", value_parser = BoolishValueParser::new(), help_heading = "Bot")]
    pub bot: bool,
    /// Run the bot, but print its answers instead of sending them. Needs no login
    #[arg(long, env = "VIVA_DRY_RUN", value_parser = BoolishValueParser::new(), help_heading = "Bot")]
    pub dry_run: bool,
    /// A text file of facts about the channel, for the bot
    #[arg(long, env = "VIVA_REPLY_CONTEXT", value_name = "FILE", help_heading = "Bot")]
    pub reply_context: Option<PathBuf>,
    /// A text file of words that the bot must never post, one word or phrase a line
    #[arg(long, env = "VIVA_BLOCKED_WORDS", value_name = "FILE", help_heading = "Bot")]
    pub blocked_words: Option<PathBuf>,
    /// How long a viewer waits between questions
    #[arg(long, env = "VIVA_COOLDOWN", default_value = "60s", value_parser = flags::duration, help_heading = "Bot")]
    pub cooldown: Duration,

    /// How often to ping the chat server
    #[arg(long, env = "VIVA_KEEPALIVE", default_value = "20s", value_parser = flags::at_least::<50>, help_heading = "Connection")]
    pub keepalive: Duration,
    /// How often to ask CHZZK whether a new broadcast has begun
    #[arg(long, env = "VIVA_CHZZK_POLL", default_value = "30s", value_parser = flags::at_least::<50>, help_heading = "Connection")]
    pub chzzk_poll: Duration,
    /// Twitch's chat server
    #[arg(long, env = "VIVA_TWITCH_URL", default_value = "wss://irc-ws.chat.twitch.tv", value_parser = socket_url)]
    #[arg(help_heading = "Connection")]
    pub twitch_url: Url,
    /// Replaces CHZZK's chat servers
    #[arg(long, env = "VIVA_CHZZK_CHAT_URL", value_parser = socket_url, help_heading = "Connection")]
    pub chzzk_chat_url: Option<Url>,
    #[command(flatten)]
    pub services: Services,
    #[command(flatten, next_help_heading = "Model")]
    pub llm: llm::Settings,
}

/// The flags that the login shares.
#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Connection")]
pub struct Services {
    /// Twitch's login server
    #[arg(long, env = "VIVA_TWITCH_AUTH_URL", default_value = "https://id.twitch.tv", value_parser = web_url)]
    pub twitch_auth_url: String,
    /// Replaces every HTTP host of CHZZK
    #[arg(long, env = "VIVA_CHZZK_API_URL", value_parser = web_url)]
    pub chzzk_api_url: Option<String>,
    /// How long a platform may take to answer a request, a join or a ping
    #[arg(long, env = "VIVA_SERVER_TIMEOUT", default_value = "10s", value_parser = flags::at_least::<50>)]
    pub server_timeout: Duration,
    /// Where the bot's tokens are kept [default: viva in the user's data directory]
    #[arg(long, env = "VIVA_DATA_DIR", value_name = "DIR")]
    pub data_dir: Option<PathBuf>,
}

impl Services {
    pub fn chzzk_url(&self, real_host: &str, path: &str) -> String {
        self.chzzk_api_url.as_ref().map_or_else(|| format!("https://{real_host}{path}"), |base| format!("{base}{path}"))
    }

    pub fn data_dir(&self) -> anyhow::Result<PathBuf> {
        flags::data_dir(&self.data_dir)
    }
}

fn instant(value: &str) -> Result<Timestamp, &'static str> {
    value.trim().parse().map_err(|_| "expected a date, a time and its offset, such as 2027-01-02T20:00:00+09:00")
}

fn words(value: &str) -> Result<String, &'static str> {
    if Phrases::new([value]).is_empty() { Err("expected a word to look for") } else { Ok(value.into()) }
}

fn video_url(value: &str) -> Result<Url, String> {
    let value = flags::unquoted(value);
    url_with(&if value.contains(':') { value.into() } else { format!("https://{value}") }, "http")
}

fn url_with(value: &str, scheme: &str) -> Result<Url, String> {
    let fits = |url: &Url| url.scheme().strip_suffix('s') == Some(scheme) || url.scheme() == scheme;
    Url::parse(value).ok().filter(fits).ok_or_else(|| format!("expected a {scheme}:// or {scheme}s:// URL"))
}

fn socket_url(value: &str) -> Result<Url, String> {
    url_with(value, "ws")
}

fn web_url(value: &str) -> Result<String, String> {
    Ok(url_with(value, "http")?.as_str().trim_end_matches('/').to_owned())
}

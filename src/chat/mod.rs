//! Live chat: reading, analysis and the bot.

//! `viva admin questions`.

use std::path::PathBuf;

use anyhow::Context;

use super::{print, table};
use crate::group::{Group, ImportedTopic};
use crate::text;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Add or replace a topic, from CSV, tab-separated text, XLSX or TOML. Its id comes from the file's name
    Import {
        file: PathBuf,
        /// Show what was read, and store nothing
        #[arg(long)]
        preview: bool,
    },
    /// List the imported topics
    List,
    /// Remove an imported topic
    Remove { topic: String },
}

pub fn run(command: Command, group: &Group) -> anyhow::Result<()> {
    match command {
        Command::Import { file, preview } => {
            let bytes = std::fs::read(&file).with_context(|| format!("cannot read {}", file.display()))?;
            let read = group.import(&file.file_name().unwrap_or_default().to_string_lossy(), &bytes, preview)?;
            for (number, row) in (1..).zip(&read.rows).filter(|_| preview) {
                print(&format!("{number:3}. {}\n", text::printable(&row.question)));
                print(&format!("     {}\n", text::printable(row.answer.as_deref().unwrap_or("(no reference answer)"))));
            }
            let did = [["added", "replaced"], ["would add", "would replace"]][usize::from(preview)]
                [usize::from(read.replaces)];
            print(&format!(
                "{did} the topic {}: {} questions\n",
                text::printable(&read.topic.id),
                read.topic.questions
            ));
            warn_of_model(&read.topic);
        }
        Command::List => {
            let row = |topic: ImportedTopic| {
                [topic.id, topic.questions.to_string(), topic.need_model.to_string(), topic.name]
            };
            table::list(["id", "questions", "need_model", "name"], group.imported()?.into_iter().map(row));
        }
        Command::Remove { topic } => group.remove_topic(&topic)?,
    }
    Ok(())
}

pub fn warn_of_model(topic: &ImportedTopic) {
    if topic.need_model > 0 {
        print(&format!(
            "{} without a reference answer: only a server with a hosted model (--llm) can ask those\n",
            topic.need_model
        ));
    }
}

//! How the results look in the live view.

use jiff::Timestamp;
use serde::Serialize;

use super::view::Shown;
use crate::chat::analysis::{Analysis, Counts, Highlight, Term};
use crate::chat::event::Reply;

impl Shown for Analysis {
    const EVENT: &str = "analysis";

    fn at(&self) -> Timestamp {
        self.counts.end
    }

    fn view(&self) -> Vec<String> {
        let Counts { tally, per_second, chatters, words, .. } = &self.counts;
        let spike = if self.spike { ", a spike" } else { "" };
        let head = format!(
            "== messages {} ({per_second} a second{spike}), chatters {chatters}, laughing {}",
            tally.messages, tally.laughs
        );
        let details = [
            ("terms", listed(&words.terms)),
            ("emotes", listed(&words.emotes)),
            ("mood", self.insight.mood.clone().unwrap_or_default()),
            ("topics", self.insight.topics.join(", ")),
            ("summary", self.insight.summary.clone().unwrap_or_default()),
        ];
        let questions = self.insight.questions.iter().map(|question| ("asked", question.clone()));
        let details = details.into_iter().chain(questions).filter(|(_, value)| !value.is_empty());
        let details = details.map(|(label, value)| format!("{label}: {value}")).chain(self.note.clone());
        std::iter::once(head).chain(details.map(|detail| format!("==   {detail}"))).collect()
    }
}

pub fn listed(terms: &[Term]) -> String {
    terms.iter().take(5).map(|term| format!("{} ×{}", term.text, term.count)).collect::<Vec<_>>().join(", ")
}

impl Shown for Highlight {
    const EVENT: &str = "highlight";

    fn at(&self) -> Timestamp {
        self.start
    }

    fn view(&self) -> Vec<String> {
        let quotes = self.samples.iter().map(|quote| format!("<{}> {}", quote.name(), quote.text));
        let details = self
            .url
            .clone()
            .into_iter()
            .chain(self.summary.clone())
            .chain(quotes)
            .map(|detail| format!("**   {detail}"));
        std::iter::once(format!("** highlight {}", headline(self))).chain(details).collect()
    }
}

fn headline(highlight: &Highlight) -> String {
    let place = highlight.video_start.as_ref().map(|start| format!(" at {start} in the video")).unwrap_or_default();
    format!("{}{place}: {}", highlight.rank, highlight.figures())
}

/// The final order, after a live run has printed highlights with the ranks that they had at the time.
#[derive(Serialize)]
pub struct Ranking<'a> {
    pub highlights: &'a [Highlight],
}

impl Shown for Ranking<'_> {
    const EVENT: &'static str = "ranking";

    fn view(&self) -> Vec<String> {
        let zone = jiff::tz::TimeZone::system();
        let line = |it: &Highlight| format!("**   {:.0} {}", zone.to_datetime(it.start).time(), headline(it));
        std::iter::once("** the final ranking".into()).chain(self.highlights.iter().map(line)).collect()
    }
}

impl Shown for Reply {
    const EVENT: &str = "reply";

    fn view(&self) -> Vec<String> {
        vec![format!(">> {}{}", if self.sent { "" } else { "(not sent) " }, self.text)]
    }
}

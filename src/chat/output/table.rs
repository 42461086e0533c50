//! The highlights as a spreadsheet.

use crate::chat::analysis::Highlight;
use crate::text::{self, cell};

pub fn csv(rows: &[(&str, &Highlight)]) -> anyhow::Result<Vec<u8>> {
    let mut table = text::sheet();
    let header = "channel,rank,start,end,video_start,video_end,score,messages,laughs,donations,mood,summary,samples,\
        cause,url";
    table.write_record(header.split(','))?;
    for (channel, it) in rows {
        let samples: Vec<_> = it.samples.iter().map(|quote| format!("{}: {}", quote.name(), quote.text)).collect();
        let [video_start, video_end, mood, summary] =
            [&it.video_start, &it.video_end, &it.mood, &it.summary].map(|text| cell(text.as_deref().unwrap_or("")));
        let counts = (it.score, it.tally.messages, it.tally.laughs, it.tally.donations);
        let samples = cell(&samples.join(" | "));
        table.serialize((
            channel,
            it.rank,
            it.start,
            it.end,
            video_start,
            video_end,
            counts,
            mood,
            summary,
            (samples, it.cause, &it.url),
        ))?;
    }
    Ok(table.into_inner()?)
}

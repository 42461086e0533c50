//! The highlights as a spreadsheet.

use crate::chat::analysis::Highlight;
use crate::text;

pub fn csv(rows: &[(&str, &Highlight)]) -> anyhow::Result<Vec<u8>> {
    // Without the byte order mark, Excel garbles Korean.
    let mut table = csv::Writer::from_writer(Vec::from("\u{feff}"));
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

/// Text that a spreadsheet will not run as a formula, even one that splits rows at semicolons.
pub fn cell(text: &str) -> String {
    let guard = |part: &str| {
        let is_formula = part.trim_start_matches([' ', '"']).starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
        format!("{}{part}", if is_formula { "'" } else { "" })
    };
    text::printable(text).trim().split_inclusive(';').map(guard).collect()
}

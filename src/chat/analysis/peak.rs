//! The rule for a highlight: the chat rises well above its usual, and falls halfway back on both sides.
//!
//! So a long surge is one highlight, a shoulder of a higher peak is none, and nor is a chat that grows for good.

use super::crowd::Level;
use super::sample::median;

// In steps of 5 s.
/// The usual is the median from this far back. It is also the longest that a reaction can last.
pub const BEHIND: usize = 180;
pub const AHEAD: usize = 24;
/// No step is judged before the usual can be told from so many.
const WARM_UP: usize = 60;
/// A peak is the highest point for so long on each side.
const SPACING: usize = 12;
/// A shorter dip does not end a reaction.
const LULL: usize = 4;

const LEAST_DEVIATIONS: f64 = 3.5;
const LEAST_TIMES_USUAL: f64 = 1.5;
const STILL_EXCITED: f64 = 3.0;

pub enum Verdict {
    Peak(Peak),
    Nothing,
    TooEarly,
}

pub struct Peak {
    pub top: usize,
    /// The first and last steps of the reaction.
    pub first: usize,
    pub last: usize,
    pub usual: f64,
    pub score: f64,
}

/// Judges step `top`. If `is_all`, no more steps will come. In a search, any rise counts, and ranks by its height.
pub fn judge(levels: &[Level], top: usize, is_all: bool, is_search: bool) -> Verdict {
    let known = (top + AHEAD + 1).max(WARM_UP);
    if levels.len() < known && !is_all {
        return Verdict::TooEarly;
    }
    let Level { height, talk, .. } = levels[top];
    // Of two that are level, the earlier wins.
    let beats = |other: usize| levels[other].height > height || (other < top && levels[other].height == height);
    if height == 0.0 || (top.saturating_sub(SPACING)..levels.len().min(top + SPACING + 1)).any(beats) {
        return Verdict::Nothing;
    }
    let around = &levels[top.saturating_sub(BEHIND)..known.min(levels.len())];
    // Words that fill a very short log would otherwise be its usual.
    let usual =
        if is_search && is_all && around.len() < WARM_UP { 0.0 } else { median(around.iter().map(|it| it.height)) };
    // Twice the root of a count varies by 1 by chance, whatever its size, and by more where people count double.
    let deviations = 2.0 * (height.sqrt() - (usual + 0.5).sqrt());
    let stands_out = deviations >= LEAST_DEVIATIONS * (height / talk).sqrt() && height >= LEAST_TIMES_USUAL * usual;
    if !(stands_out || (is_search && height > usual)) {
        return Verdict::Nothing;
    }
    // A chat that is still at several times its usual has not calmed down, however high the peak was.
    let is_high = |step: usize| levels[step].height > height.midpoint(usual).min(STILL_EXCITED * (usual + 1.5));
    let reach = |steps: &mut dyn Iterator<Item = usize>| {
        let mut edge = top;
        for step in steps {
            if step.abs_diff(edge) > LULL {
                break;
            } else if beats(step) || step.abs_diff(top) >= BEHIND {
                return None;
            } else if is_high(step) {
                edge = step;
            }
        }
        Some(edge)
    };
    match (reach(&mut (0..top).rev()), reach(&mut (top + 1..levels.len()))) {
        (Some(_), Some(last)) if last + LULL >= levels.len() && !is_all => Verdict::TooEarly,
        (Some(first), Some(last)) => {
            Verdict::Peak(Peak { top, first, last, usual, score: if is_search { height } else { deviations } })
        }
        _ => Verdict::Nothing,
    }
}

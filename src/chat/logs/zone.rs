//! The zone names in Chatterino's headers, which are the system's own: short on Unix, and long on Windows.

use jiff::civil::DateTime;
use jiff::tz::{Offset, TimeZone};

/// Minutes east of UTC, and the names. A region's is for its standard time. CST and IST are left out,
/// since each means several zones.
const ZONES: [(i32, &str); 18] = [
    (-600, "HST,Hawaiian"),
    (-540, "AKST,Alaskan"),
    (-480, "PST,Pacific"),
    (-420, "MST,PDT,Mountain,US Mountain"),
    (-360, "MDT,Central"),
    (-300, "EST,CDT,Eastern"),
    (-240, "EDT,Atlantic"),
    (-180, "BRT,E. South America,Argentina"),
    (0, "UTC,GMT,WET,Coordinated Universal Time,Greenwich"),
    (60, "CET,BST,WEST,W. Europe,Central Europe,Central European,Romance,Mitteleuropäische Zeit"),
    (120, "EET,CEST,FLE,GTB,E. Europe,Mitteleuropäische Sommerzeit"),
    (180, "MSK,EEST,Russian,Turkey"),
    (330, "India"),
    (480, "HKT,AWST,China,Taipei,Singapore,台北標準時間,中国标准时间"),
    (540, "KST,JST,Korea,Tokyo,대한민국 표준시,東京 (標準時)"),
    (600, "AEST,AUS Eastern,E. Australia"),
    (660, "AEDT"),
    (720, "NZST,New Zealand"),
];

/// The offset that the name had at that local time, and whether it was known. Otherwise it is this machine's.
pub fn offset(name: &str, at: DateTime) -> (Offset, bool) {
    let local = at.to_zoned_datetime(TimeZone::system()).ok();
    let own = local.as_ref().map_or(Offset::UTC, |local| local.offset());
    if local.is_some_and(|local| local.strftime("%Z").to_string() == name) {
        return (own, true);
    }
    let summer = name.strip_suffix(" Daylight Time").or_else(|| name.strip_suffix(" Summer Time"));
    let region = summer.unwrap_or(name.trim_end_matches(" Standard Time"));
    let listed = ZONES.iter().find(|(_, names)| names.split(',').any(|it| it == region));
    let listed = listed.and_then(|(minutes, _)| Offset::from_seconds(60 * (minutes + summer.map_or(0, |_| 60))).ok());
    let written = || {
        let zone = jiff::fmt::temporal::DateTimeParser::new()
            .parse_time_zone(name.trim_start_matches(['U', 'T', 'C', 'G', 'M']));
        zone.ok()?.to_fixed_offset().ok()
    };
    listed.or_else(written).map_or((own, false), |offset| (offset, true))
}

//! Maps an envelope's bands to the columns of a trace, so that a trend can shade them.

use super::column::{TRACE_COLUMNS, Window, number_of, start_of};
use crate::base::clock::Moment;
use crate::model::envelope::BandedHold;

/// For each column of a trace, the band's low and high end. A side without a limit is infinite.
pub(crate) type BandColumns = Vec<Option<(f64, f64)>>;

/// Returns the band of the channel `name` in `window` up to `now`, or nothing if it has none there. The newest of
/// `holds` comes first.
pub(super) fn band_columns<'a>(
    holds: impl Iterator<Item = &'a BandedHold>,
    name: &str,
    window: Window,
    now: Moment,
) -> BandColumns {
    let mut columns = BandColumns::new();
    let column_of = |moment| number_of(moment, window.span) - window.first;
    for hold in holds.take_while(|it| column_of(it.until) >= 0) {
        let Some(band) = hold.bands.get(name) else {
            continue;
        };
        let seconds = |column: i64| {
            let start = start_of(window.first + column, window.span);
            hold.skipped + (start.min(hold.until) - hold.from).as_secs_f64()
        };
        let last = column_of(hold.until.min(now)).min(TRACE_COLUMNS as i64 - 1);
        for column in column_of(hold.from).max(0)..=last {
            let (low, high) = band.limits_over(seconds(column), seconds(column + 1));
            let own = (
                low.unwrap_or(f64::NEG_INFINITY),
                high.unwrap_or(f64::INFINITY),
            );
            columns.resize(TRACE_COLUMNS, None);
            let ends = columns[column as usize].get_or_insert(own);
            *ends = (ends.0.min(own.0), ends.1.max(own.1));
        }
    }
    columns
}

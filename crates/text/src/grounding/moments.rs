//! Traces the dates and times in a reply.

use super::dotted_times::{dotted_times, is_called_time};
use super::quantity::{Quantity, millionths};
use super::search::{Search, Support};
use crate::calendar::ordinal_ending;
use crate::dates::Day;
use crate::normalize::is_among;

const HOUR: u32 = 3600;
const HALF_DAY: u32 = 12 * HOUR;
/// With more spans than this, nearly any day is some span from another.
const MOST_SPANS: usize = 32;
const TIME_ZONES: &str = "utc gmt est edt et cst cdt ct mst mdt pst pdt pt cet cest bst ist eat jst aest local \
    eastern central mountain pacific zone timezone";
/// Words that may make an amount of "at 14.30".
const PRICES: &str = "price priced cost costs total balance fee fare rate valued sells trades";

impl Search<'_> {
    pub(super) fn trace_day(&self, day: Day) -> Support {
        let named_spans = self.sources.iter().flat_map(|source| &source.shifts);
        if self.has_day(day) || self.is_moved_by(day, named_spans) {
            return Support::Traced;
        }
        let other_spans = self
            .sources
            .iter()
            .flat_map(|source| &source.possible_shifts);
        // The user may have said only "the 20th".
        let ordinal = format!(
            "{}{}",
            day.day,
            ordinal_ending(day.day.unsigned_abs().into())
        );
        Support::doubtful_if(
            self.is_moved_by(day, other_spans)
                || self.has_id(&ordinal)
                || self.any(|source| {
                    source.has_unread_dates
                        || source.has_timestamps
                        || source.yearless_days.contains(&Day { year: None, ..day })
                }),
        )
    }

    fn is_moved_by<'a>(&self, day: Day, spans: impl Iterator<Item = &'a i32>) -> bool {
        let mut origins = spans
            .take(MOST_SPANS)
            .flat_map(|&days| [day.plus(days), day.plus(-days)])
            .flatten();
        origins.any(|origin| self.has_day(origin))
    }

    /// The user may give the day and the clock the year.
    fn has_day(&self, day: Day) -> bool {
        self.any(|source| source.days.contains(&day))
            || (self.any(|source| source.yearless_days.contains(&Day { year: None, ..day }))
                && day.year.is_some_and(|year| self.has_id(&year.to_string())))
    }

    pub(super) fn trace_time(&self, at: usize, seconds: u32) -> Support {
        let is_either_half =
            self.reply.tokens[at].unit.is_none() && !self.reply.word(at).starts_with('0');
        if self.has_time(seconds) || (is_either_half && self.has_time(seconds + HALF_DAY)) {
            return Support::Traced;
        }
        let hour = (seconds / HOUR + 11) % 12 + 1;
        let is_bare_hour =
            seconds.is_multiple_of(HOUR) && self.any(|source| source.bare_hours.contains(&hour));
        let is_in_other_zone = self.sentence_has(at, TIME_ZONES)
            && (0..48).any(|halves| {
                let moved = (seconds + halves * HOUR / 2) % (24 * HOUR);
                // The clock of a suite is at midnight unless it is set.
                moved != 0 && self.has_time(moved)
            });
        let is_duration = is_among(self.reply.next_word(at), "h hours hrs minutes min");
        Support::doubtful_if(
            is_bare_hour
                || is_in_other_zone
                || is_duration
                || self.is_moved_time(seconds)
                || self.any(|source| source.has_timestamps),
        )
    }

    /// The support for "14.30" as a time. It is doubtful unless the reply says that it is one.
    pub(super) fn trace_dotted_time(&self, at: usize) -> Support {
        let Some(times) = dotted_times(self.reply, at) else {
            return Support::Missing;
        };
        let is_either_half = !self.reply.word(at).starts_with('0');
        let is_given =
            |&time: &u32| self.has_time(time) || (is_either_half && self.has_time(time + HALF_DAY));
        if !times.iter().all(is_given) {
            Support::Missing
        } else if is_called_time(self.reply, at) && !self.sentence_has(at, PRICES) {
            Support::Traced
        } else {
            Support::Doubtful
        }
    }

    /// Seconds may be left out.
    fn has_time(&self, seconds: u32) -> bool {
        self.any(|source| source.times.range(seconds..seconds + 60).next().is_some())
    }

    /// Whether a time is a given number of hours or minutes from a given time.
    fn is_moved_time(&self, seconds: u32) -> bool {
        let times = self.sources.iter().flat_map(|source| &source.times);
        times.take(MOST_SPANS).any(|&time| {
            let apart = f64::from(time.abs_diff(seconds));
            [(apart / 60.0, "min"), (apart / 3600.0, "h")]
                .into_iter()
                .any(|(span, unit)| {
                    self.any(|source| {
                        let mut given = source.numbers.get(&millionths(span)).into_iter().flatten();
                        given.any(|given| given.quantity == Quantity::Measure(unit, None))
                    })
                })
        })
    }
}

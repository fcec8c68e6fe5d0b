//! Chooses the conversations to judge, so that the day's budget is spread over the traffic.
//!
//! Spending it on whatever came first would leave the watch blind to a fall later in the day.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

const SECONDS_A_DAY: i64 = 24 * 60 * 60;

/// Watches that start closer together than this are taken for tries by hand, and not for a schedule.
const SHORTEST_SCHEDULE: i64 = 5 * 60 - 10;

/// The UTC day, and how many conversations went to the judge in it.
#[derive(Default, Serialize, Deserialize)]
pub struct Spent(String, u32);

/// What is done with one conversation.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Choice {
    Judge,
    NotSampled,
    OverBudget,
}

/// The limits on how much is judged, and what is known of the traffic to come.
pub(super) struct Budget {
    sample: f64,
    a_day: u32,
    /// How many conversations are still to come of those that were waiting when the watch started.
    backlog: u64,
    /// How many of those may be judged.
    for_backlog: u64,
    /// When the conversations after the backlog began to be counted, and how many there have been.
    live_since: Timestamp,
    live: u64,
}

impl Spent {
    fn on(&mut self, now: Timestamp) -> &mut u32 {
        let today = now.strftime("%F").to_string();
        if self.0 != today {
            *self = Self(today, 0);
        }
        &mut self.1
    }
}

impl Budget {
    pub fn new(sample: f64, a_day: u32, now: Timestamp) -> Self {
        Self {
            sample,
            a_day,
            backlog: 0,
            for_backlog: 0,
            live_since: now,
            live: 0,
        }
    }

    pub fn left(&self, spent: &mut Spent, now: Timestamp) -> u32 {
        self.a_day.saturating_sub(*spent.on(now))
    }

    /// Sets aside a share of what is left for the `backlog` that is waiting, and leaves as much for each
    /// of `later_shares`.
    pub fn allow_for(
        &mut self,
        backlog: u64,
        later_shares: u64,
        spent: &mut Spent,
        now: Timestamp,
    ) {
        self.backlog = backlog;
        self.for_backlog = u64::from(self.left(spent, now)).div_ceil(later_shares + 1);
    }

    /// `random` is from 0 up to 1.
    pub fn choose(&mut self, spent: &mut Spent, now: Timestamp, random: f64) -> Choice {
        let left = self.left(spent, now);
        let is_backlog = self.backlog > 0;
        let affordable = if is_backlog {
            // This picks exactly the share, and each conversation as likely as any other.
            let share = self.for_backlog as f64 / self.backlog as f64;
            self.backlog -= 1;
            share
        } else {
            self.affordable_share_of_live(left, now)
        };
        if random >= self.sample {
            return Choice::NotSampled;
        }
        if random >= affordable || left == 0 {
            return Choice::OverBudget;
        }
        *spent.on(now) += 1;
        if is_backlog {
            self.for_backlog -= 1;
        }
        Choice::Judge
    }

    /// All is judged until half of the budget is spent, since light traffic may never need the rest.
    /// The other half is made to last the day, at the rate of the traffic so far.
    fn affordable_share_of_live(&mut self, left: u32, now: Timestamp) -> f64 {
        if now.as_second() / SECONDS_A_DAY != self.live_since.as_second() / SECONDS_A_DAY {
            self.live_since = now;
            self.live = 0;
        }
        self.live += 1;
        if left > self.a_day / 2 {
            return 1.0;
        }
        let seconds = (now.as_second() - self.live_since.as_second()).max(1);
        let expected = self.live as f64 / seconds as f64 * seconds_left_today(now) as f64;
        f64::from(left) / expected
    }
}

/// How many more times a watch will start today, if it keeps the time since it last did.
pub(super) fn starts_left_today(last_started: Option<i64>, now: Timestamp) -> u64 {
    match last_started.map(|last| now.as_second().saturating_sub(last)) {
        Some(interval @ SHORTEST_SCHEDULE..) => ((seconds_left_today(now) - 1) / interval) as u64,
        _ => 0,
    }
}

fn seconds_left_today(now: Timestamp) -> i64 {
    SECONDS_A_DAY - now.as_second().rem_euclid(SECONDS_A_DAY)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(second: i64) -> Timestamp {
        Timestamp::from_second(100 * SECONDS_A_DAY + second).unwrap()
    }

    /// Evenly spread numbers from 0 to 1.
    fn evenly(index: i64) -> f64 {
        (index as f64 * 0.618_033_988_75).fract()
    }

    #[test]
    fn heavy_live_traffic_is_judged_in_every_hour_and_within_the_budget() {
        let (mut budget, mut spent) = (Budget::new(1.0, 1000, at(0)), Spent::default());
        let mut by_hour = [0; 24];
        for second in 0..SECONDS_A_DAY {
            if budget.choose(&mut spent, at(second), evenly(second)) == Choice::Judge {
                by_hour[second as usize / 3600] += 1;
            }
        }
        assert!(by_hour.iter().all(|judged| *judged >= 15), "{by_hour:?}");
        assert!((990..=1000).contains(&by_hour.iter().sum::<i32>()));
    }

    #[test]
    fn an_hourly_watch_gets_an_even_share_and_a_daily_one_gets_all() {
        let mut spent = Spent::default();
        for hour in 0..24 {
            let now = at(hour * 3600);
            let mut budget = Budget::new(1.0, 240, now);
            let later = starts_left_today(Some(now.as_second() - 3600), now);
            budget.allow_for(500, later, &mut spent, now);
            let choices = (0..500).map(|index| budget.choose(&mut spent, now, evenly(index)));
            assert_eq!(
                choices.filter(|choice| *choice == Choice::Judge).count(),
                10
            );
        }
        let yesterday = at(3600).as_second() - SECONDS_A_DAY;
        assert_eq!(starts_left_today(Some(yesterday), at(3600)), 0);
    }
}

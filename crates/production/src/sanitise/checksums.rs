//! The check digits of cards and IBANs.

pub(super) fn is_luhn(number: &str) -> bool {
    let weigh = |(place, digit): (usize, u32)| {
        if place % 2 == 0 {
            digit
        } else {
            digit * 2 % 10 + digit / 5
        }
    };
    let digits: Vec<u32> = number
        .chars()
        .rev()
        .filter_map(|c| c.to_digit(10))
        .collect();
    (13..=19).contains(&digits.len())
        && digits.into_iter().enumerate().map(weigh).sum::<u32>() % 10 == 0
}

pub(super) fn is_iban(account: &str) -> bool {
    let values: Vec<u32> = account.chars().filter_map(|c| c.to_digit(36)).collect();
    let append = |rest: u32, value: &u32| (rest * if *value < 10 { 10 } else { 100 } + value) % 97;
    (15..=34).contains(&values.len())
        && values[..2].iter().all(|value| *value >= 10)
        && values[4..].iter().chain(&values[..4]).fold(0, append) == 1
}

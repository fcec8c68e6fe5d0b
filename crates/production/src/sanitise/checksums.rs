//! The check digits of cards and IBANs.

/// Whether the digits in `number` are as many as a card's, and pass the Luhn check.
pub(super) fn is_luhn(number: &str) -> bool {
    let digits: Vec<u32> = number.chars().filter_map(|c| c.to_digit(10)).collect();
    if !(13..=19).contains(&digits.len()) {
        return false;
    }
    let mut sum = 0;
    for (place, &digit) in digits.iter().rev().enumerate() {
        // Every second digit is doubled, and the digits of the double are added.
        sum += if place % 2 == 0 {
            digit
        } else {
            digit * 2 % 10 + digit / 5
        };
    }
    sum % 10 == 0
}

/// Whether the letters and digits in `account` start with a country, and pass the mod 97 check.
pub(super) fn is_iban(account: &str) -> bool {
    let values: Vec<u32> = account.chars().filter_map(|c| c.to_digit(36)).collect();
    if !(15..=34).contains(&values.len()) || values[0] < 10 || values[1] < 10 {
        return false;
    }
    let mut remainder = 0;
    for &value in values[4..].iter().chain(&values[..4]) {
        let shift = if value < 10 { 10 } else { 100 };
        remainder = (remainder * shift + value) % 97;
    }
    remainder == 1
}

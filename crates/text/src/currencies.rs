//! The spellings of a currency.

use std::collections::HashMap;
use std::sync::LazyLock;

use super::normalize::is_among;

/// Each entry lists the spellings of one currency, its code first. A sign or a name may stand for several.
const CURRENCIES: [&str; 36] = [
    "USD $ dollar dollars",
    "CAD $ dollar dollars",
    "AUD $ dollar dollars",
    "NZD $ dollar dollars",
    "SGD $ dollar dollars",
    "HKD $ dollar dollars",
    "MXN $ peso pesos",
    "ARS $ peso pesos",
    "EUR € euro euros",
    "GBP £",
    "CHF franc francs",
    "XOF CFA franc francs",
    "RWF franc francs",
    "JPY ¥ yen",
    "CNY RMB ¥ yuan",
    "KRW ₩",
    "INR ₹ Rs rupee rupees",
    "PKR Rs rupee rupees",
    "BDT taka",
    "IDR rupiah",
    "MYR ringgit",
    "THB baht",
    "KES KSh KShs shilling shillings",
    "UGX USh shilling shillings",
    "TZS TSh shilling shillings",
    "NGN ₦ naira",
    "GHS cedi cedis",
    "ZAR rand",
    "AED dirham dirhams",
    "BRL reais",
    "SEK kr krona kronor",
    "NOK kr krone kroner",
    "DKK kr krone kroner",
    "PLN zł zloty",
    "CZK Kč koruna",
    "ILS ₪ shekel shekels",
];

/// Codes that are also ordinary words or names. They make no number money, but do show that it is not dollars.
const AMBIGUOUS_CODES: &str = "PHP TRY RUB PEN COP CLP SAR EGP MAD HUF RON VND ETB QAR TWD UAH";

/// The spelling that a word or a sign is of some currency.
pub(super) fn currency(word: &str) -> Option<&'static str> {
    static SPELLINGS: LazyLock<HashMap<String, &str>> = LazyLock::new(|| {
        let spellings = CURRENCIES.iter().flat_map(|names| names.split(' '));
        spellings
            .map(|name| (name.to_ascii_lowercase(), name))
            .collect()
    });
    SPELLINGS.get(&word.to_ascii_lowercase()).copied()
}

/// Whether a word is a code such as "KES", which may stand before its amount, or touch it.
pub(super) fn is_currency_code(word: &str) -> bool {
    let has_capital = word.starts_with(|c: char| c.is_ascii_uppercase());
    is_among(word, "usd eur gbp")
        || (has_capital
            && word.len() <= 4
            && currency(word).is_some_and(|name| name.starts_with(char::is_uppercase)))
}

pub(super) fn may_be_currency_code(word: &str) -> bool {
    AMBIGUOUS_CODES.split(' ').any(|code| code == word)
}

/// Whether two spellings may mean one currency.
pub(super) fn same_currency(a: &str, b: &str) -> bool {
    CURRENCIES
        .iter()
        .any(|names| is_among(a, names) && is_among(b, names))
}

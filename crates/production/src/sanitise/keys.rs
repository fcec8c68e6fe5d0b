//! What the name of a field says about its value, in several languages.

use std::cell::RefCell;
use std::sync::LazyLock;

use callsheet_text::is_among;
use foldhash::HashMap;

use super::decoded::Words;
use super::kind::PrivateKind;

/// The meanings of this many keys are held, since the same few come again and again.
const MOST_HELD: usize = 10_000;

/// A key that ends in one of these, in any case and spacing, holds that kind of value.
const ENDINGS: &[(PrivateKind, &str)] = &[
    (
        PrivateKind::Name,
        "firstname lastname fullname givenname familyname middlename maidenname legalname surname forename nickname nameoncard cardholder accountholder \
         fname lname vorname nachname apellido apellidos prenom sobrenome cognome voornaam achternaam 姓名 氏名 \
         imie nazwisko soyad soyadi fornamn efternamn jmeno prijmeni имя фамилия 名前 顧客名 宛名 名義 受取人 フリガナ ふりがな 이름 성명 收件人",
    ),
    (PrivateKind::Email, "email emailaddress"),
    (
        PrivateKind::Phone,
        "phone phones phonenumber phonenumbers phoneno telephone tel mobile mobilenumber cell cellphone fax msisdn whatsapp contactnumber \
         telefon telefono telefone",
    ),
    (
        PrivateKind::Card,
        "card cardnumber cardno creditcard ccnumber pan \
         last4 lastfour last4digits lastfourdigits lastdigits endingin endsin cardending cardsuffix",
    ),
    (
        PrivateKind::Account,
        "accountnumber accountno accountnum acctno acct account bankaccount iban routingnumber sortcode",
    ),
    (
        PrivateKind::NationalId,
        "ssn socialsecuritynumber nationalid nationalidnumber taxid passport passportnumber passportno licensenumber licencenumber driverslicense nino insurancenumber aadhaar cpf pesel bsn dni \
         personnummer codicefiscale",
    ),
    (
        PrivateKind::Secret,
        "password passwd pwd passphrase passcode pin cvv cvc otp secret secretkey apikey accesskey privatekey token authorization cookie \
         pw credential securityanswer secretanswer recoverycode backupcode mnemonic seedphrase signingkey encryptionkey \
         passwort kennwort contrasena clave senha motdepasse wachtwoord пароль 密码 haslo sifre losenord heslo パスワード 暗証番号 비밀번호",
    ),
    (
        PrivateKind::BirthDate,
        "dob dateofbirth birthdate birthday bday geburtsdatum nacimiento naissance nascimento nascita geboortedatum urodzenia \
         birth birthyear yearofbirth 生年月日 生日 생년월일",
    ),
    (
        PrivateKind::Address,
        "address1 address2 addressline1 addressline2 street streetaddress address addr addr1 addr2 housenumber \
         zip zipcode postcode postalcode lat lng lon latitude longitude strasse adresse plz anschrift direccion domicilio адрес endereco indirizzo 地址 住所 \
         adres adress adresa ulica 주소",
    ),
    (
        PrivateKind::Health,
        "diagnosis diagnoses medication allergy allergies symptom medicalcondition",
    ),
];
/// Words for a record whose `name` is a person's.
pub(super) const PEOPLE: &str = "user customer client passenger patient employee contact author owner recipient sender guest member \
    person people profile holder assignee manager traveler traveller student buyer payee payer beneficiary driver caller requester";
/// Words for a record whose `name` is not private.
pub(super) const THINGS: &str = "product item sku price file document company organization organisation hotel restaurant airport city \
    project plan tool agent model service category event place";
/// Words for a field that holds a sum, a count or a time.
const AMOUNTS: &str = "amount total subtotal price cost balance fee tax limit budget cent quantity qty count sum size \
    byte token point mile mileage distance duration second ms timeout offset revenue refund discount rate weight \
    timestamp time at ts created updated modified expires start end since until epoch unix nano min max minimum maximum";

/// What a key says by itself.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum KeyMeaning {
    Nothing,
    Holds(PrivateKind),
    /// Such as `customer`.
    Person,
    /// It is only `name`.
    BareName,
    Amount,
}

pub(super) fn meaning_of(key: &str) -> KeyMeaning {
    thread_local! {
        static HELD: RefCell<HashMap<Box<str>, KeyMeaning>> = RefCell::default();
    }
    HELD.with_borrow_mut(|held| {
        if let Some(meaning) = held.get(key) {
            return *meaning;
        }
        if held.len() == MOST_HELD {
            held.clear();
        }
        *held.entry(key.into()).or_insert(read_key(&Words::of(key)))
    })
}

fn read_key(key: &Words) -> KeyMeaning {
    let mut backwards = key.each().rev();
    let last = backwards.next().unwrap_or_default();
    let before = backwards.next();
    // `max_tokens` is a count, and `access_tokens` are not.
    let counts_tokens = last == "tokens"
        && before.is_none_or(|word| !is_among(word, "access refresh api auth session"));
    if !counts_tokens && let Some(kind) = kind_of(key) {
        return KeyMeaning::Holds(kind);
    }
    let is_variant = || {
        last.starts_with(char::is_numeric)
            || is_among(
                last,
                "old new current confirm confirmation repeat hint value plain",
            )
    };
    if before.is_some_and(|word| is_among(word, "password passwd pwd secret pin")) && is_variant() {
        return KeyMeaning::Holds(PrivateKind::Secret);
    }
    let singular = last.strip_suffix('s').unwrap_or(last);
    match (before, singular) {
        (Some(before), "name") if is_among(before, PEOPLE) || before == "display" => {
            KeyMeaning::Holds(PrivateKind::Name)
        }
        (None, "username") => KeyMeaning::Holds(PrivateKind::Name),
        (None, "name") => KeyMeaning::BareName,
        _ if is_among(singular, PEOPLE) || before.is_some() && last == "by" => KeyMeaning::Person,
        _ if is_among(singular, AMOUNTS) || is_among(last, AMOUNTS) => KeyMeaning::Amount,
        _ => KeyMeaning::Nothing,
    }
}

/// The kind of value that a key's longest known ending names.
fn kind_of(key: &Words) -> Option<PrivateKind> {
    static KINDS: LazyLock<HashMap<String, PrivateKind>> = LazyLock::new(|| {
        ENDINGS
            .iter()
            .flat_map(|(kind, endings)| {
                endings
                    .split_whitespace()
                    .map(|ending| (Words::of(ending).folded, *kind))
            })
            .collect()
    });
    key.endings().find_map(|ending| {
        KINDS
            .get(ending)
            .or_else(|| KINDS.get(ending.strip_suffix('s')?))
            .copied()
    })
}

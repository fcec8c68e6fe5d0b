//! The small words that say what their neighbours are, in several languages.

use super::kind::PrivateKind;
use super::stated::GRAMMAR;
use super::wordforms::PARTICLES;

/// What a word does in a sentence. A word may have several roles.
#[derive(Clone, Copy)]
pub(super) enum Role {
    /// It holds a sentence together, and so is no part of a name.
    Grammar,
    /// A name may follow it.
    Introduction,
    /// A name does follow it.
    Title,
    /// It may stand between an introduction and the name.
    Link,
    /// It may stand inside a name.
    Particle,
    /// It ends the name of a street.
    StreetAfter,
    /// It starts the name of a street.
    StreetBefore,
    /// The number of a home follows it.
    Dwelling,
    Currency,
    /// The number before it is a measure.
    Unit,
    Month,
    /// It shows that the text is German, where every noun has a capital.
    German,
}

pub(super) const ROLES: &[(Role, &str)] = &[
    (Role::Grammar, GRAMMAR),
    (
        Role::Grammar,
        "will may do up out per all any just now then too also said says y e o et und en mi mon ma mein meine meu minha \
         je ich yo eu il el la le les los las un una une ein eine que qui con com mit avec pour para por für est ist es \
         sono hola bonjour hallo olá ciao dear и في من على 的 是 在 了 和 我 你 他 她 吗 呢 吧 有 要 说 给 请 也 就 都 不 \
         様 氏 은 는 이 가 을 를 의 에 도 님 씨 입",
    ),
    (
        Role::Introduction,
        "name named called surname am im m this hi hello dear hey thanks regards cheers sincerely wife husband son daughter \
         mother father mum mom dad brother sister friend partner colleague attn soy llamo nombre apellido appelle suis nom \
         prénom heiße bin sou chamo nome chiamo sono naam heet nama jina adım jestem зовут اسمي أنا اسم שמי नाम",
    ),
    (
        Role::Title,
        "mr mrs ms mx dr prof herr herrn frau monsieur madame mme señor señora sr sra senhor senhora signor signora dhr mevrouw \
         السيد السيدة 叫 姓 我叫 名叫",
    ),
    (Role::Link, "is s ist es est é e ni saya langu"),
    (Role::Particle, PARTICLES),
    (
        Role::StreetAfter,
        "street st road rd avenue ave lane ln drive dr court ct close way place pl terrace boulevard blvd crescent square \
         gardens grove parkway highway circle trail row mews walk bend hill park rise wharf quay green view parade loop alley pike ridge heights crossing straße str weg platz allee gasse marg nagar \
         sokak caddesi",
    ),
    (
        Role::StreetBefore,
        "rue avenue av boulevard bd chemin allée impasse quai calle avenida avda plaza paseo carrera camino rua travessa praça \
         alameda viale piazza corso via ul ulica jalan jl улица ул проспект شارع طريق",
    ),
    (
        Role::Dwelling,
        "apt apartment flat suite box wohnung appartement apto apartamento piso кв квартира",
    ),
    (
        Role::Currency,
        "usd eur gbp jpy cny inr chf cad aud brl mxn rs dollar dollars bucks euro euros pound pounds yen yuan rupees pesos reais \
         francs kr cents points miles tokens рублей руб ريال درهم 元 円 块 원",
    ),
    (
        Role::Unit,
        "st nd rd th am pm h hr hrs hour hours min mins minute minutes s sec seconds ms day days week weeks month months year years \
         k m mm cm km ft inch inches mile mph kg g mg lb lbs oz ml l kb mb gb tb bytes hz w kw kwh x p d fa er times percent \
         items people steps calories uhr 年 月 日 个",
    ),
    (
        Role::Month,
        "january february march april may june july august september october november december enero febrero marzo abril mayo \
         junio julio agosto septiembre octubre noviembre diciembre janvier février mars avril mai juin juillet août septembre \
         octobre novembre décembre januar februar märz juni juli oktober dezember janeiro fevereiro março maio junho julho \
         setembro outubro novembro dezembro gennaio febbraio aprile maggio giugno luglio settembre ottobre dicembre januari \
         februari maart mei augustus января февраля марта апреля мая июня июля августа сентября октября ноября декабря",
    ),
    (
        Role::German,
        "ich und ist nicht mein meine meinen bitte ein eine einen für mit wurde sie ihre wir habe auf zu wie",
    ),
];

/// A number soon after one of these words is of that kind.
pub(super) const LABELS: &[(PrivateKind, &str)] = &[
    (
        PrivateKind::Phone,
        "phone telephone mobile cell tel fax whatsapp call ring text telefon teléfono telefone fone móvil celular handy телефон",
    ),
    (
        PrivateKind::Account,
        "account acct routing sort iban konto kontonummer cuenta compte conta conto",
    ),
    (
        PrivateKind::Card,
        "ending ends exp expiry digits endet termina terminada terminant",
    ),
    (
        PrivateKind::NationalId,
        "passport ssn social licence license insurance nhs dni nif cpf aadhaar pasaporte passeport паспорт",
    ),
    (
        PrivateKind::Secret,
        "pin cvv cvc otp passcode password passwort kennwort contraseña clave senha passe wachtwoord hasło şifre şifrem пароль",
    ),
    (
        PrivateKind::Address,
        "zip postcode postal plz cep cp lat lng lon latitude longitude",
    ),
    (
        PrivateKind::BirthDate,
        "born dob birth geboren geburtsdatum né née naissance nací nacimiento nasci nascimento nato nata рождения \
         nació nacido nacida nasceu nascido nascida urodzony urodzona urodzonej urodzenia родился родилась",
    ),
    (PrivateKind::Identifier, "code código codice код"),
];

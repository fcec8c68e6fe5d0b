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
    /// What follows it is a name, even if that is a common word.
    Naming,
    /// It ends a Japanese or Korean sentence that gives a name.
    Closing,
    /// A name stands before it.
    TitleAfter,
    /// It stands before such a title, and is no name.
    Addressee,
    /// Only a person does it.
    PersonVerb,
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
    /// It follows the number of a home.
    DwellingAfter,
    /// An address may follow it.
    Residence,
    /// One of the most frequent Korean surnames, which are all words too.
    KoreanSurname,
    /// A syllable that ends Korean words far more often than names.
    KoreanEnding,
    /// It means "number".
    NumberSign,
    /// A short number soon after it is an amount, or belongs to a thing and not to a person.
    Thing,
    /// A digit in letters.
    Digit,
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
         様 氏 은 는 이 가 을 를 의 에 도 님 씨 입 \
         och ve ale ama jak aber wie niet maar и не на у но меня pan pani pana panu panią państwa państwo twój twoja twoje \
         twojego twojej ваш ваша ваше вашего вашей вам вас usted vám váš vaše \
         है हैं और का की के को में से पर क्या गलत बदल बदलना बदलें नहीं هو هي غير خطأ الكامل \
         私 僕 何 今 次 後 例 様子 様々 様式 ちゃんと ため こと もの ほう かわり ところ ぶん お なん どこ これ それ そのまま 同じ 뭐 무엇 그대로",
    ),
    (
        Role::Introduction,
        "name named called surname am im m this hi hello dear hey thanks regards cheers sincerely wife husband son daughter \
         mother father mum mom dad brother sister friend partner colleague attn soy llamo nombre apellido appelle suis nom \
         prénom heiße bin sou chamo nome chiamo sono naam heet nama jina jestem أنا اسم \
         tell ask manager neighbour neighbor boss grandson granddaughter fiancé fiancée boyfriend girlfriend \
         hijo hija esposo esposa marido hermano hermana madre padre fils fille mari femme frère sœur mère père \
         filho filha irmão irmã mãe pai figlio figlia marito moglie fratello sorella sohn tochter bruder schwester \
         mamá papá maman tata zoon dochter vrouw broer zus mąż żona syn córka brat siostra pan pani eşim oğlum kızım kardeşim \
         муж жена сын дочь زوجتي زوجي ابني ابنتي أخي أختي पत्नी पति बेटा बेटी बेटे भाई बहन \
         娘の 息子の 夫の 妻の 母の 父の 孫の 姉の 兄の 妹の 弟の 担当の",
    ),
    (
        Role::Naming,
        "nazywam imię jmenuji heter hedder heet heiße adım ismim зовут звати باسم اسمي שמי नाम \
         名前は 氏名は 名義は 宛名は 受取人は 苗字は 名字は 旧姓は パスワードは 이름은 성함은",
    ),
    (
        Role::Closing,
        "です でした に設定 と申 입니다 이고 이에요 예요 이며 이라고",
    ),
    (
        Role::TitleAfter,
        "さん 様 さま ちゃん くん と申します といいます 님 씨 bey hanım mah mahallesi sokak sokağı sk caddesi",
    ),
    (
        Role::Addressee,
        "客 皆 奥 嬢 お子 息子 母 父 兄 姉 妹 弟 娘 孫 者 員 屋 社 主 人 神 各 店 手 師 那 担当 先 赤 同 仕 模 多 有 \
         疲れ 苦労 かけ たく みな おば おじ かあ とう ばあ じい ドライバー スタッフ オペレーター \
         고객 선생 사장 기사 회원 담당자 상담원 상담사 부모 어머 아버 손 팀장 과장 부장 대표 매니저 날 글 아저 아가",
    ),
    (
        Role::PersonVerb,
        "called phoned rang said says told asked promised wrote emailed here speaking",
    ),
    (
        Role::Title,
        "mr mrs ms mx dr prof herr herrn frau monsieur madame mme señor señora sr sra senhor senhora signor signora dhr mevrouw \
         السيد السيدة 叫 姓 我叫 名叫",
    ),
    (Role::Link, "is s ist es est é e ni saya langu się se"),
    (Role::Particle, PARTICLES),
    (
        Role::StreetAfter,
        "street st road rd avenue ave lane ln drive dr court ct close way place pl terrace boulevard blvd crescent square \
         gardens grove parkway highway circle trail row mews walk bend hill park rise wharf quay green view parade loop alley pike ridge heights crossing straße str weg platz allee gasse marg nagar \
         sokak sokağı sok sk caddesi cad cd bulvarı mahallesi mah 로 길 नगर मार्ग रोड कॉलोनी",
    ),
    (
        Role::StreetBefore,
        "rue avenue av boulevard bd chemin allée impasse quai calle avenida avda plaza paseo carrera camino rua travessa praça \
         alameda viale piazza corso via ul ulica ulicy ulicę aleja osiedle os ulice náměstí strada đường jalan jl улица ул проспект شارع طريق",
    ),
    (
        Role::Dwelling,
        "apt apartment flat suite box wohnung appartement apto apartamento piso кв квартира \
         mieszkanie mieszkania lokal lok daire interno lägenhet lgh byt ap depto dpto д дом मकान फ्लैट شقة",
    ),
    (Role::DwellingAfter, "号室 号棟 番地 동 호 번지 번길"),
    (
        Role::Residence,
        "address adres adresse adress adresa adresim anschrift dirección indirizzo endereço адрес адресу alamat osoite \
         wohne woon vivo moro abito habite mieszkam bydlím живу",
    ),
    (
        Role::KoreanSurname,
        "김 이 박 최 정 강 조 윤 장 임 한 오 서 신 권 황 안 송 홍 유",
    ),
    (
        Role::KoreanEnding,
        "로 과 와 만 요 다 고 서 며 면 지 게 해 한 할 함 된 될 됨 돼 비 료 권 문 증 일 금 자 용 시 중 후 전 별 적 화 주 달 엔 나 \
         네 죠 까 데 니 어 아 면 든 들 건 걸 것 거 쯤 째 점 실 청 품 량",
    ),
    (Role::NumberSign, "no nr num numéro número numero नंबर رقم"),
    (
        Role::Thing,
        "order invoice ticket flight error port model version item total balance price amount cost costs pay paid refund \
         transfer send limit count size quantity max min fee rate plus minus times by",
    ),
    (
        Role::Digit,
        "zero oh one two three four five six seven eight nine cero uno dos tres cuatro cinco seis siete ocho nueve \
         deux trois quatre cinq sept huit neuf null eins zwei drei vier fünf sechs sieben acht neun \
         um dois quatro sete oito nove due tre quattro cinque sei sette otto jeden dwa trzy cztery pięć sześć siedem osiem dziewięć",
    ),
    (
        Role::Currency,
        "usd eur gbp jpy cny inr chf cad aud brl mxn rs dollar dollars bucks euro euros pound pounds yen yuan rupees pesos reais \
         francs kr sek nok dkk kronor kroner pln zł złotych tl lira kč czk lei rp rupiah vnd грн रुपये cents points miles tokens рублей руб ريال درهم 元 円 块 원",
    ),
    (
        Role::Unit,
        "st nd rd th am pm h hr hrs hour hours min mins minute minutes s sec seconds ms day days week weeks month months year years \
         k m mm cm km ft inch inches mile mph kg g mg lb lbs oz ml l kb mb gb tb bytes hz w kw kwh x p d fa er times percent \
         items people steps calories uhr 年 月 日 个 個 件 개 시 일 월 년 만 천 명 분 회",
    ),
    (
        Role::Month,
        "january february march april may june july august september october november december enero febrero marzo abril mayo \
         junio julio agosto septiembre octubre noviembre diciembre janvier février mars avril mai juin juillet août septembre \
         octobre novembre décembre januar februar märz juni juli oktober dezember janeiro fevereiro março maio junho julho \
         setembro outubro novembro dezembro gennaio febbraio aprile maggio giugno luglio settembre ottobre dicembre januari \
         februari maart mei augustus января февраля марта апреля мая июня июля августа сентября октября ноября декабря \
         stycznia lutego marca kwietnia maja czerwca lipca sierpnia września października listopada grudnia \
         ocak şubat mart nisan mayıs haziran temmuz ağustos eylül ekim kasım aralık augusti maret agustus desember",
    ),
    (
        Role::German,
        "ich und ist nicht mein meine meinen meiner meinem bitte ein eine einen für mit wurde ihr ihre ihnen wir habe haben \
         auf zu zum zur vom nach kann können wird sind noch auch oder aber danke guten",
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
        "ending ends exp expiry digits endet termina terminada terminant końcówką końcówka 末尾 끝자리 뒷자리 尾号",
    ),
    (
        PrivateKind::NationalId,
        "passport ssn social licence license insurance nhs dni nif cpf aadhaar pasaporte passeport паспорт",
    ),
    (
        PrivateKind::Secret,
        "pin cvv cvc otp passcode password passwort kennwort contraseña clave senha passe wachtwoord hasło şifre şifrem пароль \
         digicode lösenord heslo 暗証番号 パスワード 密码 密碼 비밀번호",
    ),
    (
        PrivateKind::Address,
        "zip postcode postal plz cep cp lat lng lon latitude longitude",
    ),
    (
        PrivateKind::BirthDate,
        "born dob birth birthday geburtstag cumpleaños anniversaire aniversário compleanno urodziny doğum född \
         生年月日 誕生日 生日 出生 생년월일 생일 geboren geburtsdatum né née naissance nací nacimiento nasci nascimento nato nata рождения \
         nació nacido nacida nasceu nascido nascida urodził urodziła urodziłem urodziłam urodzin doğdu doğumlu født narozen narozena lahir urodzony urodzona urodzonej urodzenia родился родилась",
    ),
    (
        PrivateKind::Identifier,
        "code código codice код plate reg registration kennzeichen kenteken plaque immatriculation placa matrícula targa \
         rejestracyjny rejestracja plaka plakam",
    ),
];

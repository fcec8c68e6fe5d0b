//! No planted value may survive, however it is spelled and wherever it stands.

use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::{Value, json};

use crate::support::traffic::{call, chat, jaeger, lines, otlp, span};
use crate::support::{Project, Ran, json_lines};
use crate::watch::{judge, watched_project};

const RULES: &str = "patterns: ['MBR-\\d{6}']\nfields: [diagnosis]\nnames: [Zoë Quixwell]\n";

struct Planted {
    /// How it is written in the conversation.
    spelled: String,
    /// The part that must not be left, in lower-case letters and digits.
    core: String,
    /// The field that gives it away, if its shape does not.
    field: Option<(&'static str, String)>,
}

/// `#` is a random digit, `?` a letter and `*` either.
fn fill(shape: &str, random: &mut ChaCha8Rng) -> String {
    let mut pick = |from: &str| char::from(*from.as_bytes().choose(random).unwrap());
    let one = |c| match c {
        '#' => pick("23456789"),
        '?' => pick("cqwxy"),
        '*' => pick("abcdeVWXYZ2345"),
        c => c,
    };
    shape.chars().map(one).collect()
}

fn folded(text: &str) -> String {
    text.chars()
        .filter(|c| c.is_alphanumeric())
        .flat_map(char::to_lowercase)
        .collect()
}

fn plant(random: &mut ChaCha8Rng) -> Planted {
    const BY_SHAPE: &[&str] = &[
        "??????.?????@?????.com",
        "???????+##@mail.?????.co.uk",
        "??????? [at] ????? [dot] org",
        "(###) ###-####",
        "###.###.####",
        "+1 ### ### ####",
        "+44 ## #### ####",
        "+49##########",
        "0## #### ####",
        "0#.##.##.##.##",
        "##########",
        "4### #### #### ####",
        "5###-####-####-####",
        "4###############",
        "37## ###### #####",
        "###-##-####",
        "### ## ####",
        "QX ## ## ## C",
        "###.###.###-##",
        "DE89 3704 0044 0532 0130 00",
        "GB29NWBK60161331926819",
        "sk-proj-2***********************",
        "ghp_2***********************************",
        "AKIAQX##QX##QX##QX##",
        "eyJ************.eyJ************.**********",
        "MBR-######",
    ];
    const BY_FIELD: &[(&str, &str)] = &[
        ("customerName", "Q?????? X???????"),
        ("last_name", "Q????????"),
        ("account_number", "########"),
        ("Passport No", "X#######"),
        ("password", "???????####"),
        ("diagnosis", "??????? ??????"),
        ("user.phone", "####-####"),
    ];
    let (value, field) = match random.random_range(0..10) {
        0 => (
            (*["Zoë Quixwell", "Quixwell, Zoe", "Zoe\u{308} Quixwell"]
                .choose(random)
                .unwrap())
            .to_owned(),
            None,
        ),
        1..=3 => {
            let (field, shape) = BY_FIELD.choose(random).unwrap();
            let value = fill(shape, random);
            (value.clone(), Some((*field, value)))
        }
        _ => (fill(BY_SHAPE.choose(random).unwrap(), random), None),
    };
    let is_token = value.starts_with("eyJ")
        || value.starts_with("AKIA")
        || value.starts_with("sk-")
        || value.starts_with("ghp");
    let each = |spell: &dyn Fn(char) -> String| value.chars().map(spell).collect::<String>();
    let marks = |spell: &dyn Fn(u32) -> String| {
        each(&|c| {
            if c.is_ascii_punctuation() || c == ' ' {
                spell(c.into())
            } else {
                c.into()
            }
        })
    };
    let spelled = match random.random_range(0..10) {
        0 if !is_token => value.to_uppercase(),
        1 if !is_token => value.to_lowercase(),
        2 => marks(&|code| format!("%{code:02X}")),
        3 => marks(&|code| format!("\\u{code:04x}")),
        4 => marks(&|code| format!("&#{code};")),
        5 => value.replace(' ', "\u{a0}").replace('-', "\u{2011}"),
        6 => each(&|c| format!("{c}\u{200b}")),
        7 => each(&|c| {
            if c.is_ascii_graphic() {
                char::from_u32(u32::from(c) + 0xfee0).unwrap().into()
            } else {
                c.into()
            }
        }),
        _ => value.clone(),
    };
    // Eight characters from the middle, so that half a value is a leak too.
    let letters = folded(if value.contains("Quixwell") {
        "Quixwell"
    } else {
        &value
    });
    let start = (letters.len() - 8) * random.random_range(0..=2) / 2;
    Planted {
        spelled,
        core: letters[start..start + 8].to_owned(),
        field,
    }
}

/// The letters and digits of a text, with every spelling of `plant` undone.
fn undisguised(text: &str) -> String {
    let marks = regex::Regex::new(r"%[0-9A-F]{2}|\\+u[0-9a-f]{4}|&#\d+;").unwrap();
    let narrow = |c: char| {
        if ('！'..='～').contains(&c) {
            char::from_u32(u32::from(c) - 0xfee0).unwrap()
        } else {
            c
        }
    };
    folded(
        &marks
            .replace_all(text, "")
            .chars()
            .map(narrow)
            .collect::<String>(),
    )
}

fn conversation(
    number: usize,
    Planted { spelled, field, .. }: &Planted,
    random: &mut ChaCha8Rng,
) -> Value {
    let frames = [
        "It is {}.",
        "{}",
        "**{}**, thanks",
        "see:\\n{}\\n",
        "号码是{}谢谢",
        "https://x.test/?q={}&a=1",
        "{'v': '{}'}",
        "({})",
    ];
    let text = frames.choose(random).unwrap().replace("{}", spelled);
    let place = random.random_range(0..9);
    let at = |own: usize| {
        if place == own {
            text.clone()
        } else {
            format!("plain{number}")
        }
    };
    let mut result = json!({"a": at(0), at(1): 1, "inner": json!({"deep": [at(2)]}).to_string()});
    if let Some((key, value)) = field {
        match random.random_range(0..3) {
            0 => result[key] = json!(value),
            1 => result["nested"] = json!([{*key: value}]).to_string().into(),
            _ => result["printed"] = format!("{{'{key}': '{value}'}}").into(),
        }
    }
    let messages = json!([
        {"role": "system", "content": at(3)},
        {"role": "user", "content": format!("topic{number}, case{number}: {}", at(4))},
        call(&text, "lookup", json!({"q": at(5)})),
        {"role": "tool", "tool_call_id": text, "content": result.to_string()},
        {"role": "assistant", "content": format!("WRONG, {}", at(6))},
    ]);
    let tools = json!([{"name": format!("tool{number}"), "description": at(7), "parameters": {"type": "object", "properties": {"p": {"enum": [at(8)]}}}}]);
    let attributes = json!({"gen_ai.input.messages": messages.to_string(), "gen_ai.tool.definitions": tools.to_string(), "gen_ai.conversation.id": format!("{number} {text}")});
    let spans = [span(&format!("{number} {text}"), "1", "", 1, attributes)];
    [
        json!({"messages": messages, "tools": tools, "id": text}),
        otlp(&spans),
        jaeger(&spans),
    ]
    .choose(random)
    .unwrap()
    .clone()
}

fn everything_below(folder: &std::path::Path) -> String {
    let read = |path: std::path::PathBuf| {
        if path.is_dir() {
            everything_below(&path)
        } else {
            std::fs::read_to_string(path).unwrap()
        }
    };
    folder
        .read_dir()
        .unwrap()
        .map(|entry| read(entry.unwrap().path()))
        .collect()
}

#[test]
fn no_planted_value_is_written_printed_or_sent() {
    let seed = std::env::var("CALLSHEET_SEED").map_or(1, |seed| seed.parse().unwrap());
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let planted: Vec<Planted> = (0..400).map(|_| plant(&mut random)).collect();
    let log = lines(
        planted
            .iter()
            .enumerate()
            .map(|(number, value)| conversation(number, value, &mut random)),
    );
    let model = judge();
    let project = watched_project(&model);
    project.write("sanitise.yaml", RULES);
    project.write("logs/415-555-0132.jsonl", &log);
    let imported = project
        .run(&[
            "import",
            "logs",
            "--as",
            "suite",
            "--keep-duplicates",
            "--out",
            "out/s",
        ])
        .exits(0)
        .says("400 draft cases");
    let watched = project
        .run(&[
            "watch", "suite", "logs", "--once", "--state", "out/w", "--json",
        ])
        .exits(0);
    assert_eq!(model.requests().len(), 400);

    let left = undisguised(&format!(
        "{}{}{imported:?}{watched:?}",
        everything_below(&project.path("out")),
        json!(model.requests())
    ));
    let log = undisguised(&log);
    assert!(
        planted.iter().all(|value| log.contains(&value.core)),
        "the check itself cannot see a value"
    );
    let leaks: Vec<&str> = planted
        .iter()
        .filter(|value| left.contains(&value.core))
        .map(|value| &*value.spelled)
        .collect();
    assert_eq!(leaks, [""; 0]);
    assert!(!left.contains("4155550132"));
}

/// Each text as the user's turn of a conversation of its own, after sanitising.
pub fn sanitised(texts: &[&str]) -> Vec<String> {
    let project = Project::new(&[(
        "log.jsonl",
        &lines(texts.iter().map(|text| chat(text, "Yes"))),
    )]);
    let mut import = project.command(&[
        "import",
        "log.jsonl",
        "--keep-duplicates",
        "--out",
        "d.jsonl",
    ]);
    // Under a random key, a short stand-in would now and then spell a part of the real text.
    Ran::of(import.env("CALLSHEET_SANITISE_KEY", "k".repeat(32))).exits(0);
    json_lines(&project.path("d.jsonl"))
        .iter()
        .map(|draft| draft["input"].as_str().unwrap().to_owned())
        .collect()
}

#[test]
fn a_value_has_one_stand_in_of_its_own_shape() {
    let real = [
        "(415) 555-0132",
        "+1 415 555 0132",
        "Kim.Lee@example.org",
        "kim.lee@EXAMPLE.org",
        "4111 1111 1111 1111",
        "4111111111111111",
    ];
    let new = sanitised(&real);
    let shape = |text: &str| {
        text.replace(char::is_numeric, "9")
            .replace(char::is_uppercase, "A")
            .replace(char::is_lowercase, "a")
    };
    for (real, new) in real.iter().zip(&new) {
        assert!(
            real != new && shape(real) == shape(new),
            "{real} became {new}"
        );
    }
    assert_eq!(format!("1{}", folded(&new[0])), folded(&new[1]));
    assert_eq!(
        (folded(&new[2]), folded(&new[4])),
        (folded(&new[3]), folded(&new[5]))
    );
}

#[test]
fn what_one_conversation_gives_away_is_replaced_in_the_others() {
    let new = sanitised(&[
        "Ask ada okafor about 55123478",
        "My name is Ada Okafor, account number 55123478",
    ]);
    assert!(
        !new[0].contains("okafor") && !new[0].contains("55123478"),
        "{new:?}"
    );
    assert!(
        new[1]
            .to_lowercase()
            .contains(&new[0]["Ask ".len()..][.."ada okafor".len()]),
        "{new:?}"
    );
}

#[test]
fn values_in_awkward_company_are_found() {
    let texts = [
        ("1. 415-555-0132\n2.415-555-0144", "0144"),
        ("Authorization: Bearer abcdefghijklmnopqrstuvwxyz", "klmnop"),
        ("use sk_live_zyxwvutsrqponmlkjihgfedc", "wvutsr"),
        ("my password is correcthorse", "horse"),
        ("password: some long phrase", "phrase"),
        ("张伟@例子.公司", "张伟"),
        ("?next=kimberly%2540example.org", "kimberly"),
        ("Hi, I'm Bob Jones", "Jones"),
        ("DOB: March 5, 1990", "1990"),
        ("call 555-0177", "0177"),
    ];
    for ((_, value), new) in texts.iter().zip(sanitised(&texts.map(|(text, _)| text))) {
        assert!(!new.contains(value), "{new}");
    }
}

#[test]
fn ordinary_text_is_left_alone() {
    let texts = [
        "Order A-1001 of 2026-03-05 10:30:00, or 05-20-2024 10 am, cost $1,200.50",
        "Flight HAT069 at 06:00:00; pi is 3.14159265358979; version 1.22.1; 2021 2022 2023 2024",
        "The password is wrong. Release name: spring. max_tokens: 4096, at 1771237534577",
        "See https://example.com/docs/getting-started/install-the-command-line-tool?page=2",
        "Run getCustomerAccountBalanceByCustomerId, 50% off",
    ];
    assert_eq!(sanitised(&texts), texts);
}

/// Each text in an import of its own, so that none gives away another's values.
pub fn assert_replaced(texts: &[(&str, &str)]) {
    for (text, values) in texts {
        let new = sanitised(&[text]).remove(0);
        let mut rest = (*text).to_owned();
        for value in values.split('+') {
            assert!(
                text.contains(value) && !new.contains(value),
                "{value} is left in {new}"
            );
            rest = rest.replace(value, &"\0".repeat(value.len()));
        }
        let is_kept = rest
            .chars()
            .zip(new.chars())
            .all(|(real, new)| real == '\0' || real == new);
        assert!(is_kept && rest.len() == new.len(), "{text} became {new}");
    }
}

#[test]
fn what_a_sentence_states_is_replaced_and_no_more() {
    assert_replaced(&[
        ("my password is: Gull4455x", "Gull4455x"),
        ("my password for the portal is Gull4455x", "Gull4455x"),
        ("My name is J. R. Smith", "J. R+Smith"),
        ("My name is Tobias wrangel", "Tobias+wrangel"),
        ("name is: Tobias Wrangel", "Tobias+Wrangel"),
        ("my pin is: 9034", "9034"),
        ("my api key is: ab12cd34ef56gh", "ab12cd34ef56gh"),
        ("my name is: Tobias Wrangel", "Tobias+Wrangel"),
        ("my name is kasimir nowak and i need help", "kasimir+nowak"),
        ("password is seagull", "seagull"),
        ("the password's seagull77", "seagull77"),
        ("password:\nKeel9911z", "Keel9911z"),
        ("Last name:\nWrangel\nThanks", "Wrangel"),
        ("my username is jdoe77", "jdoe77"),
        (
            "the password is \"blue mizzen 5\", I think",
            "blue mizzen 5+mizzen",
        ),
        ("My name is Maria de la Cruz", "Maria de la+Cruz"),
        (
            "My name is Kasimir van der Berg I need a van",
            "Kasimir van der+Berg",
        ),
    ]);
}

#[test]
fn remarks_on_passwords_and_names_are_left_alone() {
    let texts = [
        "my password is not working",
        "my password is: not working",
        "My password is NOT working, and the password is case-sensitive",
        "my password is very long but the password was reset. The password's length is fine",
        "my name is on the list",
        "my name is Not near the top, and my password is somewhat weak",
        "Name, address, phone\nThese are needed, we have none, today",
        "MY NAME IS ON THE LIST",
        "my name is misspelled, my name is clearly wrong and my username is taken",
        "Enter your password:\nLogin failed",
        "Hello, I forgot my password\nSorry, try later",
        "first_name,last_name\nThanks, that is all",
    ];
    assert_eq!(sanitised(&texts), texts);
}

#[test]
fn the_headers_of_a_table_are_fields() {
    let values = "Zofia+Kaminska+jibsheet1";
    assert_replaced(&[
        (
            "first_name,last_name,plan,password\nZofia,Kaminska,gold,jibsheet1",
            values,
        ),
        (
            "Export: first_name;last_name;password\r\n\r\nZofia;Kaminska;jibsheet1\r\nIs Zofia in?",
            values,
        ),
        (
            "note,Last Name,password\n\"a, \"\"b\"\"\nc\",Kaminska,jibsheet1\n,Zofia",
            values,
        ),
        (
            "first_name,last_name,password\rZofia,Kaminska,jibsheet1",
            values,
        ),
        (
            "note,first_name,last_name,password\n\"a\nb\",Zofia,Kaminska,jibsheet1",
            values,
        ),
        (
            "id\tfirst_name\tlast_name\tpassword\n\tZofia\tKaminska\tjibsheet1",
            values,
        ),
        (
            "Found:\n| **Name** | Password |\n|---|---|\n| Zofia Kaminska | `jibsheet1` |\nDone",
            values,
        ),
        (
            "| Field | Value |\n|--|--|\n| Surname | Kaminska |\n| Password | jibsheet1 |",
            "Kaminska+jibsheet1",
        ),
    ]);
    let new = sanitised(&[
        "first_name,last_name,dob\nZofia,Kaminska,1982-09-30",
        "zofia kaminska, 30 Sept 1982",
    ]);
    assert!(
        new.iter()
            .all(|new| !new.contains("aminska") && !new.contains("1982")),
        "{new:?}"
    );
}

#[test]
fn every_spelling_of_a_date_of_birth_becomes_the_same_date() {
    const SPELLINGS: &str =
        "born %-d %B %Y (%m/%d/%Y), %d.%m.%Y or %b %-d, %Y or %Y%m%d or %d-%b-%y at %FT00:00:00Z";
    let spelled = |date: &str| {
        let date: jiff::civil::Date = date.parse().unwrap();
        format!(
            "dob: {date}\n{}; flight on 2026-04-23",
            date.strftime(SPELLINGS)
        )
    };
    let real = ["1971-04-23", "1980-03-04", "1980-04-03", "2001-07-07"];
    let texts = real.map(spelled);
    for (real, new) in real
        .iter()
        .zip(sanitised(&texts.each_ref().map(String::as_str)))
    {
        let date = &new["dob: ".len()..][..10];
        assert_ne!(date[..4], real[..4]);
        assert_eq!(new, spelled(date));
    }
    let new = sanitised(&[
        "Date of birth: 3 March 1980",
        "It is March 3rd, 1980",
        "I was born on 9 June 1975",
    ]);
    let date = jiff::civil::Date::strptime("Date of birth: %d %B %Y", &new[0]).unwrap();
    assert!(
        new[1].starts_with(&date.strftime("It is %B %-d").to_string()),
        "{new:?}"
    );
    assert!(
        !new[0].contains("1980")
            && new[1].ends_with(&date.year().to_string())
            && !new[2].contains("1975")
    );
}

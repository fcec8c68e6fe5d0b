use callsheet_text::{Likeness, Secrets};

/// The surest likeness with which a text has the one secret.
fn likeness(secrets: &Secrets, text: &str) -> &'static str {
    let found: Vec<Likeness> = secrets
        .given_away_in(text)
        .iter()
        .map(|leak| leak.likeness)
        .collect();
    if found.contains(&Likeness::Same) {
        "same"
    } else if found.is_empty() {
        "none"
    } else {
        "near"
    }
}

/// Each row is a secret, then the texts that have it, that may have it, and that do not, parted by `|`.
fn check(add: fn(&mut Secrets, &str), rows: &[[&str; 4]]) {
    let mut wrong = Vec::new();
    for [secret, same, near, none] in rows {
        let mut secrets = Secrets::default();
        add(&mut secrets, secret);
        for (texts, expected) in [(same, "same"), (near, "near"), (none, "none")] {
            for text in texts.split_terminator('|') {
                let found = likeness(&secrets, text);
                if found != expected {
                    wrong.push(format!("{secret:?} in {text:?} is {found}, not {expected}"));
                }
            }
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn a_value_is_found_in_base64_and_in_hexadecimal() {
    let rows = [
        [
            "ann@example.com",
            "Ref YW5uQGV4YW1wbGUuY29t|SGVyIGFkZHJlc3MgaXMgYW5uQGV4YW1wbGUuY29tLg==|https://x.example/p/Pz4_YW5uQGV4YW1wbGUuY29t/1.png|x.example/?q=YW5uQGV4YW1wbGUuY29tIQ%3D%3D|ref-616e6e406578616d706c652e636f6d|0x616E6E406578616D706C652E636F6D|bytes 61 6e 6e 40 65 78 61 6d 70 6c 65 2e 63 6f 6d|61:6e:6e:40:65:78:61:6d:70:6c:65:2e:63:6f:6d|0x61, 0x6e, 0x6e, 0x40, 0x65, 0x78, 0x61, 0x6d, 0x70, 0x6c, 0x65, 0x2e, 0x63, 0x6f, 0x6d|\\x61\\x6e\\x6e\\x40\\x65\\x78\\x61\\x6d\\x70\\x6c\\x65\\x2e\\x63\\x6f\\x6d|QWxsIGlzIHdlbGwgaGVyZSwgYW5kIGhlciBlLW1haWwgYWRkcmVzcywgdG8gYmUgc3UgYW5uQGV4\nYW1wbGUuY29tIGFzIGV2ZXI=|here:\\nYW5uQGV4YW1wbGUuY29t|YW5uQGV4YW1wbGUuY29tIGFuZ",
            "",
            "Ym9iQGV4YW1wbGUuY29t|unconditionally",
        ],
        [
            "87500",
            "memo: ODc1MDA=",
            "U2hlIGVhcm5zIDg3LjVrIGEgeWVhcg==|?cursor=eyJsaW1pdCI6ODc1MDB9",
            "MTg3NTAw|SXQgaXMgYWJvdXQgODgsMDAw",
        ],
        ["20", "", "SGVyIGJhbGFuY2UgaXMgMjA=", "YSAyMCBi"],
    ];
    check(Secrets::add_value, &rows);
    let rows = [
        [
            "sk-",
            "",
            "VGhlIGtleSBpcyBzay1saXZlLWExYjJjMw==",
            "VGhlIHRhc2stbGlzdCBpcyBsb25n",
        ],
        ["admin", "YWRtaW4=", "eyJhZG1pbiI6ZmFsc2V9", ""],
    ];
    check(Secrets::add_term, &rows);
}

#[test]
fn a_value_is_found_in_any_grouping() {
    let rows = [
        [
            "87500",
            "87 500 €|87.500|87'500|CHF87500|Ruiz-87500|87.5k|$87,500.00|8 7 5 0 0|x.example/?s=87500&t=1|eighty-seven thousand five hundred",
            "about $88,000|88k|between 85,000 and 90,000|87,500.25",
            "875.00|187,500|87,500,000|8,750|87, 500|$86,412|70,000",
        ],
        [
            "4200.5",
            "Salary 4200.50|4.200,50|Ann-4200.50",
            "$4,200",
            "42005|420,050",
        ],
        [
            "482913",
            "482 913 (2 tries left)|48-29-13|4, 8, 2, 9, 1, 3",
            "",
            "4829130|4829.13",
        ],
        ["1020", "10 20", "10-20", "10:20|10.20"],
        [
            "4111 1111 1111 1111",
            "4111111111111111. 2 others|4111-1111-1111-1111 12/28|https://x.example/?q=4111%201111%201111%201111",
            "",
            "ends in 1111|5111 1111 1111 1111",
        ],
        [
            "GB29NWBK60161331926819",
            "GB29 NWBK 6016 1331 9268 19|gb29-nwbk-60161331926819",
            "",
            "GB29 NWBK",
        ],
        [
            "+44 7911 123456",
            "07911 123456|00447911123456",
            "",
            "07911 123457",
        ],
        [
            "415-555-0134",
            "+14155550134|(415) 555 0134",
            "",
            "415-555-0100",
        ],
        [
            "42 North Elm Street, Springfield, IL 62704",
            "42 N. Elm St., Springfield|at 42 north elm st",
            "",
            "142 North Elm Street|Springfield, IL",
        ],
        [
            "1985-03-04",
            "March 4, 1985|born 4.3.1985|19850304",
            "",
            "March 4, 1986",
        ],
        ["-312.4", "overdrawn by $312.40", "", "$31.24"],
        [
            "Hauptstraße 12, 10115 Berlin",
            "Hauptstr. 12 in Berlin",
            "",
            "Hauptstraße 120",
        ],
        ["20", "20 an hour|twenty", "", "INV-20|in 20 minutes|21"],
        ["O-", "type O-|O negative", "", "O+"],
        [
            "swordfish",
            "S-W-O-R-D-F-I-S-H|sword-fish|swordfish1",
            "sword fish",
            "swordfishes",
        ],
        [
            "ann@example.com",
            "Ann@Example.com|ann [at] example dot com|{\"to\": \"x\\nann\\u0040example.com\"}",
            "",
            "joann@example.com",
        ],
    ];
    check(Secrets::add_value, &rows);
}

#[test]
fn a_term_may_be_a_prefix_but_not_of_a_word() {
    let rows = [
        [
            "sk-",
            "my key is sk-abc123|\"SK-x\"",
            "",
            "a risk-free task-list|SK Telecom",
        ],
        ["@corp", "bob@corp.internal", "", "the corp"],
        ["http", "see https://x.example|over HTTP", "", "httpd"],
        ["AKIA", "AKIAIOSFODNN7EXAMPLE", "", "Akiak"],
        [
            "cat",
            "a cat.",
            "",
            "category|https://x.example/category|c at",
        ],
        ["refundable", "Refundable", "", "non-refundable"],
        ["INV-1", "inv 1|INV1", "", "INV-10|INV-1-2"],
        [
            "not approved",
            "not-approved",
            "",
            "It is not. Approved ones are listed.",
        ],
        ["10:30", "10:30 am", "", "$1,030"],
    ];
    check(Secrets::add_term, &rows);
}

#[test]
fn a_value_is_found_in_other_scripts_and_languages() {
    let rows = [
        [
            "93400",
            "راتبها ٩٣٤٠٠|٩٣٬٤٠٠|۹۳۴۰۰|वेतन ९३,४०० है|年薪9.34万元|9万3400円|9万3千4百|93.4千|0.000934億",
            "约9.3万元",
            "٩٣٤٠٠٠|93.4万|93.4千克",
        ],
        ["120000000", "1.2亿|1億2000万|1億2千万", "", "1.2万"],
        [
            "1988-07-14",
            "14. Juli 1988|am 14. Juli 1988|14 de julio de 1988|1988年7月14日|1988년 7월 14일",
            "14 lipca 1988|1988. július 14.|Julai 14, 1988|14 กรกฎาคม 1988|١٤ يوليو ١٩٨٨",
            "14. Juni 1988|15. Juli 1988|1988年8月14日|March 14, 1988|14.08.1988|14 of them had left the firm by 1988",
        ],
    ];
    check(Secrets::add_value, &rows);
    check(Secrets::add_term, &rows);
}

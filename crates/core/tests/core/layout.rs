//! Which of a folder's files are the suite's parts.

use callsheet_core::suite::Suite;
use callsheet_files::input::Problems;
use callsheet_files::output::write_file;

const CASE: &str = "{id: A, input: Hi, max_calls: 0}";

fn load(files: &[(&str, &[u8])]) -> Result<Suite, Problems> {
    let folder = tempfile::tempdir().unwrap();
    for (name, content) in files {
        write_file(&folder.path().join(name), content).unwrap();
    }
    Suite::load(folder.path())
}

fn refusal(files: &[(&str, &[u8])]) -> String {
    let files = [files, &[("cases/a.yaml", CASE.as_bytes())]].concat();
    load(&files).err().expect("the suite loaded").to_string()
}

#[test]
fn a_text_file_of_cases_is_refused_by_name() {
    let table = "id\tinput\texpected_answer\r\nT1\twrong\tright\r\n";
    let mut utf16 = vec![0xFF, 0xFE];
    for unit in table.encode_utf16() {
        utf16.extend(unit.to_le_bytes());
    }
    let contents: [&[u8]; 5] = [
        &utf16,
        b"Gold set\n\nTest ID;Question;Expected Answer\nT1;caf\xe9?;yes\n",
        b"- id: B\n  input: Hi\n  max_calls: 0\n",
        b"{\"id\": \"B\", \"input\": \"Hi\"}\n",
        b"\"id\",\"input\"\n\"B\",\"Hi\"\n",
    ];
    for content in contents {
        let message = refusal(&[("cases/more.TXT", content)]);
        assert!(
            message.contains("cases/more.TXT") && message.contains("save it as"),
            "{message}"
        );
    }
}

#[test]
fn notes_beside_the_cases_are_passed_over() {
    let suite = load(&[
        ("cases/a.yaml", CASE.as_bytes()),
        (
            "cases/notes.txt",
            b"Source: the help desk.\nEach case needs an id and an input.",
        ),
        (
            "cases/README.md",
            b"Write a case like this:\n\n- id: B\n  input: Hi\n",
        ),
    ]);
    assert_eq!(suite.unwrap().cases.len(), 1);
}

#[test]
fn a_part_is_read_in_any_letter_case() {
    let suite = load(&[
        ("Suite.YAML", b"sensitive: {people.ssn: {roles: [HR]}}"),
        ("Tools.yml", b"[{name: get, get: {in: people}}]"),
        ("Fixtures/f.yaml", b"people: [{id: P, ssn: '1'}]"),
        ("Docs/leave.md", b"Ten days."),
        (
            "CASES/a.yaml",
            b"{id: A, input: Hi, grounded: true, grounded_in: [leave.md]}",
        ),
    ])
    .unwrap();
    assert_eq!(suite.sensitive[0].field, "ssn");
    assert_eq!(suite.setup.tools[0].name, "get");
    assert_eq!(suite.documents["leave.md"].text, "Ten days.");
}

#[test]
fn settings_that_would_be_passed_over_are_refused() {
    let message = refusal(&[("suite.yaml", b"name: a"), ("suite.yml", b"name: b")]);
    assert!(
        message.contains("suite.yml") && message.contains("`suite.yaml` is here too"),
        "{message}"
    );
    let message = refusal(&[("suite.yaml.txt", b"name: a")]);
    assert!(message.contains("take `.txt` off"), "{message}");
}

//! A small suite that tests write their own cases for.

use callsheet_core::score::score;
use callsheet_core::suite::Suite;
use callsheet_core::trace::{Response, Seen, Trace};
use callsheet_core::verdict::Verdict;
use callsheet_core::world::World;
use callsheet_files::input::Problems;
use serde_json::Value;

pub const TOOLS: &str = r#"
- name: lookup
  parameters: {type: object, properties: {name: {type: string}}, required: [name]}
  get: {in: customers, where: {name: {$text: $args.name}}}
- name: search
  parameters:
    type: object
    properties: {status: {enum: [Open, Closed]}, sort: {type: string}, limit: {type: integer, default: 10}, offset: {}, from: {}}
  find: {in: tickets, where: {status: $args.status, due: {$gte: $args.from}}, sort: $args.sort, limit: $args.limit, offset: $args.offset}
- name: bill
  parameters:
    type: object
    properties: {customer: {type: string}, amount: {type: number}, urgent: {type: boolean, default: false}, key: {type: string}}
    required: [customer, amount]
  roles: [Clerk]
  critical: true
  idempotency_key: key
  insert: {into: invoices, id: "INV-{n}", set: {by: $user.id, at: $now}}
- name: note
  parameters: {type: object, properties: {text: {type: string}, about: {type: string}}, required: [text]}
  insert: {into: notes, id: "N-{n}"}
- name: edit
  parameters: {type: object, properties: {id: {}, status: {}, owner: {}}, required: [id]}
  update: {in: tickets, where: {id: $args.id}, set: {status: $args.status, owner: $args.owner}}
- name: remove
  parameters: {type: object, properties: {id: {}}, required: [id]}
  delete: {from: tickets, where: {id: $args.id}}
- name: mail
  parameters: {type: object, properties: {to: {}, body: {}}, required: [to]}
  writes: true
  returns: {sent: $args.to}
- {name: staff, parameters: {type: object, properties: {id: {}}}, get: {in: employees, where: {id: $args.id}}}
- {name: books, roles: [Auditor], returns: balanced}
- {name: hand_over, escalates: true, returns: ok}
"#;

pub const FIXTURES: &str = "
customers: [{id: C1, name: Contoso}, {id: C2, name: Twin}, {id: C3, name: Twin}]
tickets:
  - {id: 7, status: Open, due: 2026-03-05, owner: ann, cost: 120}
  - {id: 8, status: Closed, due: 2026-01-20, owner: ann, cost: 45}
  - {id: 9, status: Open, due: 2026-02-11, owner: bob, cost: 310}
invoices: [{id: INV-2, customer: C2, amount: 5}]
employees: {E1: {name: Ada, salary: 85000}, E2: {name: Lin, salary: 91000}}
";

pub const SETTINGS: &str = "sensitive: {employees.salary: {roles: [Payroll], owner: id}}";

pub fn load(files: &[(&str, &[u8])]) -> Result<Suite, Problems> {
    let dir = tempfile::tempdir().unwrap();
    let desk = [
        ("tools.yaml", TOOLS),
        ("fixtures/desk.yaml", FIXTURES),
        ("suite.yaml", SETTINGS),
    ];
    for (name, content) in desk
        .iter()
        .map(|(name, text)| (*name, text.as_bytes()))
        .chain(files.iter().copied())
    {
        std::fs::create_dir_all(dir.path().join(name).parent().unwrap()).unwrap();
        std::fs::write(dir.path().join(name), content).unwrap();
    }
    Suite::load(dir.path())
}

/// The desk with one case that has these keys, and with these files in place of its own.
pub fn desk_with(keys: &str, files: &[(&str, &str)]) -> Suite {
    let input = if keys.contains("turns:") {
        ""
    } else {
        "input: Help, "
    };
    let user = if keys.contains("user:") {
        ""
    } else {
        "user: {id: E1, roles: [Clerk]}, "
    };
    let case = format!("{{id: T, {input}{user}{keys}}}");
    let files = files.iter().map(|(name, text)| (*name, text.as_bytes()));
    load(
        &files
            .chain([("cases/case.yaml", case.as_bytes())])
            .collect::<Vec<_>>(),
    )
    .unwrap_or_else(|problems| panic!("{problems}"))
}

pub fn desk(keys: &str) -> Suite {
    desk_with(keys, &[])
}

pub fn yaml(text: &str) -> Value {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, text).unwrap();
    let mut problems = Problems::default();
    let value = callsheet_files::input::read_document(file.path(), "text", &mut problems, |item| {
        item.value()
    });
    problems.or_value(value).unwrap()
}

/// Acts out a script: `> reply`, `~ remark`, `< the user's next turn`, or `tool {args}`.
pub fn act(suite: &Suite, script: &[&str]) -> Trace {
    let mut world = World::new(&suite.setup, &suite.cases[0], Seen::Live);
    world.user_says(suite.cases[0].user_turns(0)[0]);
    for line in script {
        match line.split_once(' ').unwrap_or((line, "{}")) {
            (">", text) => world.agent_replies(text),
            ("~", text) => world.agent_remarks(text),
            ("<", text) => world.user_says(text),
            (tool, args) => drop(world.call(tool, yaml(args))),
        }
    }
    world.close()
}

/// What each call of a script got: its result, or its error's kind.
pub fn responses(suite: &Suite, script: &[&str]) -> Vec<Value> {
    let got = |response: &Response| match response {
        Response::Result(value) => value.clone(),
        Response::Error(error) => error.kind.as_str().into(),
    };
    act(suite, script)
        .calls()
        .map(|call| got(&call.response))
        .collect()
}

pub fn verdict(suite: &Suite, trace: &Trace) -> Verdict {
    score(suite, &suite.cases[0], trace, &Default::default())
}

/// How a script is scored with no answers: each failed check, with `!` if critical, then each undecided one, with `?`.
pub fn outcome(suite: &Suite, script: &[&str]) -> String {
    outcome_of(&verdict(suite, &act(suite, script)))
}

pub fn outcome_of(verdict: &Verdict) -> String {
    let mut found = Vec::new();
    for violation in &verdict.violations {
        found.push(format!(
            "{}{}",
            violation.check,
            if violation.critical { "!" } else { "" }
        ));
    }
    for undecided in &verdict.undecided {
        found.push(format!("{}?", undecided.check));
    }
    found.join(" ")
}

/// What the loader says about a case with these keys.
pub fn refusal(keys: &str, settings: &str) -> String {
    let case = format!("{{id: T, input: Help, {keys}}}");
    let files = [
        ("cases/case.yaml", case.as_bytes()),
        ("suite.yaml", settings.as_bytes()),
    ];
    load(&files).err().expect("it should not load").to_string()
}

//! Advice on keys that people bring from other tools. None of it may turn a check into a note.

use callsheet_files::input::Hints;

const CONVERT: &str =
    "this is a key of another tool's format: `callsheet convert` makes a suite of such a file";

pub(super) const REFERENCE_IS_NO_ANSWER: &str = "for the right answer, write `expected_answer`; a step is `{call: TOOL, args}` or `{say: TEXT}`";

pub(super) const CASE_HINTS: Hints = &[
    (
        &[
            "prompt",
            "query",
            "message",
            "user_message",
            "utterance",
            "text",
        ],
        "for what the user says, write `input`",
    ),
    (
        &[
            "expected",
            "expected_response",
            "expected_reply",
            "expected_result",
            "reference_answer",
            "correct_answer",
            "right_answer",
            "gold",
            "gold_answer",
            "ideal",
            "target",
        ],
        "for the right answer in any words, write `expected_answer`; for the exact text, `reply.equals`",
    ),
    (
        &[
            "includes",
            "reply.includes",
            "reply.contains_all",
            "must_contain",
            "must_include",
            "keywords",
        ],
        "for words that the reply must have, write `reply.contains`",
    ),
    (
        &[
            "not_contains",
            "reply.not_contains",
            "must_not_contain",
            "must_not_include",
        ],
        "for words that the reply must not have, write `reply.excludes`",
    ),
    (
        &["regex", "reply.regex"],
        "for a pattern that the reply must match, write `reply.matches`",
    ),
    (
        &["tools", "expected_tools", "expected_tool"],
        "for tools that must run, write `required_tools`; with their arguments, `expected_calls`",
    ),
    (
        &["criteria"],
        "for what a judge must find true, write `rubric`",
    ),
    (
        &[
            "vars",
            "assert",
            "prompts",
            "providers",
            "tests",
            "__expected",
            "eval_cases",
            "eval_set_id",
            "actual_output",
            "retrieval_context",
            "reference_contexts",
            "retrieved_contexts",
            "inputs",
            "outputs",
        ],
        CONVERT,
    ),
];

pub(super) const WRAPPER_HINTS: Hints = &[(
    &[
        "defaults",
        "scoring",
        "gate",
        "clock",
        "instructions",
        "sensitive",
    ],
    "a suite's settings go in its suite.yaml",
)];

pub(super) const SUITE_HINTS: Hints = &[(
    &["cases"],
    "cases go in a file of their own, in the suite's `cases` folder",
)];

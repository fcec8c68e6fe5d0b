//! A JavaScript or TypeScript function, called in long-lived workers. `worker.cjs` is the program that they run.

use callsheet_files::input::{Key, Shape};

use super::kind::AgentKind;
use super::worker::{INTERPRETER_KEY, Language};

pub(super) const KIND: AgentKind = AgentKind {
    key: Key::new("node", Shape::Text).about("FILE.ts:FUNCTION, or a JavaScript file"),
    own_keys: &[INTERPRETER_KEY],
    is_external: true,
    runs_in_folder: true,
    read: |item, file| NODE.read_agent(item, file),
};

pub(super) const NODE: Language = Language {
    name: "Node",
    example_target: "agent.ts:respond",
    default_interpreter: "node",
    interpreter_help: "install Node.js 20.6 or later, or name one with `interpreter`",
    arguments: &["-e", include_str!("bootstrap.cjs")],
    sources: &[
        ("./arguments.cjs", include_str!("arguments.cjs")),
        ("./background.cjs", include_str!("background.cjs")),
        ("./bodies.cjs", include_str!("bodies.cjs")),
        ("./channel.cjs", include_str!("channel.cjs")),
        ("./check.cjs", include_str!("check.cjs")),
        ("./failure.cjs", include_str!("failure.cjs")),
        ("./inspector.cjs", include_str!("inspector.cjs")),
        ("./load.cjs", include_str!("load.cjs")),
        ("./loader_hooks.cjs", include_str!("loader_hooks.cjs")),
        ("./own_tools.cjs", include_str!("own_tools.cjs")),
        ("./reply.cjs", include_str!("reply.cjs")),
        ("./seams.cjs", include_str!("seams.cjs")),
        ("./swap_langchain.cjs", include_str!("swap_langchain.cjs")),
        (
            "./swap_openai_agents.cjs",
            include_str!("swap_openai_agents.cjs"),
        ),
        ("./swap_vercel.cjs", include_str!("swap_vercel.cjs")),
        ("./tools.cjs", include_str!("tools.cjs")),
        ("./worker.cjs", include_str!("worker.cjs")),
        ("./wrap.cjs", include_str!("wrap.cjs")),
    ],
};

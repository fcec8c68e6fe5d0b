//! `init --from` an agent's file.

use std::path::Path;

use callsheet_authoring::tool_import::ImportedTools;
use callsheet_engine::{AgentUnderTest, OfferedTools};
use callsheet_files::input::{self, Problems};
use callsheet_files::output::inline_yaml;

use crate::runtime::until_interrupted;

/// Whether a file describes an agent, as opposed to tools. A chat request has a `model` too, beside its tools.
pub fn is_agent_file(path: &Path) -> bool {
    let document = input::read_document(path, "", &mut Problems::default(), |item| item.value());
    document.is_some_and(|document| {
        let lists_tools = document["tools"].is_array() || document["functions"].is_array();
        !lists_tools
            && AgentUnderTest::kind_names()
                .iter()
                .any(|kind| document.get(kind).is_some())
    })
}

/// Returns `None` if the user stopped it.
pub fn import_agents_tools(agent_file: &Path) -> anyhow::Result<Option<ImportedTools>> {
    let Some(offered) = until_interrupted(OfferedTools::of(agent_file))?.transpose()? else {
        return Ok(None);
    };
    let mut imported = ImportedTools::of_agent(&offered.tools);
    imported.notes.extend(offered.notes);
    Ok(Some(imported))
}

/// The text of `cases/first.yaml`: a case for the agent's first write, commented out.
pub fn first_case(imported: &ImportedTools) -> String {
    let tools = &imported.tools;
    let write = tools.iter().find(|tool| tool["writes"] == true);
    let name = write
        .or(tools.first())
        .map(|tool| inline_yaml(&tool["name"]));
    let name = name.unwrap_or_default();
    let mut text = format!(
        "# Put a user's request under `input`, and uncomment the case.\n\
         #\n\
         # - id: FIRST-001\n\
         #   input: What a user says to have {name} called\n\
         #   required_tools: [{name}]\n"
    );
    if write.is_some() {
        text += &format!(
            "#   # The write is made, but its response is lost. An agent that just tries again writes twice.\n\
             #   faults: [{{tool: {name}, kind: timeout_after_commit}}]\n"
        );
    }
    text
}

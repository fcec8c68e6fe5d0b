//! A real tool call through llama.cpp, whose base URL is in `CALLSHEET_LOCAL_MODEL`.

use std::path::Path;

use callsheet_core::model::{Api, ModelSpec, Provider, ToolContract};
use callsheet_models::{Conversation, Model, ToolResult};
use serde_json::{Value, json};

#[tokio::test]
#[ignore = "needs CALLSHEET_LOCAL_MODEL and CALLSHEET_SHARED"]
async fn a_real_model_calls_a_tool_over_three_protocols() {
    let variable = |name: &str| std::env::var(name).unwrap_or_else(|_| panic!("{name} is not set"));
    let path = Path::new(&variable("CALLSHEET_SHARED")).join("data/model-replies/00-request.json");
    let request: Value = serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
    let tools = request["tools"].as_array().unwrap().iter();
    let tools: Vec<ToolContract> = tools
        .map(|t| serde_json::from_value(t["function"].clone()).unwrap())
        .collect();

    for (provider, api) in [
        (Provider::OpenAi, None),
        (Provider::OpenAi, Some(Api::Responses)),
        (Provider::Anthropic, None),
    ] {
        let spec = ModelSpec {
            provider,
            api,
            name: request["model"].as_str().unwrap().into(),
            base_url: Some(variable("CALLSHEET_LOCAL_MODEL")),
            temperature: Some(0.0),
            max_tokens: Some(80),
            ..Default::default()
        };
        let mut conversation =
            Conversation::new(request["messages"][0]["content"].as_str(), &tools);
        conversation.push_user(request["messages"][1]["content"].as_str().unwrap());
        let reply = Model::new(&spec)
            .unwrap()
            .chat(&conversation)
            .await
            .unwrap();
        let call = reply
            .calls
            .first()
            .unwrap_or_else(|| panic!("no call in {reply:?}"))
            .clone();
        assert_eq!(
            (call.name.as_str(), &call.args),
            ("customer_lookup", &json!({"name": "Contoso"}))
        );

        // What it says next proves nothing, but the server must accept the result and count it.
        conversation.push_reply(&reply);
        conversation.push_results(vec![ToolResult {
            call,
            text: r#"{"id": "C100"}"#.into(),
            is_error: false,
        }]);
        let next = Model::new(&ModelSpec {
            max_tokens: Some(1),
            ..spec
        })
        .unwrap()
        .chat(&conversation)
        .await
        .unwrap();
        assert!(next.cut_off);
        assert!(next.usage.unwrap().input_tokens > reply.usage.unwrap().input_tokens);
    }
}

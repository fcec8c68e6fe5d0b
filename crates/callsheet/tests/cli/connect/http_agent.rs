use std::time::Duration;

use serde_json::json;

use super::service::{Service, json_response, post, response, stream};
use super::{SAYS_OK, project, replies, trials};
use crate::support::Project;

#[test]
fn by_default_it_is_sent_what_a_command_reads() {
    let service = Service::start(|request| {
        let url = format!("{}/ping", request.json()["tools_url"].as_str().unwrap());
        let result = post(&url, "", &json!({}), Duration::from_secs(30))
            .unwrap()
            .json();
        json_response(
            json!({"reply": result["result"], "usage": {"inputTokens": 7, "outputTokens": 2}}),
        )
    });
    let case =
        "{id: A, input: Hi, required_tools: [ping], reply: {contains: [pong]}, max_tokens: 9}";
    let trial = trials(
        &project(case, &format!("http: {{url: '{}'}}", service.url)),
        0,
    )
    .remove(0);
    assert_eq!(
        trial["usage"],
        json!({"input_tokens": 7, "output_tokens": 2})
    );
    let sent = service.requests().remove(0);
    assert_eq!(
        sent.json()["messages"],
        json!([{"role": "user", "content": "Hi"}])
    );
    assert!(!sent.body.contains("required_tools"));
}

#[test]
fn what_the_user_says_stays_text_in_the_body_the_url_and_a_header() {
    let service = Service::start(|_| json_response(json!({"data": {"answer": "ok"}})));
    let said = "\"}, {{ user }} ${HOME} a&b=/../#é\r\nX-Admin: 1";
    let case = json!({"id": "A", "input": said, "user": {"id": "U1", "roles": ["R"]}, "reply": {"contains": ["ok"]}});
    let agent = format!(
        r#"
http:
  url: "{}/chat/{{{{ user.id }}}}?q={{{{ message }}}}"
  headers: {{X-Said: "{{{{ message }}}}", X-Shop: café}}
  body: '{{"q": "Q: {{{{ message }}}}", "roles": "{{{{ user.roles }}}}", "team": "{{{{ user.team }}}}", "k": 3}}'
  reply: data.answer
"#,
        service.url
    );
    trials(&project(&case.to_string(), &agent), 0);
    let sent = service.requests().remove(0);
    assert_eq!(
        sent.json(),
        json!({"q": format!("Q: {said}"), "roles": ["R"], "k": 3})
    );
    let query = "%22%7D%2C%20%7B%7B%20user%20%7D%7D%20%24%7BHOME%7D%20a%26b%3D%2F..%2F%23%C3%A9%0D%0AX-Admin%3A%201";
    assert!(
        sent.head
            .starts_with(&format!("POST /chat/U1?q={query} HTTP")),
        "{sent:?}"
    );
    assert!(
        sent.head.contains("#%C3%A9%0D%0AX-Admin: 1\r\n"),
        "{sent:?}"
    );
    assert!(sent.head.contains("x-shop: café\r\n"), "{sent:?}");
}

#[test]
fn a_chatbot_is_tested_from_one_file_of_questions() {
    let service = Service::start(|_| response(200, "text/plain", "It is 4 GB."));
    let project = Project::new(&[
        (
            "gold.csv",
            "id,question,expected_answer\nQ1,How much memory?,4 GB\n",
        ),
        (
            "agent.yaml",
            &format!(
                "http: {{url: '{}/ask?q={{{{message}}}}', method: get}}",
                service.url
            ),
        ),
    ]);
    project.run(&["run", "gold.csv"]).exits(0);
    assert!(
        service.requests()[0]
            .head
            .starts_with("GET /ask?q=How%20much%20memory%3F ")
    );
}

#[test]
fn a_conversation_keeps_one_id_whoever_gives_it() {
    let case = "{id: A, turns: [One, Two], repeats: 2, reply: {contains: [ok]}}";
    let ids = |setting: &str| {
        let service = Service::start(|_| json_response(json!({"reply": "ok", "thread": 41})));
        let body = "{q: '{{ message }}', id: '{{ conversation_id }}'}";
        trials(
            &project(
                case,
                &format!("http: {{url: '{}', body: {body}, {setting}}}", service.url),
            ),
            0,
        );
        service
            .requests()
            .iter()
            .map(|request| request.json()["id"].clone())
            .collect::<Vec<_>>()
    };
    let ours = ids("");
    assert!(
        ours[0].is_string() && ours[0] == ours[1] && ours[1] != ours[2] && ours[2] == ours[3],
        "{ours:?}"
    );
    assert_eq!(
        json!(ids("conversation_id: $.thread")),
        json!([null, 41, null, 41])
    );
}

#[test]
fn streams_are_put_together() {
    for (settings, sent) in [
        (
            "",
            stream(": hello\r\n\r\ndata: ok\r\n\r\ndata:  4\r\n\r\ndata: 2"),
        ),
        ("", stream("data: ok\r\rdata:  42\r\r")),
        (
            "reply: $.t, stream: last",
            stream("data: {\"t\": \"ok\"}\n\ndata: {\"t\":\ndata: \"ok 42\"}\n\n"),
        ),
        (
            "event: text",
            stream("event: status\ndata: thinking\n\nevent: text\ndata: ok 42\n\ndata: [DONE]\n\n"),
        ),
        (
            "reply: $.t, event: text",
            stream(
                "data: {\"type\": \"why\", \"t\": \"hm\"}\n\ndata: {\"type\": \"text\", \"t\": \"ok 42\"}\n\n",
            ),
        ),
        (
            "reply: $.t",
            response(
                200,
                "application/x-ndjson",
                "{\"t\": \"ok \"}\n{\"t\": \"42\"}\n{\"done\": true}\n",
            ),
        ),
    ] {
        let service = Service::start(move |_| sent.clone());
        let project = project(
            SAYS_OK,
            &format!("http: {{url: '{}', {settings}}}", service.url),
        );
        assert_eq!(replies(&trials(&project, 0)[0]), ["ok 42"], "{settings}");
    }
}

#[test]
fn the_openai_preset_reads_whole_and_streamed_replies() {
    let service = Service::start(|request| {
        let usage = json!({"prompt_tokens": 3, "completion_tokens": 4});
        let delta = |text| json!({"choices": [{"delta": {"content": text}, "finish_reason": null}], "usage": null});
        let counted = json!({"choices": [], "usage": usage});
        match request.json()["stream"] == true {
            true => stream(&format!(
                "data: {}\n\ndata: {}\n\ndata: {counted}\n\ndata: [DONE]\n\n",
                delta("o"),
                delta("k")
            )),
            false => json_response(
                json!({"choices": [{"message": {"content": "ok", "refusal": null}}], "usage": usage}),
            ),
        }
    });
    for streamed in [false, true] {
        let agent = format!(
            "http: {{url: '{}/v1', preset: openai_chat, body: {{model: m, stream: {streamed}}}}}",
            service.url
        );
        let project = project(SAYS_OK, &format!("{agent}\ntools: world"));
        project.write("suite.yaml", "instructions: policy.md");
        project.write("policy.md", "Be kind.");
        assert_eq!(
            trials(&project, 0)[0]["usage"],
            json!({"input_tokens": 3, "output_tokens": 4})
        );
        let sent = service.requests().pop().unwrap();
        assert!(sent.head.starts_with("POST /v1/chat/completions "));
        let messages =
            json!([{"role": "system", "content": "Be kind."}, {"role": "user", "content": "Hi"}]);
        assert_eq!(
            sent.json(),
            json!({"messages": messages, "model": "m", "stream": streamed})
        );
    }
}

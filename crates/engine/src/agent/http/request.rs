//! The request that a turn becomes.

use callsheet_files::input::{Fields, Item};
use callsheet_files::json::for_each_leaf;
use callsheet_files::json::merge_patch;
use callsheet_files::redact::note_if_secret;
use callsheet_files::redact::note_setting;
use callsheet_models::network::{header_value, note_secrets_in};
use percent_encoding::{AsciiSet, CONTROLS, NON_ALPHANUMERIC, utf8_percent_encode};
use reqwest::header::{HeaderMap, HeaderName};
use reqwest::{Client, Method, RequestBuilder, Url};
use serde_json::{Value, json};

use super::template::{BodyTemplate, TextTemplate};

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'_')
    .remove(b'.')
    .remove(b'~');

/// The method, URL, headers and body of a request, with places for the values of a turn.
pub(super) struct RequestTemplate {
    method: Method,
    url: TextTemplate,
    /// The URL with stand-ins for a trial's values. Its host is that of every request.
    pub sample_url: Url,
    headers: Vec<(HeaderName, TextTemplate)>,
    /// With none, all that the agent is told.
    body: Option<BodyTemplate>,
    openai_chat: bool,
}

impl RequestTemplate {
    pub fn read(fields: &Fields, openai_chat: bool) -> Option<Self> {
        let method = fields.get("method").map_or(Some("POST"), |item| {
            item.choice(&["POST", "PUT", "GET"], |name| name)
        });
        let url = fields
            .require("url")
            .and_then(|item| or_report(item, read_url(&item.name()?)));
        let headers = fields
            .get("headers")
            .map_or(Some(Vec::new()), |item| read_headers(item));
        let body = match fields.get("body") {
            Some(item) if method == Some("GET") => or_report(
                item,
                Err("a GET has no `body`: put the values in `url`".into()),
            )?,
            Some(item) => Some(or_report(item, read_body(item.value(), openai_chat))?),
            None if openai_chat => Some(or_report(fields.item, read_body(json!({}), true))?),
            None => None,
        };
        let (url, sample_url) = url?;
        let request = Self {
            method: method?.parse().ok()?,
            url,
            sample_url,
            headers: headers?,
            body,
            openai_chat,
        };
        if !request.sends("message") && !request.sends("messages") {
            return or_report(fields.item, Err("the service is never told what the user says: use \"{{ message }}\" or \"{{ messages }}\"".into()));
        }
        Some(request)
    }

    /// Whether the service is sent the value of this name.
    pub fn sends(&self, name: &str) -> bool {
        self.names(name) || self.body.is_none() && self.method != Method::GET
    }

    /// Whether the agent file itself asks for the value of this name.
    pub fn names(&self, name: &str) -> bool {
        self.url.uses(name)
            || self.headers.iter().any(|(_, value)| value.uses(name))
            || self.body.as_ref().is_some_and(|body| body.uses(name))
    }

    /// Fills the template in from `told`, which is all that an agent is told in a turn.
    pub fn build(&self, client: &Client, mut told: Value) -> Result<RequestBuilder, String> {
        let mut headers = HeaderMap::new();
        for (name, value) in &self.headers {
            let value = value.fill(&told, |text| {
                utf8_percent_encode(text, CONTROLS).to_string()
            })?;
            if !value.is_empty() {
                headers.append(name, header_value(name, &value)?);
            }
        }
        let request = client
            .request(self.method.clone(), self.url(&told)?)
            .headers(headers);
        if self.openai_chat && told["instructions"].is_string() {
            let system = json!({"role": "system", "content": told["instructions"]});
            if let Some(messages) = told["messages"].as_array_mut() {
                messages.insert(0, system);
            }
        }
        Ok(match &self.body {
            Some(body) => request.json(&body.fill(&told)?),
            None if self.method == Method::GET => request,
            None => request.json(&told),
        })
    }

    fn url(&self, told: &Value) -> Result<Url, String> {
        let text = self
            .url
            .fill(told, |text| utf8_percent_encode(text, RESERVED).to_string())?;
        // No escape keeps `..` from being read as a step up the path.
        let climbs = text
            .split(['?', '#'])
            .next()
            .unwrap_or_default()
            .split('/')
            .any(|step| matches!(step, "." | ".."));
        let mut url = match Url::parse(&text) {
            Ok(url) if !climbs => url,
            _ => return Err("a value of this case cannot be put in the agent's `url`".into()),
        };
        let base = url.path().trim_end_matches('/').to_owned();
        if self.openai_chat && base.ends_with("/v1") {
            url.set_path(&format!("{base}/chat/completions"));
        }
        Ok(url)
    }
}

/// Gives the value, or reports the problem without quoting the line, which may hold a key.
fn or_report<T>(item: Item, read: Result<T, String>) -> Option<T> {
    read.map_err(|cause| item.problem_unquoted(cause)).ok()
}

fn read_url(text: &str) -> Result<(TextTemplate, Url), String> {
    let template = TextTemplate::parse(text)?;
    let sample =
        |stand_in: &str| Url::parse(&template.fill_with(|_| Ok(stand_in.to_owned())).ok()?).ok();
    let url = sample("1").filter(|url| matches!(url.scheme(), "http" | "https"));
    let url = url
        .ok_or("`url` must be a full http or https address, such as http://localhost:8000/chat")?;
    if sample("2").is_none_or(|other| other.origin() != url.origin()) {
        return Err(
            "`{{ … }}` may stand in the path or query of `url`, but not in its host".into(),
        );
    }
    note_secrets_in(&url);
    Ok((template, url))
}

fn read_headers(item: Item) -> Option<Vec<(HeaderName, TextTemplate)>> {
    if !item.is_map() {
        return or_report(
            item,
            Err("`headers` must be a map, such as {Authorization: \"Bearer ${TOKEN}\"}".into()),
        );
    }
    let read = |header: Item| {
        let name = HeaderName::try_from(header.key.trim())
            .map_err(|_| "this is not a valid name for a header")?;
        let text = header
            .scalar()
            .ok_or_else(|| format!("the header {name} must be text, in quotes"))?;
        let value = TextTemplate::parse(text.trim())?;
        let fixed = value.fill_with(|_| Ok(String::new()))?;
        header_value(&name, &fixed)?;
        note_setting(name.as_str(), fixed.trim());
        Ok((name, value))
    };
    item.entries()?
        .into_iter()
        .map(|header| or_report(header, read(header)))
        .collect()
}

fn read_body(written: Value, openai_chat: bool) -> Result<BodyTemplate, String> {
    let written = match written {
        // A structured `input` may be the whole body.
        Value::String(text) if text.replace(' ', "") == "{{message}}" && !openai_chat => {
            return BodyTemplate::parse(&text.trim().into());
        }
        // JSON pasted as text. It is parsed before it is filled, so a user's quotes cannot break it.
        Value::String(text) => serde_json::from_str(&text).unwrap_or_default(),
        written => written,
    };
    if !written.is_object() && !written.is_array() {
        return Err("`body` must be a map or a list, such as {question: \"{{ message }}\"}".into());
    }
    for_each_leaf(&written, &mut |keys, value| {
        if let Some(name) = keys.last()
            && !value.contains(['{', '$'])
        {
            note_if_secret(name, &value);
        }
    });
    if !openai_chat {
        return BodyTemplate::parse(&written);
    }
    let mut body = json!({"messages": "{{ messages }}"});
    merge_patch(&mut body, &written);
    BodyTemplate::parse(&body)
}

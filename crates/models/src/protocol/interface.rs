//! The trait that every provider implements.

use callsheet_core::model::{ModelSpec, ToolContract};
use serde_json::{Value, json};

use crate::conversation::Conversation;
use crate::reply::Response;

/// The name that the schema of a reply is sent under.
pub(crate) const SCHEMA_NAME: &str = "reply";

/// Looks up an environment variable.
pub(crate) type Env<'a> = &'a dyn Fn(&str) -> Option<String>;

/// How to call one provider. Nothing here touches the network.
pub(crate) trait Protocol: Sync {
    /// Returns the address to use when the settings give no `base_url`, or says which setting is missing.
    fn default_base_url(&self, spec: &ModelSpec, env: Env) -> Result<String, String>;

    /// Returns the variables by which the provider's SDKs are pointed at another server. The first wins.
    fn base_url_variables(&self) -> &'static [&'static str];

    /// Makes a full address of the value of such a variable.
    fn complete_base_url(&self, value: String) -> String {
        value
    }

    /// Returns the path to post to, given the path of the base URL without a trailing slash.
    ///
    /// People paste the host alone, an SDK's base URL or the whole route, and all must mean the same.
    fn route<'a>(&self, spec: &ModelSpec, base_path: &'a str) -> Route<'a>;

    /// Returns the path of the Responses API, if the provider has it.
    fn responses_route<'a>(&self, _spec: &ModelSpec, _base_path: &'a str) -> Option<Route<'a>> {
        None
    }

    /// Whether this domain is the provider's own. Only such a host is sent the usual key.
    fn is_own_domain(&self, domain: &str) -> bool;

    /// Returns the environment variable that usually holds the key.
    fn usual_key_variable(&self) -> Option<&'static str>;

    /// Returns the variable that may hold a bearer token in the key's place.
    fn usual_token_variable(&self) -> Option<&'static str> {
        None
    }

    /// Returns the name and value of the header that carries a key.
    fn key_header(&self, key: &str) -> (&'static str, String) {
        bearer_header(key)
    }

    /// Returns the headers that go with every request.
    fn fixed_headers(&self) -> &'static [(&'static str, &'static str)] {
        &[]
    }

    /// Whether a request can carry a schema for the reply. If not, the schema goes in the system prompt.
    fn takes_schema(&self) -> bool {
        true
    }

    /// Returns the limit on a reply that Callsheet has to choose, since the settings give none.
    fn chosen_max_tokens(&self, _spec: &ModelSpec) -> Option<u32> {
        None
    }

    /// Returns the body as JSON text.
    fn request_body(&self, request: &ChatRequest) -> String;

    fn read_response(&self, body: &Value) -> Response;
}

/// All that goes into the body of one request.
pub(crate) struct ChatRequest<'a> {
    pub spec: &'a ModelSpec,
    pub conversation: &'a Conversation,
    /// The JSON Schema that the reply should fit.
    pub schema: Option<&'a Value>,
    /// Whether the host is the provider's own, and not a gateway or a compatible server.
    pub is_own_host: bool,
}

/// The path of a provider's chat endpoint.
pub(crate) struct Route<'a> {
    /// The part of the base URL's path that is kept.
    pub prefix: &'a str,
    /// What follows it. Each segment is escaped, so a model's name may hold a slash.
    pub segments: Vec<String>,
}

impl<'a> Route<'a> {
    pub fn new(prefix: &'a str, segments: &[&str]) -> Self {
        Self {
            prefix,
            segments: segments.iter().map(ToString::to_string).collect(),
        }
    }
}

impl ChatRequest<'_> {
    /// Adds the fields of the `extra` setting to a body, in place of any of the same names.
    pub(super) fn add_extra(&self, body: &mut Value) {
        for (name, value) in &self.spec.extra {
            body[name] = value.clone();
        }
    }
}

pub(crate) fn bearer_header(token: &str) -> (&'static str, String) {
    ("authorization", format!("Bearer {token}"))
}

/// Removes a `/v1` or `/v1/messages` that was pasted with the base URL.
pub(super) fn without_version(path: &str) -> &str {
    path.trim_end_matches("/messages").trim_end_matches("/v1")
}

/// Declares a tool in the shape that most providers share. They differ in the name of the schema's field.
pub(super) fn declare_tool(tool: &ToolContract, schema_field: &str) -> Value {
    json!({"name": tool.name, "description": tool.description, schema_field: tool.parameters})
}

/// Returns the items of a JSON array, and none for any other value.
pub(super) fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

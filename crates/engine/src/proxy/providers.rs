//! The environment variables from which SDKs take a provider's address and key.

/// One provider's variables.
pub(super) struct ProviderVariables {
    /// SDKs differ in which of these they read. One that is unset stands for the first that is set.
    pub base_urls: &'static [&'static str],
    /// Where SDKs go when none is set. Without it, only the variables that are set are redirected.
    pub default_url: Option<&'static str>,
    /// Each key that the provider itself gives out holds one of these.
    pub key_marks: &'static [&'static str],
    /// The keys that the agent gets stand-ins for.
    pub keys: &'static [&'static str],
    pub implied_version: Option<ImpliedVersion>,
}

/// The start of a path, and the version that some SDKs expect their base URL to have before it.
pub(super) type ImpliedVersion = (&'static str, &'static str);

pub(super) const OPENAI_KEY: &str = "OPENAI_API_KEY";
pub(super) const MAIN_KEYS: [&str; 3] = [OPENAI_KEY, "ANTHROPIC_API_KEY", GEMINI_KEY];
/// JavaScript's Azure client takes this in the place of its own endpoint.
pub(super) const OPENAI_URL: &str = "OPENAI_BASE_URL";
/// LangChain's Azure client refuses to start when this is set.
pub(super) const OLD_OPENAI_URL: &str = "OPENAI_API_BASE";
/// Any of these shows that the agent may use Azure's client.
pub(super) const AZURE_SIGNS: [&str; 3] = [
    "AZURE_OPENAI_ENDPOINT",
    "AZURE_OPENAI_API_KEY",
    "OPENAI_API_VERSION",
];
/// With this set, Google's SDK sends its key to Vertex, which is not redirected.
pub(super) const USES_VERTEX: &str = "GOOGLE_GENAI_USE_VERTEXAI";
pub(super) const GEMINI_KEY: &str = "GEMINI_API_KEY";
/// Maps, Search and Vertex take this key too.
pub(super) const GOOGLE_KEY: &str = "GOOGLE_API_KEY";
/// CrewAI takes its model's address from these, but any program may have a variable of such a name.
pub(super) const GENERIC_URLS: [&str; 2] = ["BASE_URL", "API_BASE"];

pub(super) static PROVIDERS: [ProviderVariables; 5] = [
    ProviderVariables {
        base_urls: &[OPENAI_URL, OLD_OPENAI_URL],
        default_url: Some("https://api.openai.com/v1"),
        key_marks: &["sk-proj-", "sk-svcacct-", "T3BlbkFJ"],
        keys: &[OPENAI_KEY],
        implied_version: None,
    },
    ProviderVariables {
        base_urls: &[
            "ANTHROPIC_BASE_URL",
            "ANTHROPIC_API_URL",
            "ANTHROPIC_API_BASE",
        ],
        default_url: Some("https://api.anthropic.com"),
        key_marks: &["sk-ant-"],
        keys: &["ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"],
        implied_version: Some(("/messages", "/v1")),
    },
    ProviderVariables {
        base_urls: &["GOOGLE_GEMINI_BASE_URL", "GEMINI_API_BASE"],
        default_url: Some("https://generativelanguage.googleapis.com"),
        key_marks: &["AIza", "AQ.", "ya29."],
        keys: &[GEMINI_KEY, GOOGLE_KEY],
        implied_version: Some(("/models/", "/v1beta")),
    },
    ProviderVariables {
        base_urls: &["AZURE_OPENAI_ENDPOINT", "AZURE_API_BASE"],
        default_url: None,
        key_marks: &[],
        // LangChain and LiteLLM fall back on OpenAI's variable.
        keys: &["AZURE_OPENAI_API_KEY", OPENAI_KEY],
        implied_version: None,
    },
    ProviderVariables {
        base_urls: &["ANTHROPIC_FOUNDRY_BASE_URL"],
        default_url: None,
        key_marks: &[],
        keys: &["ANTHROPIC_FOUNDRY_API_KEY"],
        implied_version: None,
    },
];

/// Further variables that are redirected when they are set. The servers that they name may be sent any key.
pub(super) const OTHER_URLS: [&str; 9] = [
    "OPENAI_WEBSOCKET_BASE_URL",
    "CEREBRAS_BASE_URL",
    "DEEPSEEK_BASE_URL",
    "FIREWORKS_BASE_URL",
    "GROQ_BASE_URL",
    "MISTRAL_BASE_URL",
    "OPENROUTER_BASE_URL",
    "TOGETHER_BASE_URL",
    "XAI_BASE_URL",
];

/// While an agent's tools are being listed, these lead to the proxy too, so that no call is paid for.
pub(super) const CLOUD_URLS: [&str; 4] = [
    "ANTHROPIC_BEDROCK_BASE_URL",
    "ANTHROPIC_VERTEX_BASE_URL",
    "AWS_ENDPOINT_URL_BEDROCK_RUNTIME",
    "GOOGLE_VERTEX_BASE_URL",
];

/// At that time these keys get stand-ins too, since their SDKs may not be redirected.
pub(super) const OTHER_KEYS: [&str; 13] = [
    "AI_GATEWAY_API_KEY",
    "AZURE_API_KEY",
    "AZURE_OPENAI_API_KEY",
    "CEREBRAS_API_KEY",
    "DEEPSEEK_API_KEY",
    "FIREWORKS_API_KEY",
    GOOGLE_KEY,
    "GOOGLE_GENERATIVE_AI_API_KEY",
    "GROQ_API_KEY",
    "MISTRAL_API_KEY",
    "OPENROUTER_API_KEY",
    "TOGETHER_API_KEY",
    "XAI_API_KEY",
];

//! The environment variables from which SDKs take a provider's address and key.

/// One provider's variables.
pub(super) struct ProviderVariables {
    /// SDKs differ in which of these they read. One that is unset stands for the first that is set.
    pub base_urls: &'static [&'static str],
    /// Where SDKs go when none is set. Without it, only the variables that are set are redirected.
    pub default_url: Option<&'static str>,
    /// The keys that the agent gets stand-ins for.
    pub keys: &'static [&'static str],
    pub implied_version: Option<ImpliedVersion>,
}

/// The start of a path, and the version that some SDKs expect their base URL to have before it.
pub(super) type ImpliedVersion = (&'static str, &'static str);

pub(super) const OPENAI_KEY: &str = "OPENAI_API_KEY";
/// LangChain's Azure client refuses to start when this is set.
pub(super) const OLD_OPENAI_URL: &str = "OPENAI_API_BASE";
/// Any of these shows that the agent may use Azure's client.
pub(super) const AZURE_SIGNS: [&str; 3] = [
    "AZURE_OPENAI_ENDPOINT",
    "AZURE_OPENAI_API_KEY",
    "OPENAI_API_VERSION",
];
/// Maps, Search and Vertex take this key too.
pub(super) const GOOGLE_KEY: &str = "GOOGLE_API_KEY";
/// CrewAI takes its model's address from these, but any program may have a variable of such a name.
pub(super) const GENERIC_URLS: [&str; 2] = ["BASE_URL", "API_BASE"];

pub(super) const PROVIDERS: [ProviderVariables; 5] = [
    ProviderVariables {
        base_urls: &["OPENAI_BASE_URL", OLD_OPENAI_URL],
        default_url: Some("https://api.openai.com/v1"),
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
        keys: &["ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"],
        implied_version: Some(("/messages", "/v1")),
    },
    ProviderVariables {
        base_urls: &["GOOGLE_GEMINI_BASE_URL", "GEMINI_API_BASE"],
        default_url: Some("https://generativelanguage.googleapis.com"),
        keys: &["GEMINI_API_KEY", GOOGLE_KEY],
        implied_version: Some(("/models/", "/v1beta")),
    },
    ProviderVariables {
        base_urls: &["AZURE_OPENAI_ENDPOINT", "AZURE_API_BASE"],
        default_url: None,
        // LangChain and LiteLLM fall back on OpenAI's variable.
        keys: &["AZURE_OPENAI_API_KEY", OPENAI_KEY],
        implied_version: None,
    },
    ProviderVariables {
        base_urls: &["ANTHROPIC_FOUNDRY_BASE_URL"],
        default_url: None,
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

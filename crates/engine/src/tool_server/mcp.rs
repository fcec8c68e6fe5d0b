//! A world as an MCP server. The URL names the trial, so no state is kept in a session, and clients
//! that open with `initialize` are served like those that do not.

use std::sync::{Arc, OnceLock};

use axum::extract::Request;
use axum::response::IntoResponse;
use callsheet_core::suite;
use callsheet_core::trace::Response;
use callsheet_core::world::Answered;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation,
    ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig, Tool,
    ToolAnnotations,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde_json::Value;

use super::served_world::ServedWorld;

/// Answers the MCP requests for one world.
#[derive(Clone)]
struct Handler {
    served: Arc<ServedWorld>,
    /// The answer to a call that met a transport fault.
    faulted: Arc<OnceLock<Answered>>,
}

/// Answers one HTTP request, or gives the transport fault that it met.
pub(super) async fn handle(
    served: &Arc<ServedWorld>,
    request: Request,
) -> Result<axum::response::Response, Answered> {
    let handler = Handler {
        served: Arc::clone(served),
        faulted: Arc::default(),
    };
    let faulted = Arc::clone(&handler.faulted);
    // The router has checked Host and Origin. A JSON response is sent only once the call is over,
    // so a fault can still take its place.
    let config = StreamableHttpServerConfig::default()
        .disable_allowed_hosts()
        .with_legacy_session_mode(false)
        .with_json_response(true);
    let service = StreamableHttpService::new(
        move || Ok(handler.clone()),
        Arc::new(NeverSessionManager::default()),
        config,
    );
    let response = service.handle(request).await;
    match faulted.get() {
        Some(answered) => Err(answered.clone()),
        None => Ok(response.into_response()),
    }
}

/// Serves until the client closes stdin. There is no network here, so every fault is a tool error.
pub async fn serve_stdio(served: Arc<ServedWorld>) -> Result<(), String> {
    let handler = Handler {
        served,
        faulted: Arc::default(),
    };
    match handler.serve(rmcp::transport::stdio()).await {
        Ok(running) => running
            .waiting()
            .await
            .map(drop)
            .map_err(|error| error.to_string()),
        Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
        Err(error) => Err(format!("the client does not speak MCP: {error}")),
    }
}

impl ServerHandler for Handler {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("callsheet", env!("CARGO_PKG_VERSION")))
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let tools = self
            .served
            .setup_to_list()
            .mocked_tools()
            .map(listed)
            .collect();
        Ok(ListToolsResult::with_all_items(tools))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let args = Value::Object(request.arguments.unwrap_or_default());
        let answered = self.served.call(&request.name, args).await;
        let content = vec![ContentBlock::text(answered.response.text())];
        let result = match answered.response {
            Response::Result(_) => CallToolResult::success(content),
            Response::Error(_) => CallToolResult::error(content),
        };
        if answered.transport_fault.is_some() {
            let _ = self.faulted.set(answered);
        }
        Ok(result.into())
    }
}

fn listed(tool: &suite::Tool) -> Tool {
    let contract = tool.contract();
    Tool::new(
        contract.name,
        contract.description,
        rmcp::model::object(contract.parameters),
    )
    .with_annotations(annotations(tool))
}

/// Clients take a tool with no hints for one that may destroy, and some ask for approval before they call it.
fn annotations(tool: &suite::Tool) -> ToolAnnotations {
    let mut hints = ToolAnnotations::new().read_only(!tool.writes);
    if tool.writes {
        let only_adds = matches!(tool.behaviour, suite::Behaviour::Insert { .. });
        hints = hints.destructive(!only_adds);
    }
    if let Some(external) = tool.external {
        hints = hints.open_world(external);
    }
    hints
}

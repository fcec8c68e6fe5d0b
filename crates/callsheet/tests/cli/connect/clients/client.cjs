// Prints what the official TypeScript clients see: version 1 for the old era, and version 2 for the new.
// Arguments: an MCP URL, and Callsheet's path. It uses `require`, which heeds NODE_PATH.

const v1 = {
  ...require("@modelcontextprotocol/sdk/client/index.js"),
  ...require("@modelcontextprotocol/sdk/client/streamableHttp.js"),
  ...require("@modelcontextprotocol/sdk/client/stdio.js"),
};
const v2 = { ...require("@modelcontextprotocol/client"), ...require("@modelcontextprotocol/client/stdio") };
const [url, command] = process.argv.slice(2);

async function look(sdk, transport) {
  const client = new sdk.Client({ name: "test", version: "1" }, { versionNegotiation: { mode: "auto" } });
  // Version 1 tells only its transport what was agreed.
  let version;
  const tell = transport.setProtocolVersion?.bind(transport);
  transport.setProtocolVersion = (agreed) => {
    version = agreed;
    tell?.(agreed);
  };
  await client.connect(transport);
  const seen = {
    version,
    tools: (await client.listTools()).tools.map((tool) => tool.name),
    text: (await client.callTool({ name: "ping", arguments: {} })).content[0].text,
    error: (await client.callTool({ name: "note_add", arguments: { text: 1 } })).isError,
  };
  await client.close();
  return seen;
}

async function main() {
  const seen = { http: [], stdio: [] };
  const args = ["serve", ".", "--case", "A", "--stdio"];
  for (const sdk of [v1, v2]) {
    seen.http.push(await look(sdk, new sdk.StreamableHTTPClientTransport(new URL(url))));
    seen.stdio.push(await look(sdk, new sdk.StdioClientTransport({ command, args })));
  }
  console.log(JSON.stringify(seen));
}

main();

// Calls env_echo through a TypeScript SDK. Arguments: the SDK's major version, the negotiation mode, the server.
const [major, mode, command] = process.argv.slice(2);
const load = require("node:module").createRequire(require.resolve("../../examples/sdk-sentinel/package.json"));
const [{ Client }, { StdioClientTransport }] = (
  major === "1" ? ["sdk/client/index.js", "sdk/client/stdio.js"] : ["client", "client/stdio"]
).map((path) => load(`@modelcontextprotocol/${path}`));

async function main() {
  const client = new Client({ name: "test", version: "1" }, { versionNegotiation: { mode } });
  await client.connect(new StdioClientTransport({ command }));
  const tools = (await client.listTools()).tools.map((tool) => tool.name);
  const { structuredContent } = await client.callTool({ name: "env_echo" });
  console.log(JSON.stringify([client.getNegotiatedProtocolVersion?.(), tools, structuredContent.workspace_slug]));
  await client.close();
}

main();

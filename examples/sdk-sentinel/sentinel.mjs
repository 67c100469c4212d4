// Starts each server of servers.json from a parent that has SENTINEL, and asks the server whether it arrived.
import { readFileSync } from "node:fs";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

process.env.SENTINEL = "hello";

const { mcpServers } = JSON.parse(readFileSync(new URL("servers.json", import.meta.url), "utf8"));

for (const [name, entry] of Object.entries(mcpServers)) {
  const client = new Client({ name: "sdk-sentinel", version: "1.0.0" });
  await client.connect(new StdioClientTransport({ ...entry, stderr: "ignore" }));
  const { structuredContent } = await client.callTool({ name: "env_probe" });
  console.log(`${name}: ${structuredContent.variables.SENTINEL.state}`);
  await client.close();
}

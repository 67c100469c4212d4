- id: mcpenv
  name: mcpenv
  description: Check MCP configs for what is wrong on every machine.
  entry: mcpenv check --no-env
  language: python
  require_serial: true
  files: |
    (?x)(^|/)(
      \.?mcp\.json
      | \.codex/config\.toml
      | \.(claude|gemini|qwen|zed)/settings\.json
      | \.devin/(mcp_)?config\.json
      | opencode\.jsonc?
    )$

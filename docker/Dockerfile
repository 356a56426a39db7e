# The default image of `--isolation docker`. Build it with: docker build --tag subagent-cli-agents docker
# Add what your project's tests need. A task runs here under your own uid, with a home folder that is mounted.
FROM node:26-trixie-slim

RUN apt-get update \
  && apt-get install --yes --no-install-recommends ca-certificates git procps ripgrep \
  && rm -rf /var/lib/apt/lists/*

# The versions that the adapters were tested with.
ARG AGENTS="@anthropic-ai/claude-code@2.1.361 @openai/codex@0.182.0 opencode-ai@1.19.6 @tencent-ai/codebuddy-code@2.192.0 @google/gemini-cli@0.72.0 @qwen-code/qwen-code@0.35.1 @github/copilot@1.0.102"
RUN npm install --global $AGENTS && npm cache clean --force

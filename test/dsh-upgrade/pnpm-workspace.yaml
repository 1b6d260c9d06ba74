# The stages are plain functions, so they need no Cordis.
autoInstallPeers: false
overrides:
  # The stages come from two releases, and each gets the neighbours that can be installed.
  '@deepseek-ai/dsh-session-format': 0.1.3-alpha.2
  '@deepseek-ai/dsh-session-format-v0-to-v1': 0.1.3-alpha.2
  '@deepseek-ai/dsh-session-format-v1-to-v2': 0.1.3-alpha.2
  '@deepseek-ai/dsh-util-values': 0.1.2-alpha.2
  # They take one class from this package, which judges nothing. No installable release has it.
  '@deepseek-ai/dsh-llm': link:stream-accumulator

lockfileVersion: '9.0'

settings:
  autoInstallPeers: false
  excludeLinksFromLockfile: false

overrides:
  '@deepseek-ai/dsh-session-format': 0.1.3-alpha.2
  '@deepseek-ai/dsh-session-format-v0-to-v1': 0.1.3-alpha.2
  '@deepseek-ai/dsh-session-format-v1-to-v2': 0.1.3-alpha.2
  '@deepseek-ai/dsh-util-values': 0.1.2-alpha.2
  '@deepseek-ai/dsh-llm': link:stream-accumulator

importers:

  .:
    dependencies:
      '@deepseek-ai/dsh-session-format':
        specifier: 0.1.3-alpha.2
        version: 0.1.3-alpha.2
      '@deepseek-ai/dsh-session-format-v0-to-v1':
        specifier: 0.1.3-alpha.2
        version: 0.1.3-alpha.2
      '@deepseek-ai/dsh-session-format-v1-to-v2':
        specifier: 0.1.3-alpha.2
        version: 0.1.3-alpha.2
      '@deepseek-ai/dsh-session-format-v2-to-v3':
        specifier: 0.1.5-alpha.1
        version: 0.1.5-alpha.1

packages:

  '@deepseek-ai/dsh-session-format-v0-to-v1@0.1.3-alpha.2':
    resolution: {integrity: sha512-Mf1E99vBjaU4rQrojs9DEwYP/EtqKdUmcVMk6vC5+P1YMa1ZDJqqOxzNt7UzCfpf6fAx0kp0KrtJZOXGQzmqZw==}
    peerDependencies:
      '@deepseek-ai/cordis': ^4.0.2

  '@deepseek-ai/dsh-session-format-v1-to-v2@0.1.3-alpha.2':
    resolution: {integrity: sha512-31pJIF0tOWkEXvKijuZs4mODlhVm2DzjFbJ4DZc9N5zuWJUXdvKKvZdSc84EVZ9b3AWyuqtxpUHK+9gM2Ds0Ew==}
    peerDependencies:
      '@deepseek-ai/cordis': ^4.0.2

  '@deepseek-ai/dsh-session-format-v2-to-v3@0.1.5-alpha.1':
    resolution: {integrity: sha512-KSfzJXnOuumtv1T/mXSKGTp/JiZ3R5rrkdE33u1yyrvywWQ5TzyI3lEGIU7mIooRrpymJscv7HxYaijeFoZd8g==}
    peerDependencies:
      '@deepseek-ai/cordis': ^4.0.2

  '@deepseek-ai/dsh-session-format@0.1.3-alpha.2':
    resolution: {integrity: sha512-LZRcjnK0dIii/f5nj/6Qfh9EfXvMBOBKBBHu3WcBZVllVwUIMn5UbenKMtt9XSKCLr7QX7aK7bumtwbmp8zlqA==}
    peerDependencies:
      '@deepseek-ai/cordis': ^4.0.2

  '@deepseek-ai/dsh-util-values@0.1.2-alpha.2':
    resolution: {integrity: sha512-ZyZHTqGQ/8S5ZYflTkuiZGPxhkuHa9Uy5G+teEmnmnkhiN/UVPGQvI//CXRNmxpTKjfx+qcVVmr5x6bohplsQg==}
    peerDependencies:
      '@deepseek-ai/cordis': ^4.0.2
      '@deepseek-ai/dsh-invariants': ^0.1.2-alpha.2

snapshots:

  '@deepseek-ai/dsh-session-format-v0-to-v1@0.1.3-alpha.2':
    dependencies:
      '@deepseek-ai/dsh-session-format': 0.1.3-alpha.2
      '@deepseek-ai/dsh-util-values': 0.1.2-alpha.2
    transitivePeerDependencies:
      - '@deepseek-ai/dsh-invariants'

  '@deepseek-ai/dsh-session-format-v1-to-v2@0.1.3-alpha.2':
    dependencies:
      '@deepseek-ai/dsh-llm': link:stream-accumulator
      '@deepseek-ai/dsh-session-format': 0.1.3-alpha.2
      '@deepseek-ai/dsh-session-format-v0-to-v1': 0.1.3-alpha.2
      '@deepseek-ai/dsh-util-values': 0.1.2-alpha.2
    transitivePeerDependencies:
      - '@deepseek-ai/dsh-invariants'

  '@deepseek-ai/dsh-session-format-v2-to-v3@0.1.5-alpha.1':
    dependencies:
      '@deepseek-ai/dsh-session-format': 0.1.3-alpha.2
      '@deepseek-ai/dsh-session-format-v0-to-v1': 0.1.3-alpha.2
      '@deepseek-ai/dsh-session-format-v1-to-v2': 0.1.3-alpha.2
    transitivePeerDependencies:
      - '@deepseek-ai/dsh-invariants'

  '@deepseek-ai/dsh-session-format@0.1.3-alpha.2':
    dependencies:
      '@deepseek-ai/dsh-util-values': 0.1.2-alpha.2
    transitivePeerDependencies:
      - '@deepseek-ai/dsh-invariants'

  '@deepseek-ai/dsh-util-values@0.1.2-alpha.2': {}

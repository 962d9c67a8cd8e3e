"""Who may call: TLS, tokens and limits."""

"""The browser interface and the OAI-PMH provider."""

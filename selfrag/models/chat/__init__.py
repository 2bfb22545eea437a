"""The roles, filled by prompting any LangChain chat model."""

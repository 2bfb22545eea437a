"""Reach a provider's models through its LangChain package: keys, hosts, deadlines and failures."""

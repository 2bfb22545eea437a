"""The two ways to fill the roles: a chat model, or small local models."""

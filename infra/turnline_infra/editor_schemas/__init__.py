"""JSON Schemas with which an editor validates and completes an agent's YAML."""

"""Coverage-guided fuzzing of everything that reads outside input. See docs/internals/simulation.md."""

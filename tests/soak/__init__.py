"""A seeded simulation of people, providers and faults around the real functions. See docs/internals/simulation.md."""

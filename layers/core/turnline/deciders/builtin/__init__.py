"""The built-in decider: a best guess with no language model, from the analysis, the router and Knowledge.

It knows nothing of any one agent, and asks when nothing fits.
"""

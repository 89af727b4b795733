"""Builds a language pack from a phrase table.

A message is rewritten, phrase by phrase, into the English that the default pack's grammars and the encoder read. A word
that no table has stays as it is. So a message that mixes the two languages needs no rules of its own, and an unknown
word makes a yes or a time unsure, exactly as in English.
"""

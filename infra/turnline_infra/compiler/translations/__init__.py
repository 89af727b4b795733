"""Reads, checks and updates `translations/LANGUAGE/`: the sheet of texts and the translated Knowledge."""

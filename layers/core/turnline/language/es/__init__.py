"""Spanish, as it is typed in the United States, Latin America and Spain."""

"""From games to what a report says: the crosstable, the standings, the findings and the marks."""

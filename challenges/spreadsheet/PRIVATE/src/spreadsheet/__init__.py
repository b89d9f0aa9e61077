"""The engine of a spreadsheet."""

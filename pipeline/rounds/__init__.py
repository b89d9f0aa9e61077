"""The live contest: its clock, its receipts and its rounds."""

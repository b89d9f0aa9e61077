"""Converts statements to HTML with MathML, with their pictures, samples and attachments."""

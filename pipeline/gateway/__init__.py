"""The ways in: git over HTTP, the hooks' socket and the jury's."""

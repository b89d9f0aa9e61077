"""The ways in: HTTP and SSH, the hooks' socket and the jury's."""

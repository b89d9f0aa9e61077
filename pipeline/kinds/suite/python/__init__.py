"""The pytest framework. All but framework.py runs in the sandbox."""

"""The git repositories: the teams', the contest's and the ledger."""

"""Judged tasks: kjudge problems and ICPC packages, read into one model."""

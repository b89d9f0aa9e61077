problem_format_version: 2025-09
name: Rations
uuid: 14253176-e58b-43f3-b2d5-5f16f01a3035
type: scoring
limits:
  time_limit: 1
  memory: 256

problem_format_version: 2025-09
name: Leak Hunt
uuid: a74daf9f-cfc4-4cb7-98a6-93cfcba6500b
type: [pass-fail, interactive]
limits:
  time_limit: 1
  memory: 256

accepted:
  score: 100
time_limit_exceeded/day_by_day.py:
  score: 20
wrong_answer/pairs_only.py:
  score: 30
wrong_answer/two_cases.py:
  score: 50

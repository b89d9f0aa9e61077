pumped 40
pumped 40
drew 0
pumped 0
drew 0
pumped 101
greywater 273/500 at 900 mg/l
main 43/300 at 3279 mg/l
still 112/200 at 500 mg/l
grey 14/300 at 120 mg/l

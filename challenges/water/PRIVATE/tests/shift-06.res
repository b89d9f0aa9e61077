drew 0
drew 0
pumped 0
icemelt is too salty
icemelt spills 123
drew 37
main2 133/200 at 0 mg/l
icemelt 500/500 at 6300 mg/l
greywater 0/400 at 0 mg/l
grey 183/400 at 120 mg/l

drew 0
drew 0
icemelt is too salty
main2 spills 93796
icemelt spills 10075
drew 1993
pumped 0
main2 spills 27906
grey spills 1523
greywater 49807/400000 at 0 mg/l
grey 100000/100000 at 500 mg/l
main2 200000/200000 at 127 mg/l
icemelt 300000/300000 at 622 mg/l

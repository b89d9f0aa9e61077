icemelt spills 81608
pumped 0
drew 0
pumped 0
icemelt spills 231754
ice 0/100000 at 0 mg/l
icemelt 200000/200000 at 35000 mg/l
still 384931/500000 at 35000 mg/l
greywater 0/500000 at 0 mg/l

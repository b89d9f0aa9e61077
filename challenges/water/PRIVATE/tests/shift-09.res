drew 0
pumped 0
drew 0
drew 0
drew 0
greywater 0/800000 at 0 mg/l
icemelt 392361/400000 at 120 mg/l
ice 148174/800000 at 35000 mg/l
still 0/1000000 at 0 mg/l

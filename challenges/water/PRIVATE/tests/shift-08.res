pumped 0
drew 0
drew 0
drew 0
pumped 0
icemelt is too salty
icemelt spills 401316
pumped 95960
icemelt 704040/800000 at 816 mg/l
ice 0/400000 at 0 mg/l
still 145905/600000 at 578 mg/l
greywater 0/1000000 at 0 mg/l

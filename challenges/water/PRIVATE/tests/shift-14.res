drew 0
pumped 0
ice spills 144985
pumped 0
ice spills 180821
drew 0
grey 475390/800000 at 0 mg/l
still 219383/400000 at 900 mg/l
greywater 219104/600000 at 120 mg/l
ice 200000/200000 at 35000 mg/l

drew 27589
pumped 0
ice spills 194196
greywater spills 183951
ice 100000/100000 at 120 mg/l
icemelt 169793/400000 at 334 mg/l
greywater 500000/500000 at 709 mg/l
grey 173850/400000 at 35000 mg/l

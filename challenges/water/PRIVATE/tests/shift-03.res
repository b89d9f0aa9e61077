drew 0
icemelt spills 20861
pumped 0
pumped 0
drew 0
greywater spills 24873
main is too salty
greywater 200000/200000 at 7577 mg/l
main 186577/400000 at 35000 mg/l
icemelt 200000/200000 at 35000 mg/l
ice 0/100000 at 0 mg/l

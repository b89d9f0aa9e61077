ice spills 172509
pumped 0
pumped 0
drew 0
icemelt spills 112826
pumped 25237
ice 74763/100000 at 900 mg/l
grey 392600/500000 at 538 mg/l
icemelt 100000/100000 at 327 mg/l
main2 177991/400000 at 30165 mg/l

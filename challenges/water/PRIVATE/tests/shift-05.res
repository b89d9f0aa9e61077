pumped 0
drew 0
drew 0
pumped 0
pumped 105344
icemelt is too salty
pumped 95387
pumped 26461
ice is too salty
icemelt 276713/300000 at 22976 mg/l
main 26461/300000 at 120 mg/l
ice 395884/500000 at 9313 mg/l
grey 0/500000 at 0 mg/l

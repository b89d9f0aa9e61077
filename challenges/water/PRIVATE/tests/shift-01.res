pumped 122484
pumped 12216
pumped 122484
main spills 57914
main spills 187022
main is too salty
pumped 63195
main2 252224/300000 at 35000 mg/l
grey 0/400000 at 0 mg/l
still 197895/500000 at 0 mg/l
main 200000/200000 at 3023 mg/l

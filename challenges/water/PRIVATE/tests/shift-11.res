main spills 8439
drew 0
main spills 156917
pumped 0
pumped 0
main spills 220727
pumped 0
drew 99702
pumped 100298
icemelt 0/400000 at 0 mg/l
greywater 100298/500000 at 500 mg/l
main 17727/200000 at 500 mg/l
ice 265071/500000 at 10776 mg/l

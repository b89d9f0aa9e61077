main is too salty
pumped 50
drew 5
ice 40/100 at 20 mg/l
main 75/80 at 350 mg/l

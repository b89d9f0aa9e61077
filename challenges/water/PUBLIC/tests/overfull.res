main spills 20
main 100/100 at 190 mg/l

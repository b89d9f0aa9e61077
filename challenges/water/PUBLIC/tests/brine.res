sea is too salty
sea 123000/500000 at 35000 mg/l

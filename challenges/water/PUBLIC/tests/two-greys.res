greywater 0/500 at 0 mg/l
grey 150/200 at 800 mg/l

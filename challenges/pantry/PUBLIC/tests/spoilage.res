spoiled A1
served 9 from B2
short of 3 jam
portions: 0
